/* BinaryBuilder's compiler shards: the folders that it maps to /opt/X/NAME appear merged at
 * /opt/X, where X is a target's triplet. */
#include "base/inroot.h"
#include "compat/compat.h"

static bool is_shard(const struct mount *map)
{
	return equal(path_folder(path_folder(map->guest)), "/opt") &&
	       path_exists(format("%s/", map->host));
}

static struct mount *overlay_at(const struct list *overlays, const char *guest)
{
	LIST_EACH (struct mount, overlay, *overlays)
		if (equal(overlay->guest, guest))
			return overlay;
	return NULL;
}

static void add_shard(struct list *overlays, const struct mount *shard)
{
	const char *guest = path_folder(shard->guest);
	struct mount *overlay = overlay_at(overlays, guest);

	if (!overlay) {
		overlay = NEW(struct mount);
		*overlay =
			(struct mount){.kind = MOUNT_OVERLAY, .host = shard->host, .guest = guest};
		list_add(overlays, overlay);
	} else if (!equal(overlay->host, shard->host) && !text_in(&overlay->beneath, shard->host)) {
		list_add(&overlay->beneath, shard->host); /* the kernel refuses a layer twice */
	}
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
	list_append(&merged, &overlays);
	return merged;
}

/* Only the name is looked for: a link there may be written for the place inside. */
static bool holds_loader(const char *host, const char *below, const struct arch *arch)
{
	static const char *const folders[] = {"lib", "lib64"};
	AUTO_CLOSE int root = open(host, O_PATH | O_CLOEXEC);

	TABLE_EACH (folder, folders) {
		AUTO_CLOSE int loader =
			inroot_open(root, format("%s/%s/%s", below, *folder, arch->loader),
				    O_PATH | O_NOFOLLOW, 0);

		if (loader >= 0)
			return true;
	}
	return false;
}

static const char *sysroot_in(const struct mount *mount, const struct arch *arch)
{
	const char *const places[] = {format("/%s/sys-root", arch->triplet), ""};
	struct list hosts = {0};

	if (!arch->qemu || !equal(mount->guest, path_join("/opt", arch->triplet)))
		return NULL;
	list_add(&hosts, mount->host);
	list_append(&hosts, &mount->beneath);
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
