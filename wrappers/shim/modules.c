/* bash's `enable -f`, make's `load` and CMake's load_command, whose adapters send dlopen here. A
 * twin cannot load the target's code, and by now it is too late to start again under qemu. An
 * error from dlopen would not do: make's `-load` goes on without a word. */
#include <elf.h>

#include "wrappers/shim/shim.h"

static void refuse_if_code(const char *path)
{
	int fd = openat(AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char magic[SELFMAG];

	if (fd < 0)
		return;
	if (read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0)
		shim_stop("load the module", path);
	close(fd);
}

/* An empty entry is the working folder. */
static void search(const char *folders, const char *name)
{
	char path[PATH_MAX];

	for (const char *end; folders; folders = *end ? end + 1 : NULL) {
		end = strchrnul(folders, ':');
		snprintf(path, sizeof(path), "%.*s%s/%s", (int)(end - folders), folders,
			 end == folders ? "." : "", name);
		refuse_if_code(path);
	}
}

void *refusing_dlopen(const char *name, int flags)
{
	const char *variable = getenv("LD_LIBRARY_PATH");
	char usual[128];

	if (name && strchr(name, '/')) {
		refuse_if_code(name);
	} else if (name) {
		snprintf(usual, sizeof(usual), "/usr/local/lib:/usr/lib/%s-linux-gnu:/usr/lib",
			 shim_message()->machine);
		search(variable && *variable ? variable : NULL, name);
		search(usual, name);
	}
	return dlopen(name, flags);
}
