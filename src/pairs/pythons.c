/* A Python that has to be compiled is a shipped box of its own, so that it is built only when a
 * build asks for it. */
#include "pairs/pythons.h"

#include "box/shipped.h"
#include "pull/pull.h"
#include "pull/shelf.h"

static int link_entry(const struct tree_entry *entry, void *to, struct error *err)
{
	return tree_link_entry(entry, *(int *)to, entry->path, err);
}

static int provide(struct store *store, const char *name, struct error *err)
{
	const char *place = format("%s/" PAIRS_PYTHONS "/%s", pairs_folder(), name), *view, *fresh;
	struct box box;

	if (box_load(&(struct box_choice){name, .offline = store->offline}, &box, err) < 0 ||
	    pull_box(store, &box, &view, err) < 0 || store_scratch(store, &fresh, err) < 0)
		return -1;

	const char *files = format("%s/" VIEW_ROOT PYTHONS_FOLDER, view_path(view));
	AUTO_CLOSE int to = open(fresh, O_PATH | O_CLOEXEC);

	if (folder_make(path_folder(place)) < 0)
		return fail_errno(err, "cannot make %s", path_folder(place));
	if (tree_walk(AT_FDCWD, files, link_entry, &to, err) < 0)
		return -1;
	return path_exists(place) ? 0 : store_publish(fresh, place, err);
}

int python_fetch(struct store *store, const struct claim *claim, struct error *err)
{
	const char *name = claim->package;

	if (!text_matches(name, "m*linux_*-cp3*") || !box_is_shipped(name))
		return shelf_answer(claim_name(claim), PYTHON_UNKNOWN, NO_TIME, err);
	store->is_for_claims = false;
	return provide(store, name, err);
}
