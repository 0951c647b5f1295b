#include "export/export.h"

#include "pull/pull.h"
#include "view/open.h"

static int cannot_write(const char *file, struct error *err)
{
	return fail(err,
		    "cannot write %s: %s\nname a file in a folder that is writable and has room",
		    file, strerror(errno));
}

/* A file without a name leaves nothing behind when we are killed. NFS has no such files. */
static int open_draft(const char *draft)
{
	int fd = path_exists(fd_path(STDERR_FILENO))
			 ? open(path_folder(draft), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
			 : -1;

	return fd >= 0 ? fd : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static int finish(int fd, const char *draft, const char *file, struct error *err)
{
	struct stat status;

	if (fsync(fd) < 0 || fstat(fd, &status) < 0 ||
	    (!status.st_nlink &&
	     linkat(AT_FDCWD, fd_path(fd), AT_FDCWD, draft, AT_SYMLINK_FOLLOW) < 0) ||
	    rename(draft, file) < 0)
		return cannot_write(file, err);
	return 0;
}

static int write_image(struct store *store, struct exported *exported, tarball_filler *fill,
		       const char *name, int fd, struct error *err)
{
	if (pull_box(store, exported->box, &exported->view_name, err) < 0 ||
	    (path_exists(path_join(view_path(exported->view_name), VIEW_HAS_STRANGERS)) &&
	     view_survey(exported->choice, false, err) < 0))
		return -1;

	AUTO_CLOSE int hold = view_hold(exported->view_name, LOCK_SH);
	struct progress progress = {.label = "exporting", .total = view_size(exported->view_name)};
	struct tarball tarball = {name, fd, .progress = &progress};

	if (hold < 0)
		return fail(err, "%s has just been removed from the store\ntry again",
			    exported->box->name);
	if (exported->is_base && base_prepare(store, exported->view_name, &exported->base, err) < 0)
		return -1;
	return tarball_write(&tarball, fill, exported, err);
}

static int write_file(struct store *store, struct exported *exported, tarball_filler *fill,
		      const char *file, struct error *err)
{
	const char *draft = format("%s.%d.part", file, getpid());
	struct stat status;

	if (stat(file, &status) == 0 && !S_ISREG(status.st_mode))
		return fail(err, "%s is not a regular file\nname one, or - for standard output",
			    file);

	AUTO_CLOSE int fd = open_draft(draft);

	if (fd < 0)
		return cannot_write(file, err);
	if (write_image(store, exported, fill, file, fd, err) == 0 &&
	    finish(fd, draft, file, err) == 0)
		return 0;
	unlink(draft);
	return -1;
}

int export_box(struct store *store, const struct box_choice *choice, const struct box *box,
	       enum export_format format, const char *file, struct error *err)
{
	tarball_filler *fill = format == EXPORT_TAR ? rootfs_fill : oci_fill;
	struct exported exported = {.choice = choice, .box = box, .is_base = format == EXPORT_BASE};
	bool is_streamed = strcmp(file, "-") == 0;

	if (exported.is_base && !*file)
		return pull_box(store, box, &exported.view_name, err) < 0
			       ? -1
			       : base_prepare(store, exported.view_name, NULL, err);
	if (is_streamed && isatty(STDOUT_FILENO))
		return fail(err, "an image is not for a terminal\nname a file, or add a pipe");
	LIST_EACH (const struct layer, layer, box->layers)
		if (layer_text(layer, "licence"))
			text_add_once(&exported.licences, layer_text(layer, "licence"));
	if ((is_streamed
		     ? write_image(store, &exported, fill, "standard output", STDOUT_FILENO, err)
		     : write_file(store, &exported, fill, file, err)) < 0)
		return -1;
	LIST_EACH (const char, licence, exported.licences)
		notice("the image holds files that come under %s\nread it before you pass the image on",
		       licence);
	return 0;
}
