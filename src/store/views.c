/* The store's views, as far as gc, `list` and `export` need to know them. */
#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

const char *view_path(const char *name)
{
	return path_join(store_path(STORE_VIEWS), name);
}

struct list view_layers(const char *name)
{
	const char *text =
		file_read(AT_FDCWD, path_join(view_path(name), VIEW_LAYERS), 1 << 20, NULL);
	struct list lines = text_split(text ? text : "", "\n"), ids = {0};

	LIST_EACH (const char, line, &lines)
		list_add(&ids, text_copy(line, strcspn(line, " ")));
	return ids;
}

uint64_t view_size(const char *name)
{
	struct list ids = view_layers(name);
	uint64_t bytes = 0;
	struct seal seal;

	LIST_EACH (const char, id, &ids)
		if (seal_read(path_join(store_path(STORE_LAYERS), id), &seal))
			bytes += seal.bytes;
	return bytes;
}

static int lock_in_view(const char *name, const char *file, int access, int how)
{
	AUTO_CLOSE int fd = open(path_join(view_path(name), file), access | O_CLOEXEC);

	return fd < 0 || flock(fd, how) < 0 ? -1 : fd_take(&fd);
}

/* NFS takes a lock on a file to the server, and keeps one on a folder to this node. crossbox 0.1.0
 * knows only the folder's, and may share the store. An exclusive lock needs a file open to write.
 */
int view_hold(const char *name, int how, struct view_hold *hold)
{
	hold->folder = lock_in_view(name, ".", O_RDONLY | O_DIRECTORY, how);
	if (hold->folder < 0)
		return -1;
	hold->file = lock_in_view(name, VIEW_LAYERS, how & LOCK_EX ? O_RDWR : O_RDONLY, how);
	if (hold->file >= 0)
		return 0;
	fd_close(&hold->folder);
	return -1;
}

void view_release(const struct view_hold *hold)
{
	fd_close(&hold->file);
	fd_close(&hold->folder);
}
