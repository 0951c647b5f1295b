#include "view/open.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "box/places.h"

int view_find(const struct box *box, const char **view, struct error *err)
{
	const char *name;

	*view = NULL;
	if (view_name_of(box, &name, err) < 0)
		return -1;
	if (!name)
		return 0;

	const char *folder = store_path(path_join(STORE_VIEWS, name));
	AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return errno == ENOENT ? 0 : fail_errno(err, "cannot open the store at %s", folder);
	/* A file system without locks still serves. gc may have been there while we waited. */
	flock(fd, LOCK_SH);
	if (path_exists(path_join(folder, VIEW_ROOT))) {
		*view = folder;
		fd_take(&fd);
	}
	return 0;
}

static int pull(const struct box_choice *choice, struct error *err)
{
	struct process helper = {0};

	LIST_ADD(&helper.argv, installed_program(HELPER_PROGRAM), "pull");
	if (choice->name)
		LIST_ADD(&helper.argv, "--box", choice->name);
	if (choice->root)
		LIST_ADD(&helper.argv, "--root", choice->root);
	for (size_t i = 0; i + 1 < choice->layers.count; i += 2)
		LIST_ADD(&helper.argv, "--layer", choice->layers.items[i],
			 choice->layers.items[i + 1]);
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
