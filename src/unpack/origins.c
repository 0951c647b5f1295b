/* The file is a sequence of path, package and version, each with a NUL after it. */
#include "unpack/origins.h"

#include <jansson.h>

#define ORIGINS_FILE "origins"

int origins_write(const char *folder, int tree, const struct list *origins, struct error *err)
{
	const char *path = path_join(folder, ORIGINS_FILE);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	json_auto_t *seen = json_object();
	struct list fields = {0};

	if (fd < 0)
		return fail_errno(err, "cannot write %s", path);
	for (size_t i = origins->count; i--;) {
		const struct origin *origin = origins->items[i];

		if (json_object_get(seen, origin->path) ||
		    !S_ISREG(inroot_mode(tree, origin->path)))
			continue;
		json_object_set_new_nocheck(seen, origin->path, json_true());
		LIST_ADD(&fields, origin->path, origin->package, origin->version);
	}
	return fd_write_block(fd, &fields) < 0 ? fail_errno(err, "cannot write %s", path) : 0;
}

int origins_read(const char *folder, int tree, struct list *origins, struct error *err)
{
	const char *path = path_join(folder, ORIGINS_FILE);
	size_t size = 0;
	const char *data = file_read(AT_FDCWD, path, SIZE_MAX / 4, &size);
	struct list fields = text_split_block(data, size);

	if (!data)
		return fail_errno(err, "cannot read %s\n`crossbox pull --check` repairs the store",
				  path);
	for (size_t i = 0; i + 3 <= fields.count; i += 3)
		if (S_ISREG(inroot_mode(tree, fields.items[i])))
			list_add(origins, MAKE(struct origin, fields.items[i], fields.items[i + 1],
					       fields.items[i + 2]));
	return 0;
}
