/* A caller who is root, and stays root in the box. It keeps its rights over other users' files,
 * as far as it has them outside; mounts and Landlock bound where they apply. */
#include "sandbox/confine/confine.h"

/* Maps each id that our user namespace has to itself. */
static const char *same_ids(const char *map, uint64_t *count)
{
	const char *text = file_read_text(map, 1 << 16), *same = "";
	struct list words = text_split(text ? text : "0 0 4294967295", " \n");
	uint64_t size;

	for (size_t i = 0; i + 2 < words.count; i += 3) {
		const char *first = words.items[i], *length = words.items[i + 2];

		same = format("%s%s %s %s\n", same, first, first, length);
		if (parse_number(length, UINT32_MAX, &size))
			*count += size;
	}
	return same;
}

struct superuser superuser_find(const struct plan *plan)
{
	if (geteuid() != 0 || plan->uid != 0 || plan->gid != getegid() || plan->maps_one_id ||
	    plan->is_unconfined)
		return (struct superuser){0};

	struct superuser root = {.is_caller = true, .capabilities = privileges_held()};
	uint64_t users = 0, groups = 0;

	root.uid_map = same_ids("/proc/self/uid_map", &users);
	root.gid_map = same_ids("/proc/self/gid_map", &groups);
	root.knows_others = users > 1;
	root.maps_others = root.knows_others && (root.capabilities & MAY_SET_IDS) == MAY_SET_IDS;
	return root;
}

bool superuser_loses_rights(const struct superuser *root)
{
	return root->knows_others && !root->maps_others && (root->capabilities & OVER_FILES);
}

bool superuser_is_shut_out(const struct sandbox *sandbox)
{
	struct stat status;

	if (!superuser_loses_rights(&sandbox->superuser))
		return false;
	LIST_EACH (const struct mount, mount, sandbox->plan->mounts)
		if (mount->kind == MOUNT_WRITABLE && stat(mount->host, &status) == 0 &&
		    status.st_uid != 0 && !(status.st_mode & S_IWOTH))
			return true;
	return false;
}
