/* The file is a sequence of path, package and version, each with a NUL after it. */
#include "store/origins.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "view/twins.h"

#define ORIGINS_FILE "origins"

static bool is_still_a_file(int root, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(root, path, O_PATH | O_NOFOLLOW, 0);
	struct stat status;

	return fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

int origins_write(const struct unpacker *unpacker, struct error *err)
{
	const char *path = path_join(unpacker->folder, ORIGINS_FILE);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	json_auto_t *seen = json_object();

	if (fd < 0)
		return fail_errno(err, "cannot write %s", path);
	for (size_t i = unpacker->origins.count; i--;) {
		const struct origin *origin = unpacker->origins.items[i];
		const char *const fields[] = {origin->path, origin->package, origin->version};

		if (json_object_get(seen, origin->path) ||
		    !is_still_a_file(unpacker->root, origin->path))
			continue;
		json_object_set_new_nocheck(seen, origin->path, json_true());
		TABLE_EACH (field, fields)
			if (fd_write(fd, *field, strlen(*field) + 1) < 0)
				return fail_errno(err, "cannot write %s", path);
	}
	return 0;
}

int origins_read(const struct task *task, struct list *origins, struct error *err)
{
	size_t size;
	const char *data = file_read(AT_FDCWD, task_path(task, ORIGINS_FILE), SIZE_MAX / 4, &size);
	struct list fields = {0};

	if (!data) {
		error_set(err, errno, "cannot read %s", task_path(task, ORIGINS_FILE));
		return advise(err, "`crossbox pull --check` repairs the store");
	}
	for (const char *at = data; at < data + size; at += strlen(at) + 1)
		list_add(&fields, at);
	for (size_t i = 0; i + 3 <= fields.count; i += 3) {
		struct origin *origin = NEW(struct origin);

		*origin =
			(struct origin){fields.items[i], fields.items[i + 1], fields.items[i + 2]};
		list_add(origins, origin);
	}
	return 0;
}
