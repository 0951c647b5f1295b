/* The mount arguments of `sandbox`. */
#include <stdint.h>
#include <stdlib.h>

#include "compat/compat.h"

static void check(const char *text, bool takes_type, struct list *mounts)
{
	struct mount *mount = NEW(struct mount);
	struct error err;

	if (mount_argument_parse(text, takes_type, mount, &err) != 0)
		return;
	if (*mount->host != '/' || *mount->guest != '/' || !mount->guest[1] ||
	    strstr(mount->guest, "/../") || has_suffix(mount->guest, "/.."))
		abort();
	list_add(mounts, mount);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct list lines = text_split(text_copy((const char *)data, size), "\n"), mounts = {0};

	LIST_EACH (const char, line, lines) {
		check(line, true, &mounts);
		check(line, false, &mounts);
	}
	if (shards_merge(&mounts).count > mounts.count)
		abort();
	memory_release();
	return 0;
}
