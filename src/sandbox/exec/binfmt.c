/* The sandbox's own binfmt_misc. Before Linux 6.7 the kernel refuses this mount in a user
 * namespace, so what we write to is never the host's table. */
#include <sys/mount.h>

#include "sandbox/exec/exec.h"

static int add_entry(int fd, const char *name, const char *magic, const char *mask,
		     const char *handler)
{
	const char *line = format(":%s:M::%s:%s:%s", name, magic, mask, handler);

	return fd_write(fd, line, strlen(line));
}

static int add_architecture(int fd, const struct arch *arch, const char *handler)
{
	/* Class, byte order and version; any ABI; ET_EXEC or ET_DYN; the machine. */
	const char *magic =
		format("\\x7fELF\\x%02x\\x01\\x01\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00"
		       "\\x02\\x00\\x%02x\\x%02x",
		       arch->elf_class, arch->elf_machine & 0xff, arch->elf_machine >> 8);

	return add_entry(
		fd, arch->name, magic,
		"\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00"
		"\\xfe\\xff\\xff\\xff",
		handler);
}

int binfmt_make(const char *folder)
{
	if (mkdir(folder, 0755) < 0)
		return -1;
	return mount("binfmt_misc", folder, "binfmt_misc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
}

/* F: open the dispatcher now. P: keep argv[0]. C: heed a program's set-user-id bit. */
int binfmt_fill(const char *folder, const char *dispatcher, bool heeds_setuid)
{
	const char *handler = format("%s:FP%s", dispatcher, heeds_setuid ? "C" : "");
	AUTO_CLOSE int fd = open(path_join(folder, "register"), O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	for (size_t i = 0; arch_at(i); i++)
		if (arch_at(i)->qemu && add_architecture(fd, arch_at(i), handler) < 0)
			return -1;
	if (add_entry(fd, "windows", "MZ", "", handler) < 0 || close(fd_take(&fd)) < 0)
		return -1;
	/* The instance lasts only while it is mounted, so it stays, read-only. */
	return mount(NULL, folder, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL);
}

int binfmt_register(struct sandbox *sandbox, const char *folder, struct error *err)
{
	if (binfmt_fill(folder, TOOLS_DISPATCHER, false) == 0)
		return 0;
	return refuse_errno(sandbox, FEATURE_BINFMT, err,
			    "cannot register the dispatcher with a private binfmt_misc");
}
