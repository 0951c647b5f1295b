/* Pinning the twins of the tools in the image that a box file begins with: see pull/pinned.c. */
#include "pairs/pairs.h"

#include "pull/pull.h"
#include "pull/steps.h"
#include "twins/products.h"
#include "wrappers/protocol/pairs.h"

/* The engine's box files are nobody's to keep, and share the store's pairs. */
bool pairs_are_pinned_for(const struct box *box)
{
	if (box->is_shipped || !box_layer_in_role(box, "emulator") ||
	    path_below(box->file, path_absolute(store_folder())))
		return false;
	LIST_EACH (const struct layer, layer, box->layers)
		if (!layer->is_private)
			return text_matches(layer->source, "oci|tar") && equal(layer->mount, "/");
	return false;
}

static int list_claims(struct store *store, const char *view, char **claims, struct error *err)
{
	struct process runner = {
		.argv = LIST_OF(installed_runner(), "run", IN_VIEW_OPTION, view, "--"),
		.output = claims};

	LIST_ADD(&runner.argv, TOOLS_DISPATCHER, CLAIMS_OPTION, "/");
	if (store_scratch(store, &runner.folder, err) < 0)
		return -1;

	int status = process_run(&runner, err);

	if (status > 0)
		*err = (struct error){.status = status}; /* the runner has said why */
	return status ? -1 : 0;
}

static int pin(struct store *store, const struct box *box, const char *view, struct error *err)
{
	struct list files = {0};
	struct lock lock;
	char *claims;

	if (list_claims(store, view, &claims, err) < 0)
		return -1;
	store->is_for_claims = true;

	int result = pairs_fetch(store, claims, &files, err);

	store->is_for_claims = false;
	if (result < 0 || lock_read(box->lock, &lock, err) < 0)
		return -1;
	lock.pairs = json_array();
	LIST_EACH (const char, file, files) {
		struct box pair;

		if (box_load(&(struct box_choice){.name = file}, &pair, err) < 0)
			return -1;
		json_array_append_new(lock.pairs, pinned_describe(&pair));
	}
	return files.count ? lock_write(box->lock, &lock, err) : 0;
}

int pairs_pull_and_pin(struct store *store, const struct box *box, struct error *err)
{
	bool is_new = store->has_new_lock;
	const char *view;

	if (pull_box(store, box, &view, err) < 0)
		return -1;
	is_new |= store->has_new_lock;
	store->has_new_lock = false;
	if (!is_new || !pairs_are_pinned_for(box) ||
	    !path_exists(path_join(view_path(view), VIEW_HAS_STRANGERS)))
		return 0;
	return pin(store, box, view_path(view), err) < 0 ? -1 : pull_box(store, box, &view, err);
}
