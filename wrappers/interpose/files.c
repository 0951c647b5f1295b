/* Calls that take a path of the box, or give one. */
#include <sys/utsname.h>

#include "wrappers/interpose/calls.h"

enum { SYSCALL_CLOSE_RANGE = 436, SYSCALL_OPENAT2 = 437, SYSCALL_FACCESSAT2 = 439 };

long call_resolve(struct call *call, const struct path_argument *argument, struct resolved *to)
{
	const char *path = (const char *)call_argument(call, argument->path);
	int dir = argument->dir ? (int)call_argument(call, argument->dir) : AT_FDCWD;
	bool keeps_link = call_argument(call, call->row->flags) & AT_SYMLINK_NOFOLLOW;

	/* The kernel knows which calls take no path. */
	*to->host = '\0';
	to->flags = 0;
	to->is_missing = false;
	if (!path)
		return 0;
	call->arguments[argument->path - 1] = (long)to->host;
	return paths_resolve(call->map, dir, path,
			     keeps_link ? FOLLOW_WITH_SLASH : argument->follow, to);
}

static bool exists(const struct resolved *file)
{
	struct stat status;

	return GATE(SYS_lstat, (long)file->host, (long)&status) == 0;
}

/* Changes nothing. The row has a `first` only for access, where that is the mode. */
static long use_path(struct call *call)
{
	struct resolved file;
	long result = call_resolve(call, call->row->paths, &file);

	if (result == 0)
		result = file.is_missing ? -ENOENT : gate(call->number, call->arguments);
	if (result == 0 && (file.flags & PLACE_READ_ONLY) &&
	    (call_argument(call, call->row->first) & W_OK))
		return -EROFS;
	return result;
}

/* Landlock would say EACCES. A mount says this, and Landlock may be missing. */
static long make_path(struct call *call)
{
	struct resolved file;
	long result = call_resolve(call, call->row->paths, &file);

	if (result == 0 && (file.flags & PLACE_READ_ONLY))
		return exists(&file) ? -EEXIST : -EROFS;
	return result < 0 ? result : gate(call->number, call->arguments);
}

static long change_paths(struct call *call)
{
	struct call_row row = *call->row;
	struct resolved files[2];

	if (call->number == SYS_linkat && (call->arguments[4] & AT_SYMLINK_FOLLOW))
		row.paths[0].follow = FOLLOW;
	for (size_t i = 0; i < 2 && row.paths[i].path; i++) {
		long result = call_resolve(call, &row.paths[i], &files[i]);

		if (result < 0)
			return result;
		if (files[i].flags & PLACE_READ_ONLY)
			return row.paths[i].changes ? -EROFS : -EXDEV;
	}
	return gate(call->number, call->arguments);
}

