/* The folder of --persist. It holds the file "format", and the overlay's "upper" and "work". */

#include "sandbox/mounts/mounts.h"

#define FORMAT_LINE "crossbox persist 1\n"

int persist_hold(const char *folder, struct error *err)
{
	/* Stays open: the lock lasts as long as this process and the sandbox's init do. */
	int fd = folder_make(folder) < 0 ? -1 : open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0) {
		error_set(err, errno, "cannot use %s to keep changes", folder);
		return advise(err, "give --persist a folder that you may write");
	}
	if (flock(fd, LOCK_EX | LOCK_NB) < 0)
		return fail(
			err,
			"another run is using %s\nwait for it to end, or give --persist another folder",
			folder);
	return 0;
}

int persist_make(const char *folder, const struct upper *upper, struct error *err)
{
	/* The folder may lie where a build could have put links in place of these. */
	if (!equal(path_absolute(upper->changes), upper->changes) ||
	    !equal(path_absolute(upper->work), upper->work))
		return fail(err,
			    "%s holds a link where a folder belongs\ngive --persist another folder",
			    folder);
	if (folder_make(upper->changes) < 0 || folder_make(upper->work) < 0)
		return fail_errno(err, "cannot write to %s", folder);
	return 0;
}

static int refuse_entry(const struct tree_entry *entry, void *folder, struct error *err)
{
	if (text_matches(entry->name, "lost+found|format.??????"))
		return TREE_SKIP;
	return fail(err, "%s holds other files\ngive --persist a new or empty folder",
		    (char *)folder);
}

int persist_open(const char *folder, struct upper *upper, struct error *err)
{
	const char *marker = path_join(folder, "format");

	if (persist_hold(folder, err) < 0)
		return -1;

	const char *found = file_read_text(marker, 64);

	if (found && !equal(found, FORMAT_LINE))
		return fail(err,
			    "%s is in a format that this crossbox does not know\n"
			    "upgrade crossbox, or give --persist another folder",
			    folder);
	if (!found && tree_walk(AT_FDCWD, folder, refuse_entry, (char *)folder, err) < 0)
		return -1;
	*upper = (struct upper){path_join(folder, "upper"), path_join(folder, "work")};
	if (!found && file_replace(marker, FORMAT_LINE, strlen(FORMAT_LINE), 0644) < 0)
		return fail_errno(err, "cannot write to %s", folder);
	return persist_make(folder, upper, err);
}
