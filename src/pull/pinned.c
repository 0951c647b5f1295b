/* The pairs that a lock pins, for the tools in a box file's images. A lock may come from anywhere,
 * so they go into its own view, and never among the store's pairs. */
#include "fetch/fetch.h"
#include "pull/pull.h"
#include "pull/steps.h"

/* Its files are pinned, so it needs no key, and no password is to be kept. */
static const char *for_any_machine(const char *line)
{
	if (after_prefix(line, "keyring = "))
		return "keyring = unused";
	return after_prefix(line, "mirror = ")
		       ? format("mirror = %s", url_public(after_prefix(line, "mirror = ")))
		       : line;
}

json_t *pinned_describe(const struct box *pair)
{
	struct list lines = {0};

	LIST_EACH (const char, line, text_split(file_read_text(pair->file, BOX_MOST_BYTES), "\n"))
		list_add(&lines, for_any_machine(line));
	return json_pack("{so so?}", "box", json_any_texts(&lines), "lock",
			 json_load_file(pair->lock, 0, NULL));
}

static int pull_one(struct store *store, const json_t *pinned, const char **view, struct error *err)
{
	struct list lines = json_texts(json_object_get(pinned, "box"));
	const json_t *lock = json_object_get(pinned, "lock");
	const char *folder;
	struct box box;

	if (!json_is_object(lock) || json_object_get(lock, "pairs"))
		return fail(err, "the lock has a pair that cannot be read\nrun `crossbox lock`");
	if (store_scratch(store, &folder, err) < 0)
		return -1;

	const char *file = path_join(path_absolute(folder), BOX_FILE_NAME);

	if (file_write(AT_FDCWD, file, text_join(&lines, "\n"), 0644) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, "crossbox.lock"), json_format(lock, 0), 0644) <
		    0)
		return fail_errno(err, "cannot write in %s", folder);
	if (box_load_found(file, &box, err) < 0 || pull_box(store, &box, view, err) < 0)
		return -1;
	return path_exists(path_join(view_path(*view), VIEW_LACKS_TWINS))
		       ? fail(err, "%s", store->lack)
		       : 0;
}

bool pinned_pull(struct store *store, const struct box *box, struct list *views)
{
	const struct store before = *store;
	struct error fault = {0};
	struct lock lock;
	bool is_whole = true;

	lock_read(box->lock, &lock, IGNORED);
	store->is_for_claims = store->trusts_names = true;
	for (size_t i = 0; i < json_array_size(lock.pairs); i++) {
		const char *view;

		if (pull_one(store, json_array_get(lock.pairs, i), &view, &fault) == 0) {
			list_add(views, view);
			continue;
		}
		notice("some twins that %s pins are missing until `crossbox pull` can fetch them\n%s",
		       box->lock, fault.text);
		is_whole = false;
	}
	store->is_for_claims = before.is_for_claims;
	store->trusts_names = before.trusts_names;
	return is_whole;
}
