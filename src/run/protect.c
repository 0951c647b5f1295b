/* Folders that no build may write, since it would change every later run: the store, the
 * allowances of box files, and the entries of --cache. */
#include "box/places.h"
#include "cache/keeper.h"
#include "run/planning.h"

/* The folder of the store's format may be a link to another disk. */
struct own_folders {
	const char *store, *format, *allowances;
};

static int refuse_inside(const struct own_folders *own, const char *what, const char *path,
			 struct error *err)
{
	if ((path_below(path, own->store) || path_below(path, own->format)) &&
	    !path_is_staged(path))
		return fail(err,
			    "%s %s lies in the store %s, which no build may change\n"
			    "work in a folder outside it, or set CROSSBOX_STORE to another one",
			    what, path, own->store);
	if (own->allowances && path_below(path, own->allowances))
		return fail(err,
			    "%s %s holds what `crossbox allow` keeps, which no build may change\n"
			    "work in a folder outside it",
			    what, path);
	return 0;
}

int protect_check(const struct request *request, const struct plan *plan, const char *allowances,
		  struct error *err)
{
	if (plan->is_unconfined)
		return 0;

	const char *store = store_folder();
	const struct own_folders own = {store, path_absolute(path_join(store, STORE_FORMAT)),
					allowances};

	if (refuse_inside(&own, "the working folder", path_absolute("."), err) < 0)
		return -1;
	if (request->persist && refuse_inside(&own, "the folder of --persist",
					      path_absolute(request->persist), err) < 0)
		return -1;
	LIST_EACH (const struct mount, mount, plan->mounts)
		if (mount->kind == MOUNT_WRITABLE &&
		    refuse_inside(&own, "the writable bind", mount->host, err) < 0)
			return -1;
	return 0;
}

static bool is_taken(const struct plan *plan, const char *guest, const struct mount *apart_from)
{
	LIST_EACH (const struct mount, mount, plan->mounts)
		if (mount != apart_from && equal(mount->guest, guest))
			return true;
	return false;
}

/* Each folder on the way becomes a mount point, which cannot be renamed to make room for another.
 * Where a bind takes over, nothing of this mount shows. */
static void pin_parents(struct plan *plan, const struct mount *mount, const char *below)
{
	if (is_taken(plan, mount->guest, mount))
		return;
	for (const char *at = below; (at = strchr(at, '/')); at++) {
		const char *part = text_copy(below, (size_t)(at - below));
		const char *guest = path_join(mount->guest, part);

		if (is_taken(plan, guest, NULL))
			return;
		plan_mount(plan, MOUNT_WRITABLE, path_join(mount->host, part), guest)
			->is_precaution = true;
	}
}

static void protect_in_place(struct plan *plan, const char *folder)
{
	struct list holders = {0};

	/* It is made if need be, or the build could make it. */
	LIST_EACH (const struct mount, mount, plan->mounts)
		if (mount->kind == MOUNT_WRITABLE && path_below(folder, mount->host) &&
		    folder_make(folder) == 0)
			list_add(&holders, mount);
	if (!holders.count)
		return;
	plan_protect(plan, folder);
	LIST_EACH (const struct mount, mount, holders)
		pin_parents(plan, mount, path_below(folder, mount->host));
	mounts_sort(plan);
}

void protect_own_folders(struct plan *plan, const char *allowances, const char *cache)
{
	plan_protect(plan, store_folder());
	if (allowances && !plan->is_unconfined)
		protect_in_place(plan, allowances);
	if (cache && !plan->is_unconfined)
		protect_in_place(plan, path_join(cache, CACHE_STEPS));
}
