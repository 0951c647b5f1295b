/* The folder of --persist, laid out as Sandbox.jl's runner has it: upper/NAME and work/NAME. */
#include "compat/compat.h"
#include "sandbox/mounts/mounts.h"

const char *changes_name(const char *guest)
{
	uint32_t hash = 0x5f3759df;

	if (equal(guest, "/"))
		return "rootfs";
	for (const char *at = guest; *at; at++) {
		/* Bytes above 127 are sign-extended, as in the other runner. Otherwise its folders
		 * for such a path would not be found. */
		uint32_t byte = (uint32_t)(int)*at;

		hash = (hash ^ byte) * 0x5bd1e995;
		hash ^= hash >> 15;
	}
	return format("%s-%x", path_base(guest), hash);
}

static int make_upper(const char *folder, const char *guest, struct upper *upper, struct error *err)
{
	const char *name = changes_name(guest);

	*upper = (struct upper){format("%s/upper/%s", folder, name),
				format("%s/work/%s", folder, name)};
	return persist_make(folder, upper, err);
}

int changes_keep(const char *folder, struct upper *root, const struct list *mounts,
		 struct error *err)
{
	folder = path_absolute(folder);
	if (persist_hold(folder, err) < 0 || make_upper(folder, "/", root, err) < 0)
		return -1;
	LIST_EACH (struct mount, mount, *mounts)
		if ((mount->kind == MOUNT_OVERLAY || mount->kind == MOUNT_OVERLAY_READ_ONLY) &&
		    make_upper(folder, mount->guest, &mount->upper, err) < 0)
			return -1;
	return 0;
}
