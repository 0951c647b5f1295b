/* BinaryBuilder's compiler shards: the folders that it maps to /opt/X/NAME appear merged at
 * /opt/X, where X is a target's triplet. */
#include "compat/compat.h"

static bool is_shard(const struct mount *map)
{
	return equal(path_folder(path_folder(map->guest)), "/opt") &&
	       path_exists(format("%s/", map->host));
}

static void add_shard(struct list *overlays, const struct mount *shard)
{
	const char *guest = path_folder(shard->guest);

	LIST_EACH (struct mount, overlay, *overlays) {
		if (!equal(overlay->guest, guest))
			continue;
		/* The kernel refuses a layer twice. */
		if (!equal(overlay->host, shard->host))
			text_add_once(&overlay->beneath, shard->host);
		return;
	}
	list_add(overlays, MAKE(struct mount, MOUNT_OVERLAY, .host = shard->host, .guest = guest));
}

struct list shards_merge(const struct list *maps)
{
	struct list merged = {0}, overlays = {0};

	LIST_EACH (const struct mount, map, *maps) {
		if (is_shard(map))
			add_shard(&overlays, map);
		else
			list_add(&merged, map);
	}
	list_append(&merged, overlays);
	return merged;
}

/* Only the name is looked for: a link there may be written for the place inside. */
static bool holds_loader(const char *host, const char *below, const struct arch *arch)
{
	AUTO_CLOSE int root = open(host, O_PATH | O_CLOEXEC);

	return inroot_mode(root, format("%s/lib/%s", below, arch->loader)) ||
	       inroot_mode(root, format("%s/lib64/%s", below, arch->loader));
}

static const char *sysroot_in(const struct mount *mount, const struct arch *arch)
{
	const char *const places[] = {format("/%s/sys-root", arch->triplet), ""};
	struct list hosts = LIST_OF(mount->host);

	if (!arch->qemu || !equal(mount->guest, path_join("/opt", arch->triplet)))
		return NULL;
	list_append(&hosts, mount->beneath);
	TABLE_EACH (place, places)
		LIST_EACH (const char, host, hosts)
			if (holds_loader(host, *place, arch))
				return format("%s%s", mount->guest, *place);
	return NULL;
}

const char *shards_sysroot(const struct list *mounts)
{
	const char *found = NULL;

	LIST_EACH (const struct mount, mount, *mounts)
		for (size_t i = 0; !found && arch_at(i); i++)
			found = sysroot_in(mount, arch_at(i));
	return found;
}
