#include "view/open.h"

#include "base/digest.h"
#include "box/keys.h"
#include "box/with.h"
#include "store/store.h"

enum { NAME_DIGITS = 32 };

static void add_status(struct digest *digest, const struct stat *status)
{
	const int64_t facts[] = {status->st_mode,	 status->st_size,
				 status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
				 status->st_ctim.tv_sec, status->st_ctim.tv_nsec};

	/* A folder's size and times follow from its entries, which count on their own. */
	digest_add(digest, facts, S_ISDIR(status->st_mode) ? sizeof(*facts) : sizeof(facts));
}

static int add_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	(void)err;
	digest_add_text(context, entry->path);
	add_status(context, &entry->status);
	return 0;
}

int layer_fingerprint(const struct layer *layer, const char **fingerprint, struct error *err)
{
	const char *path = layer_path(layer, "path");
	struct digest digest = digest_start();
	struct stat status;

	if (stat(path, &status) < 0)
		return fail_errno(err,
				  "%s: cannot read %s\n"
				  "correct the path; in a box file it begins at that file's folder",
				  layer_where(layer, "path"), path);
	digest_add_text(&digest, path);
	add_status(&digest, &status);
	if (S_ISDIR(status.st_mode) && tree_walk(AT_FDCWD, path, add_entry, &digest, err) < 0)
		return -1;
	*fingerprint = digest_finish(&digest);
	return 0;
}

int view_name_of(const struct box *box, const char **name, struct error *err)
{
	AUTO_CLOSE int lock = open(box->lock, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct digest digest = digest_start();
	struct stat status;

	*name = NULL;
	if (lock < 0 && errno == ENOENT)
		return 0;
	if (lock >= 0 && (fstat(lock, &status) < 0 || !S_ISREG(status.st_mode) ||
			  status.st_size > LOCK_MOST_BYTES))
		return fail(err,
			    "%s is no lock: it is not a file, or is larger than %s\n"
			    "remove it, and `crossbox lock` will write a new one",
			    box->lock, format_size(LOCK_MOST_BYTES));
	if (lock < 0 || digest_add_fd(&digest, lock) < 0)
		return fail_errno(err, "cannot read the lock %s", box->lock);

	const char *with = with_lock(box), *pins = with ? digest_of_file(AT_FDCWD, with) : NULL;

	if (with && !pins)
		return errno == ENOENT ? 0 : fail_errno(err, "cannot read the lock %s", with);
	digest_add_text(&digest, pins);
	digest_add_text(&digest, build_assembly_id);
	digest_add_text(&digest, box->arch->name);
	digest_add_text(&digest, box->sysroot);
	digest_add_text(&digest, box_text(box, "wine"));
	LIST_EACH (const struct layer, layer, box->layers) {
		const char *fingerprint = NULL;

		if (layer_text(layer, "path") && layer_fingerprint(layer, &fingerprint, err) < 0)
			return -1;
		digest_add_text(&digest, layer->name);
		digest_add_text(&digest, layer->mount);
		digest_add_text(&digest, layer_digest(layer, KEY_ASSEMBLE));
		digest_add_text(&digest, fingerprint);
	}
	*name = text_copy(digest_finish(&digest), NAME_DIGITS);
	return 0;
}

/* *view is NULL if the box has not been pulled. */
static int view_find(const struct box *box, const char **view, struct error *err)
{
	const char *name;

	*view = NULL;
	if (view_name_of(box, &name, err) < 0)
		return -1;
	if (!name)
		return 0;

	const char *folder = view_path(name);
	/* It lasts until we exit. A file system without locks still serves. */
	int hold = view_hold(name, LOCK_SH);

	/* gc may have been there while we waited. */
	if (path_exists(path_join(folder, VIEW_ROOT))) {
		*view = folder;
		return 0;
	}
	if (errno != ENOENT)
		return fail_errno(err, "cannot open the store at %s", folder);
	fd_close(&hold);
	return 0;
}

static int pull(const struct box_choice *choice, struct error *err)
{
	struct process helper = {.argv = LIST_OF(installed_program(HELPER_PROGRAM), "pull")};

	if (choice->name)
		LIST_ADD(&helper.argv, "--box", choice->name);
	if (choice->root)
		LIST_ADD(&helper.argv, "--root", choice->root);
	for (size_t i = 0; i + 1 < choice->layers.count; i += 2)
		LIST_ADD(&helper.argv, "--layer", choice->layers.items[i],
			 choice->layers.items[i + 1]);
	LIST_EACH (const char, name, choice->with)
		LIST_ADD(&helper.argv, "--with", name);
	if (choice->offline)
		list_add(&helper.argv, "--offline");

	int status = process_run(&helper, err);

	if (status < 0)
		return advise(err, "the box has to be pulled; install the whole of crossbox");
	if (status > 0)
		*err = (struct error){.status = status}; /* the helper has said why */
	return status ? -1 : 0;
}

int view_need(const struct box_choice *choice, const struct box *box, const char **view,
	      struct error *err)
{
	/* More than once, for a gc that comes between the pull and our lock. */
	for (int pulls = 0;; pulls++) {
		if (view_find(box, view, err) < 0)
			return -1;
		if (*view)
			return 0;
		if (pulls == 3)
			return fail(err,
				    "the files of %s keep changing while it is pulled\n"
				    "keep the store and the build's output out of its 'dir' layers",
				    box->name);
		if (pull(choice, err) < 0)
			return -1;
	}
}

int view_for_root(bool may_pull, bool offline, const char **view, struct error *err)
{
	struct box_choice choice = {.name = DEFAULT_BOX, .offline = offline};
	struct box box;

	if (box_load(&choice, &box, err) < 0 || view_find(&box, view, err) < 0)
		return -1;
	if (*view)
		return 0;
	choice.name = "emulator";
	if (box_load(&choice, &box, err) < 0)
		return -1;
	return may_pull ? view_need(&choice, &box, view, err) : view_find(&box, view, err);
}
