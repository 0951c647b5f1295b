#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

char *path_join(const char *head, const char *tail)
{
	tail += strspn(tail, "/");
	return format("%s%s%s", head, has_suffix(head, "/") || (*head && !*tail) ? "" : "/", tail);
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? text_copy(path, slash == path ? 1 : (size_t)(slash - path)) : format(".");
}

char *path_clean(const char *path)
{
	struct list kept = {0};

	LIST_EACH (const char, part, text_split(path, "/")) {
		if (equal(part, "..") && kept.count)
			kept.items[--kept.count] = NULL;
		else if (!equal(part, ".") && !equal(part, ".."))
			list_add(&kept, part);
	}
	return format("/%s", text_join(&kept, "/"));
}

const char *path_below(const char *path, const char *folder)
{
	const char *rest = after_prefix(path, folder);

	if (!rest || (*rest && *rest != '/' && !has_suffix(folder, "/")))
		return NULL;
	return rest + strspn(rest, "/");
}

char *path_absolute(const char *path)
{
	char head[PATH_MAX], resolved[PATH_MAX];
	size_t length = strlen(path);
	int earlier = errno;
	bool is_there = false;

	for (;; length--) {
		if (length < sizeof(head) && (!length || !path[length] || path[length] == '/')) {
			*(char *)mempcpy(head, path, length) = '\0';
			is_there = realpath(length ? head : *path == '/' ? "/" : ".", resolved);
		}
		if (is_there || !length)
			break;
	}
	/* realpath sets errno even when it succeeds, and paths are made on the way to a message. */
	errno = earlier;
	return path_clean(is_there ? path_join(resolved, path + length) : path);
}

bool is_address(const char *text)
{
	return after_prefix(text + strspn(text, "abcdefghijklmnopqrstuvwxyz+"), "://");
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

mode_t path_mode(const char *path)
{
	struct stat status;

	return stat(path, &status) < 0 ? 0 : status.st_mode;
}

const char *path_search(const char *name, const char *folders)
{
	int code = ENOENT;

	if (strchr(name, '/'))
		return name;
	for (const char *at = folders; at && *name;) {
		size_t length = strcspn(at, ":");
		const char *file = path_join(length ? text_copy(at, length) : ".", name);

		if (S_ISREG(path_mode(file))) {
			if (access(file, X_OK) == 0)
				return file;
			code = EACCES;
		}
		at = at[length] ? at + length + 1 : NULL;
	}
	errno = code;
	return NULL;
}
