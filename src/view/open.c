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
	LIST_EACH (const struct layer, change, box->twin_changes) {
		digest_add_text(&digest, change->name);
		digest_add_text(&digest, layer_digest(change, KEY_ASSEMBLE));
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

static struct list choice_options(const struct box_choice *choice)
{
	struct list words = {0};

	if (choice->name)
		LIST_ADD(&words, "--box", choice->name);
	if (choice->root)
		LIST_ADD(&words, "--root", choice->root);
	for (size_t i = 0; i + 1 < choice->layers.count; i += 2)
		LIST_ADD(&words, "--layer", choice->layers.items[i], choice->layers.items[i + 1]);
	LIST_EACH (const char, name, choice->with)
		LIST_ADD(&words, "--with", name);
	if (choice->offline)
		list_add(&words, "--offline");
	return words;
}

/* The other program says why it fails. */
static int run_for(const struct box_choice *choice, struct list command, struct error *err)
{
	list_append(&command, choice_options(choice));

	int status = process_run(&(struct process){.argv = command}, err);

	if (status < 0)
		return advise(err, "the box has to be pulled; install the whole of crossbox");
	if (status > 0)
		*err = (struct error){.status = status};
	return status ? -1 : 0;
}

static int pull(const struct box_choice *choice, struct error *err)
{
	return run_for(choice,
		       LIST_OF(installed_program(HELPER_PROGRAM), "pull", PULL_FOR_OPTION, "run"),
		       err);
}

int view_survey(const struct box_choice *choice, bool builds, struct error *err)
{
	return run_for(
		choice,
		LIST_OF(installed_runner(), "which", SURVEY_FORM, builds ? PAIRS_BUILD : "fetch"),
		err);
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

static int find_shipped(const char *name, struct box *box, const char **view, struct error *err)
{
	return box_load(&(struct box_choice){.name = name}, box, err) < 0
		       ? -1
		       : view_find(box, view, err);
}

/* Where nothing can be pulled, the default box has an emulator too. */
int view_for_root(bool may_pull, bool offline, const char **view, struct error *err)
{
	const struct box_choice choice = {.name = "emulator", .offline = offline};
	struct box box;

	*view = NULL;
	if ((!may_pull || access(store_path(STORE_VIEWS), W_OK) < 0) &&
	    find_shipped(DEFAULT_BOX, &box, view, err) < 0)
		return -1;
	if (!*view && find_shipped(choice.name, &box, view, err) < 0)
		return -1;
	return *view || !may_pull ? 0 : view_need(&choice, &box, view, err);
}

int view_of_emulator(bool has_gpu, bool offline, const char **view, struct error *err)
{
	const struct box_choice choice = {
		.name = "emulator", .with = LIST_OF(GPU_WORD), .offline = offline};
	struct box box;

	if (!has_gpu)
		return view_for_root(true, offline, view, err);
	return box_load(&choice, &box, err) < 0 ? -1 : view_need(&choice, &box, view, err);
}
