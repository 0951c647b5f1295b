/* gdb runs on the host, and has to find the files of a box. */
#include "run/launch.h"

#define GDB "gdb-multiarch"

static const char *make_folder(struct error *err)
{
	const char *folder = folder_make_temporary("crossbox-");

	if (!folder) {
		error_set(err, errno, "cannot make a folder for gdb");
		error_add_line(err, "set TMPDIR to a folder that can be written");
	}
	return folder;
}

/* qemu sends gdb the libraries as the program sees them; an old lock's for --gpu does not.
 * gdb reads sources only from this machine, and so through the command's root in /proc. Its
 * commands lie outside the folder that the box can write. */
const char *debugger_prepare(struct launch *launch, struct error *err)
{
	struct run_settings *settings = &launch->plan.settings;
	const char *folder = make_folder(err);

	if (!folder)
		return NULL;

	const char *shared = path_join(folder, "box"), *root = path_join(folder, "root");
	const char *commands = format(
		"set sysroot %s\ndirectory \"%s\"\nfile \"%s/" DEBUG_PROGRAM "\"\n"
		"target remote %s/" DEBUG_SOCKET "\n",
		settings->has_gpu ? format("%s%s", root, launch->box.sysroot) : "target:", root,
		shared, shared);

	if (folder_make(shared) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, "gdbinit"), commands, 0600) < 0) {
		error_set(err, errno, "cannot write in %s", folder);
		return NULL;
	}
	snprintf(settings->debug_folder, sizeof(settings->debug_folder), "%s", shared);
	plan_mount(&launch->plan, MOUNT_WRITABLE, shared, shared);
	launch->plan.root_link = root;
	notice("when %s has stopped, attach with: " GDB " -x %s", settings->debug,
	       text_quote(path_join(folder, "gdbinit")));
	return folder;
}

/* Has `folder` hold a link to each entry of the folder that it is a link to now, if it is one. */
static int open_up(const char *folder)
{
	const char *target = link_read(AT_FDCWD, folder) ? path_absolute(folder) : NULL;

	if ((target && unlink(folder) < 0) || folder_make(folder) < 0)
		return -1;
	if (target)
		LIST_EACH (const char, name, tree_names(AT_FDCWD, target))
			if (symlink(path_join(target, name), path_join(folder, name)) < 0)
				return -1;
	return 0;
}

/* Only in folders of our own, never through a link into the store or the project. */
static int show(const char *root, const struct mount *mount)
{
	const char *at = root;

	LIST_EACH (const char, name, text_split(mount->guest, "/")) {
		if (open_up(at) < 0)
			return -1;
		at = path_join(at, name);
	}
	return tree_remove(AT_FDCWD, at, IGNORED) < 0 ? -1 : symlink(mount->host, at);
}

/* qemu leaves out the pages that hold code, and gdb would read zeros there and not find where the
 * program was loaded. In the copy they are not mentioned, so it reads them from the files. */
static int copy_core(const char *core, const char *copy, struct error *err)
{
	AUTO_CLOSE int from = open(core, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int to = open(copy, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	Elf64_Ehdr head;
	Elf64_Phdr segment;

	if (from < 0 || to < 0 || fd_copy(from, to) < 0)
		return fail_errno(err, "cannot copy %s to %s", core, copy);
	if (pread(to, &head, sizeof(head), 0) != sizeof(head) ||
	    head.e_ident[EI_CLASS] != ELFCLASS64)
		return 0;
	for (unsigned i = 0; i < head.e_phnum; i++) {
		off_t at = (off_t)(head.e_phoff + i * sizeof(segment));

		if (pread(to, &segment, sizeof(segment), at) == sizeof(segment) &&
		    segment.p_type == PT_LOAD && !segment.p_filesz &&
		    pwrite(to, &(Elf64_Phdr){.p_type = PT_NULL}, sizeof(segment), at) < 0)
			return fail_errno(err, "cannot write %s", copy);
	}
	return 0;
}

static int run_gdb(const struct list *argv, struct error *err)
{
	pid_t child = fork();

	if (child == 0) {
		execvp(GDB, list_argv(argv));
		_exit(STATUS_FAILED);
	}
	if (child < 0)
		return fail_errno(err, "cannot start a process");
	signal(SIGINT, SIG_IGN); /* it is gdb's */
	return process_wait(child);
}

static int open_core(const struct launch *launch, const char *root, const struct list *words,
		     struct error *err)
{
	const char *program = words->items[0], *core = words->items[1];
	const char *path = env_get(&launch->plan.box_env, "PATH");
	struct list argv = LIST_OF(GDB, "-iex", format("set sysroot %s", root));

	if (symlink(format("%s%s", launch_root(launch), launch->box.sysroot), root) < 0)
		return fail_errno(err, "cannot make %s", root);
	LIST_EACH (const struct mount, mount, launch->plan.mounts)
		if (show(root, mount) < 0)
			return fail_errno(err, "cannot show gdb %s", mount->host);

	const char *file = *program == '/' ? path_join(root, program) : program;

	if (!strchr(program, '/') && !path_exists(program))
		file = path_search(program, text_replace(format(":%s", path ? path : USUAL_PATH),
							 ":/", format(":%s/", root)) +
						    1);
	if (!file || !path_exists(file))
		return fail(
			err,
			"%s is neither in the box nor in the project\nname the program that wrote %s",
			program, core);
	if (copy_core(core, format("%s.core", root), err) < 0)
		return -1;
	LIST_ADD(&argv, format("--se=%s", file), format("--core=%s.core", root));
	list_add_all(&argv, (const char *const *)words->items + 2);
	return run_gdb(&argv, err);
}

int debugger_open_core(const struct launch *launch, const struct list *words, struct error *err)
{
	if (!path_search(GDB, getenv("PATH")))
		return fail(err, GDB " is not on this machine\ninstall it");
	if (!path_exists(words->items[1]))
		return fail_errno(
			err,
			"cannot read the core file %s\n"
			"after `ulimit -c unlimited`, a crash leaves qemu_PROGRAM_DATE_PID.core",
			(char *)words->items[1]);

	const char *folder = make_folder(err);
	int status = folder ? open_core(launch, path_join(folder, "root"), words, err) : -1;

	if (folder)
		tree_remove(AT_FDCWD, folder, IGNORED);
	return status;
}
