/* The sandbox's own binfmt_misc. Before Linux 6.7 the kernel refuses this mount in a user
 * namespace, so what we write to is never the host's table. */
#include <sys/mount.h>

#include "sandbox/exec/exec.h"

/* F: open the dispatcher now. P: keep argv[0]. */
static int add_entry(int fd, const char *name, const char *magic, const char *mask)
{
	const char *line = format(":%s:M::%s:%s:" TOOLS_DISPATCHER ":FP", name, magic, mask);

	return fd_write(fd, line, strlen(line));
}

static int add_architecture(int fd, const struct arch *arch)
{
	/* Class, byte order and version; any ABI; ET_EXEC or ET_DYN; the machine. */
	const char *magic =
		format("\\x7fELF\\x%02x\\x01\\x01\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00"
		       "\\x02\\x00\\x%02x\\x%02x",
		       arch->elf_class, arch->elf_machine & 0xff, arch->elf_machine >> 8);

	return add_entry(
		fd, arch->name, magic,
		"\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00"
		"\\xfe\\xff\\xff\\xff");
}

static int add_entries(const char *folder)
{
	AUTO_CLOSE int fd = open(path_join(folder, "register"), O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	for (size_t i = 0; arch_at(i); i++)
		if (arch_at(i)->qemu && add_architecture(fd, arch_at(i)) < 0)
			return -1;
	return add_entry(fd, "windows", "MZ", "");
}

int binfmt_register(struct sandbox *sandbox, const char *folder, struct error *err)
{
	/* The instance lasts only while it is mounted, so it stays, read-only. */
	if (add_entries(folder) == 0 &&
	    mount(NULL, folder, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL) == 0)
		return 0;
	return refuse_errno(sandbox, FEATURE_BINFMT, err,
			    "cannot register the dispatcher with a private binfmt_misc");
}
