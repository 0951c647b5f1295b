/* The store's views, as far as gc, `list` and `export` need to know them. */

#include "store/store.h"

const char *view_path(const char *name)
{
	return path_join(store_path(STORE_VIEWS), name);
}

struct list view_layers(const char *name, const char *layer)
{
	const char *text = file_read_text(path_join(view_path(name), VIEW_LAYERS), 1 << 20);
	struct list ids = {0};

	LIST_EACH (const char, line, text_split(text, "\n"))
		if (!layer || has_suffix(line, format(" %s", layer)))
			list_add(&ids, text_before(line, " "));
	return ids;
}

uint64_t view_size(const char *name)
{
	uint64_t bytes = 0;
	struct seal seal;

	LIST_EACH (const char, id, view_layers(name, NULL))
		if (seal_read(path_join(store_path(STORE_LAYERS), id), &seal))
			bytes += seal.bytes;
	return bytes;
}

/* NFS takes a lock on a file to the server, and keeps one on a folder to this node. An exclusive
 * lock needs a file open to write. */
int view_hold(const char *name, int how)
{
	AUTO_CLOSE int fd = open(path_join(view_path(name), VIEW_LAYERS),
				 (how & LOCK_EX ? O_RDWR : O_RDONLY) | O_CLOEXEC);

	return fd < 0 || flock(fd, how) < 0 ? -1 : fd_take(&fd);
}
