/* What an unpacked root is, read from its files. */
#include "base/program.h"
#include "box/box.h"

#define REMEDY "give --root a folder that holds an unpacked system"

static bool is_elf_program(const struct program *program)
{
	return program->kind == PROGRAM_NATIVE || program->kind == PROGRAM_FOREIGN;
}

static int take_first_program(const struct tree_entry *entry, void *context, struct error *err)
{
	struct program *program = context;

	(void)err;
	if (is_elf_program(program) || text_matches(entry->path, "proc|sys|dev"))
		return TREE_SKIP;
	if (S_ISREG(entry->status.st_mode) && (entry->status.st_mode & S_IXUSR))
		program_read_at(entry->dir, entry->name, program);
	return 0;
}

int root_arch(const char *folder, const struct arch **arch, struct error *err)
{
	AUTO_CLOSE int root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct program program = {0};

	if (root < 0)
		return fail_errno(err, "cannot open the root %s\n" REMEDY, folder);
	LIST_EACH (const char, path, LIST_OF("/bin/sh", "/usr/bin/env", "/bin/busybox")) {
		AUTO_CLOSE int fd = inroot_open(root, path, O_RDONLY | O_NONBLOCK);

		if (fd >= 0 && program_read(fd, &program) == 0 && is_elf_program(&program))
			break;
	}
	if (!is_elf_program(&program) &&
	    tree_walk(AT_FDCWD, folder, take_first_program, &program, err) < 0)
		return -1;
	if (!is_elf_program(&program))
		return fail(err, "%s holds no program\n" REMEDY, folder);
	if (program.kind == PROGRAM_FOREIGN && !program.arch)
		return fail(err,
			    "%s is a root for %s, and crossbox has no emulator for that\n"
			    "`crossbox doctor` lists the architectures that it has",
			    folder, arch_describe(program.machine, program.class));
	*arch = program.kind == PROGRAM_NATIVE ? arch_host() : program.arch;
	return 0;
}
