/* Installers pick packages by the version of glibc, and a twin may run with another than the
 * target's. */
#include <libgen.h>

#include "wrappers/shim/shim.h"

#define LEAD "glibc "

static void read_version(const char *loader, char *version, size_t room)
{
	char folder[PATH_MAX], path[PATH_MAX + sizeof("/libc.so.6")];

	if (!loader || !realpath(loader, folder))
		return;
	snprintf(path, sizeof(path), "%s/libc.so.6", dirname(folder));

	int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	struct mapped_file library = shim_map(fd);

	/* The string that its confstr returns. */
	for (const char *at = library.data, *end = at + library.size;
	     !*version && (at = memmem(at, (size_t)(end - at), LEAD "2.", strlen(LEAD "2."))); at++)
		if (end - at > (long)room && !at[strspn(at, LEAD ".0123456789")])
			snprintf(version, room, "%s", at);
	munmap(library.data, library.size);
	close(fd);
}

/* As in "glibc 2.36". Empty if the target has none. */
static const char *target_version(void)
{
	static __thread char version[16] __attribute__((tls_model("initial-exec")));

	if (!*version)
		read_version(shim_message()->loader, version, sizeof(version));
	return version;
}

size_t confstr(int name, char *text, size_t room)
{
	if (name != _CS_GNU_LIBC_VERSION || !*target_version())
		return NEXT(confstr)(name, text, room);
	return (size_t)snprintf(text, text ? room : 0, "%s", target_version()) + 1;
}
