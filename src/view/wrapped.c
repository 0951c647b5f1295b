#include "view/layers.h"

#include "box/places.h"
#include "wrappers/protocol/tools.h"

struct trees {
	int wrapped;
	struct tree_entry dispatcher;
};

/* Dynamic x86_64 programs count too: without namespaces their loader is not in its place. */
static bool needs_wrapper(const struct tree_entry *entry)
{
	struct program program;

	if (!S_ISREG(entry->status.st_mode) || !(entry->status.st_mode & S_IXUSR) ||
	    path_below(entry->path, &TOOLS_FOLDER[1]) || text_matches(entry->name, "*.so|*.so.*") ||
	    program_read_at(entry->dir, entry->name, &program) < 0)
		return false;
	return program.kind == PROGRAM_FOREIGN
		       ? program.has_entry
		       : program.kind == PROGRAM_NATIVE && program.interpreter[0];
}

static int add_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct trees *trees = context;

	if (!needs_wrapper(entry))
		return tree_link_entry(entry, trees->wrapped, entry->path, err);

	/* The program stays in its folder, where it finds its data and its libraries. */
	const char *aside = path_join(path_folder(entry->path), format(WRAPPED_NAME, entry->name));

	if (tree_link_entry(entry, trees->wrapped, aside, err) < 0)
		return -1;
	return tree_link_entry(&trees->dispatcher, trees->wrapped, entry->path, err);
}

int wrapped_tree_make(const char *view, struct error *err)
{
	const char *root = path_join(view, VIEW_ROOT), *wrapped = path_join(view, VIEW_WRAPPED);
	const char *dispatcher = path_join(root, TOOLS_DISPATCHER);
	AUTO_CLOSE int fd = mkdir(wrapped, 0755) < 0 ? -1 : open(wrapped, O_PATH | O_CLOEXEC);
	struct trees trees = {fd, {.dir = AT_FDCWD, .name = dispatcher, .path = dispatcher}};

	if (fd < 0 || fchmodat(fd, ".", 0755, 0) < 0 ||
	    stat(dispatcher, &trees.dispatcher.status) < 0)
		return fail_errno(err, "cannot make %s", wrapped);
	return tree_walk(AT_FDCWD, root, add_entry, &trees, err);
}
