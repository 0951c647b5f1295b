/* An exec becomes one of the dispatcher. What the kernel would refuse is refused here first, since
 * shells and execvp go by those errors. */
#include <alloca.h>
#include <elf.h>

#include "base/program.h"
#include "wrappers/interpose/calls.h"
#include "wrappers/interpose/interpose.h"

/* Leaves the start of the file in `head`. */
static long read_head(const struct path_map *map, const char *path, char head[SHEBANG_SIZE])
{
	struct resolved file;
	struct stat status;
	long result = paths_resolve(map, AT_FDCWD, path, FOLLOW, &file);

	if (result < 0 || (result = GATE(SYS_stat, (long)file.host, (long)&status)) < 0)
		return result;
	if (!S_ISREG(status.st_mode) || GATE(SYS_access, (long)file.host, X_OK) < 0)
		return -EACCES;

	long fd = GATE(SYS_open, (long)file.host, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return fd;
	memset(head, 0, SHEBANG_SIZE);
	result = GATE(SYS_read, fd, (long)head, SHEBANG_SIZE - 1);
	GATE(SYS_close, fd);
	return result;
}

static long check_program(const struct path_map *map, const char *path, int depth)
{
	char head[SHEBANG_SIZE] = "";
	long result = read_head(map, path, head);
	char *interpreter = head + 2 + strspn(head + 2, " \t");

	if (result < 0)
		return result;
	if (after_prefix(head, ELFMAG))
		return head[EI_NIDENT] == ET_REL ? -ENOEXEC : 0;
	if (after_prefix(head, "MZ"))
		return 0;
	interpreter[strcspn(interpreter, " \t\n")] = '\0';
	if (!after_prefix(head, "#!") || !*interpreter)
		return -ENOEXEC;
	return depth == SHEBANG_DEPTH ? -ELOOP : check_program(map, interpreter, depth + 1);
}

static long start_dispatcher(const struct call *call, const char *path, char **argv, long envp)
{
	const struct path_map *map = call->map;
	size_t count = 0;

	if (paths_is_own_program(path))
		path = own_program;

	long result = check_program(map, path, 0);

	if (result < 0)
		return result;
	while (argv && argv[count])
		count++;

	const char **words = alloca((count + 6) * sizeof(*words));
	const char *const first[] = {
		map->texts + map->dispatcher, INTERPOSED_OPTION, call->map_file, path, "", NULL};

	memcpy(words, first, sizeof(first));
	if (count)
		memcpy(words + 4, argv, (count + 1) * sizeof(*argv));
	return GATE(SYS_execve, (long)*words, (long)words, envp);
}

static long exec_path(struct call *call)
{
	const long *given = call->arguments;

	return given[0]
		       ? start_dispatcher(call, (const char *)given[0], (char **)given[1], given[2])
		       : -EFAULT;
}

/* By name where the file has one, since the descriptor may close at the exec. */
static long exec_at(struct call *call)
{
	const long *given = call->arguments;
	const char *path = (const char *)given[1];
	char link[FD_LINK_SIZE], named[PATH_MAX];

	if (!path)
		return -EFAULT;
	if (!*path && !(given[4] & AT_EMPTY_PATH))
		return -ENOENT;
	if (*path != '/' && (int)given[0] != AT_FDCWD) {
		long size = GATE(SYS_readlink, (long)gate_fd_link(given[0], link), (long)named,
				 sizeof(named) - 1);

		if (size < 0)
			return -EBADF;
		named[size] = '\0';
		if (GATE(SYS_access, (long)named, F_OK) < 0 ||
		    (call->map->count && !paths_to_guest(call->map, named))) {
			GATE(SYS_fcntl, given[0], F_SETFD, 0);
			stpcpy(named, link);
		}
		if (strlen(named) + strlen(path) + 2 > sizeof(named))
			return -ENAMETOOLONG;
		if (*path)
			stpcpy(stpcpy(strchr(named, '\0'), "/"), path);
		path = named;
	}
	if (given[4] & AT_SYMLINK_NOFOLLOW) {
		struct resolved file;

		if (paths_resolve(call->map, AT_FDCWD, path, FOLLOW_NEVER, &file) == 0 &&
		    GATE(SYS_readlink, (long)file.host, (long)link, 1) > 0)
			return -ELOOP;
	}
	return start_dispatcher(call, path, (char **)given[2], given[3]);
}

/* The kernel's program is the dispatcher, and the links of /proc name the host's paths. */
static long read_link(struct call *call)
{
	struct resolved link;
	long size = call_resolve(call, call->row->paths, &link);
	char *to = (char *)call_argument(call, call->row->first);
	size_t room = (size_t)call_argument(call, call->row->first + 1U);

	if (size < 0 || !to)
		return size < 0 ? size : -EFAULT;
	if (paths_is_own_program(link.host)) {
		stpcpy(link.host, own_program);
	} else if (link.flags & PLACE_PROC) {
		size = GATE(SYS_readlink, (long)link.host, (long)link.host, PATH_MAX - 1);
		if (size < 0)
			return size;
		link.host[size] = '\0';
		paths_to_guest(call->map, link.host);
	} else {
		return gate(call->number, call->arguments);
	}
	room = strnlen(link.host, room);
	memcpy(to, link.host, room);
	return (long)room;
}

const struct call_row exec_calls[] = {
	{SYS_execve, .serve = exec_path},
	{SYS_execveat, .serve = exec_at},
	{SYS_readlink, read_link, {{.path = 1, FOLLOW_WITH_SLASH}}, .first = 2},
	{SYS_readlinkat, read_link, {{.dir = 1, 2, FOLLOW_WITH_SLASH}}, .first = 3},
	{0},
};
