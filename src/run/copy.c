/* Copies of the working folder. */
#include "run/launch.h"

#include "box/places.h"

#define SCRATCH_PREFIX ".crossbox-matrix-"

struct copying {
	int to;
	const char *store, *left_out; /* from the working folder; NULL if they lie elsewhere */
	const sigset_t *fatal;
};

int copy_make_scratch(const char *parent, const char **scratch, struct error *err)
{
	const char *folder = parent ? mkdtemp(path_join(parent, SCRATCH_PREFIX "XXXXXX"))
				    : folder_make_temporary(SCRATCH_PREFIX);

	if (!folder) {
		error_set(err, errno, "cannot make a folder for the copies in %s",
			  parent ? path_absolute(parent) : "TMPDIR");
		return advise(err, "give --scratch a folder that can be written");
	}
	*scratch = path_absolute(folder);
	return 0;
}

static int copy_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct copying *copying = context;
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, copying->fatal);
	if (!sigisemptyset(&pending))
		return fail(err, "interrupted");
	if (equal(entry->path, copying->store) || equal(entry->path, copying->left_out) ||
	    after_prefix(entry->name, SCRATCH_PREFIX))
		return TREE_SKIP;
	return tree_copy_entry(entry, copying->to, entry->path, err);
}

static int copy_tree(const char *from, const char *copy, struct copying copying, struct error *err)
{
	AUTO_CLOSE int to = folder_make(copy) < 0 ? -1 : open(copy, O_PATH | O_CLOEXEC);

	if (to < 0)
		return fail_errno(err, "cannot make %s", copy);
	copying.to = to;
	return tree_walk(AT_FDCWD, from, copy_entry, &copying, err);
}

int copy_take_snapshot(const char *workspace, const char *snapshot, const char *left_out,
		       const sigset_t *fatal, struct error *err)
{
	struct copying copying = {.store = path_below(store_folder(), workspace),
				  .left_out = path_below(left_out, workspace),
				  .fatal = fatal};

	return copy_tree(workspace, snapshot, copying, err);
}

int copy_from_snapshot(const char *snapshot, const char *copy, const sigset_t *fatal,
		       struct error *err)
{
	return copy_tree(snapshot, copy, (struct copying){.fatal = fatal}, err);
}