static long open_path(struct call *asked)
{
	struct call copy = *asked, *call = &copy;
	struct path_argument argument = call->row->paths[0];
	long flags = call->row->first ? call_argument(call, call->row->first) : O_CREAT | O_WRONLY;
	struct resolved file;

	if ((flags & O_NOFOLLOW) || (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
		argument.follow = FOLLOW_WITH_SLASH;

	long result = call_resolve(call, &argument, &file);

	if (result < 0)
		return result;
	if (file.is_missing && !(flags & O_CREAT))
		return -ENOENT;
	if ((file.flags & PLACE_READ_ONLY) && !(flags & O_PATH) &&
	    ((flags & (O_WRONLY | O_RDWR | O_TRUNC)) || ((flags & O_CREAT) && !exists(&file))))
		return (flags & O_EXCL) && exists(&file) ? -EEXIST : -EROFS;
	return gate(call->number, call->arguments);
}

/* Before Linux 6.2 Landlock lets truncate cut any file, so the run's filter refuses it. */
static long truncate_path(struct call *call)
{
	struct call opening = {
		call->map, .number = SYS_open, .row = call->row,
		.arguments = {call->arguments[0], O_WRONLY | O_NONBLOCK | O_CLOEXEC}};
	long fd = open_path(&opening),
	     result = fd < 0 ? fd : GATE(SYS_ftruncate, fd, call->arguments[1]);

	if (fd >= 0)
		GATE(SYS_close, fd);
	return result;
}

static long name_folder(struct call *call)
{
	char path[PATH_MAX];
	long size = GATE(SYS_getcwd, (long)path, sizeof(path));

	if (size < 0)
		return size;
	paths_to_guest(call->map, path);
	size = (long)strlen(path) + 1;
	if ((size_t)size > (size_t)call->arguments[1])
		return -ERANGE;
	memcpy((char *)call->arguments[0], path, (size_t)size);
	return size;
}

static long name_machine(struct call *call)
{
	struct utsname *name = (struct utsname *)call->arguments[0];
	long result = gate(SYS_uname, call->arguments);

	if (result == 0 && call->map->hostname)
		stpncpy(name->nodename, call->map->texts + call->map->hostname,
			sizeof(name->nodename) - 1);
	return result;
}

/* All but the broker's. */
static long close_descriptors(struct call *call)
{
	long first = (uint32_t)call->arguments[0], last = (uint32_t)call->arguments[1];
	long kept = call->map->broker, flags = call->arguments[2], result = 0;

	if (kept < first || kept > last)
		return gate(call->number, call->arguments);
	if (first < kept)
		result = GATE(SYSCALL_CLOSE_RANGE, first, kept - 1, flags);
	return result == 0 && last > kept ? GATE(SYSCALL_CLOSE_RANGE, kept + 1, last, flags)
					  : result;
}

long call_refuse(struct call *call)
{
	(void)call;
	return -ENOSYS;
}

#define PATH(place, how) .path = (place), .follow = (how)
#define AT(place, how) .dir = (place), PATH((place) + 1, how)
#define ENTRY(place) PATH(place, FOLLOW_NEVER), .changes = true
#define ENTRY_AT(place) AT(place, FOLLOW_NEVER), .changes = true

const struct call_row file_calls[] = {
	{SYS_openat, open_path, {{AT(1, FOLLOW)}}, .first = 3},
	{SYS_newfstatat, use_path, {{AT(1, FOLLOW)}}, .flags = 4},
	{SYS_open, open_path, {{PATH(1, FOLLOW)}}, .first = 2},
	{SYS_creat, open_path, {{PATH(1, FOLLOW)}}, .first = 0},
	{SYS_truncate, truncate_path, {{PATH(1, FOLLOW)}}, .first = 2},
	{SYS_stat, use_path, .paths = {{PATH(1, FOLLOW)}}},
	{SYS_lstat, use_path, .paths = {{PATH(1, FOLLOW_WITH_SLASH)}}},
	{SYS_statx, use_path, {{AT(1, FOLLOW)}}, .flags = 3},
	{SYS_statfs, use_path, .paths = {{PATH(1, FOLLOW)}}},
	{SYS_chdir, use_path, .paths = {{PATH(1, FOLLOW)}}},
	{SYS_getxattr, use_path, .paths = {{PATH(1, FOLLOW)}}},
	{SYS_lgetxattr, use_path, .paths = {{PATH(1, FOLLOW_WITH_SLASH)}}},
	{SYS_listxattr, use_path, .paths = {{PATH(1, FOLLOW)}}},
	{SYS_llistxattr, use_path, .paths = {{PATH(1, FOLLOW_WITH_SLASH)}}},
	{SYS_inotify_add_watch, use_path, .paths = {{PATH(2, FOLLOW)}}},
	{SYS_name_to_handle_at, use_path, .paths = {{AT(1, FOLLOW_WITH_SLASH)}}},
	{SYS_access, use_path, {{PATH(1, FOLLOW)}}, .first = 2},
	{SYS_faccessat, use_path, {{AT(1, FOLLOW)}}, .first = 3},
	{SYSCALL_FACCESSAT2, use_path, {{AT(1, FOLLOW)}}, .flags = 4, .first = 3},
	{SYS_mkdir, make_path, .paths = {{ENTRY(1)}}},
	{SYS_mkdirat, make_path, .paths = {{ENTRY_AT(1)}}},
	{SYS_mknod, make_path, .paths = {{ENTRY(1)}}},
	{SYS_mknodat, make_path, .paths = {{ENTRY_AT(1)}}},
	{SYS_symlink, make_path, .paths = {{ENTRY(2)}}},
	{SYS_symlinkat, make_path, .paths = {{ENTRY_AT(2)}}},
	{SYS_rmdir, change_paths, .paths = {{ENTRY(1)}}},
	{SYS_unlink, change_paths, .paths = {{ENTRY(1)}}},
	{SYS_unlinkat, change_paths, .paths = {{ENTRY_AT(1)}}},
	{SYS_rename, change_paths, .paths = {{ENTRY(1)}, {ENTRY(2)}}},
	{SYS_renameat, change_paths, .paths = {{ENTRY_AT(1)}, {ENTRY_AT(3)}}},
	{SYS_renameat2, change_paths, .paths = {{ENTRY_AT(1)}, {ENTRY_AT(3)}}},
	{SYS_link, change_paths, .paths = {{PATH(1, FOLLOW_NEVER)}, {ENTRY(2)}}},
	{SYS_linkat, change_paths, .paths = {{AT(1, FOLLOW_NEVER)}, {ENTRY_AT(3)}}},
	{SYS_getcwd, .serve = name_folder},
	{SYS_uname, .serve = name_machine},
	{SYSCALL_CLOSE_RANGE, .serve = close_descriptors},
	{SYSCALL_OPENAT2, .serve = call_refuse},
	{0},
};
