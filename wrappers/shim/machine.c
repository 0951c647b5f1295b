/* What a twin learns of its machine and of itself. */
#include <sys/utsname.h>
#include <sys/wait.h>

#include "wrappers/protocol/machine.h"
#include "wrappers/protocol/tools.h"
#include "wrappers/shim/shim.h"

/* musl gives a constructor no arguments. */
__attribute__((constructor)) static void restore_variables(int argc, char **argv, char **envp)
{
	(void)argc;
	(void)argv;
	for (envp = canonicalize_file_name ? envp : environ; *envp; envp++)
		if ((*envp)[0] == HIDDEN_L && (*envp)[1] == 'D' && (*envp)[2] == '_')
			**envp = 'L';
	envp[-shim_message()->added_variables] = NULL;
}

int uname(struct utsname *name)
{
	int result = (int)syscall(SYS_uname, name);

	if (result == 0)
		stpncpy(name->machine, shim_message()->machine, sizeof(name->machine) - 1);
	return result;
}

pid_t getpid(void)
{
	return shim_message()->has_fixed_pid ? FIXED_PID : (pid_t)syscall(SYS_getpid);
}

static bool is_own_link(const char *path)
{
	char *end;

	if (strncmp(path, "/proc/", 6) != 0)
		return false;
	return strcmp(path + 6, "self/exe") == 0 ||
	       (strtol(path + 6, &end, 10) == syscall(SYS_getpid) && strcmp(end, "/exe") == 0);
}

const char *shim_path(const char *path)
{
	return path && is_own_link(path) ? shim_message()->program : path;
}

/* An unversioned reference would bind to the oldest realpath, which wants a buffer. */
char *realpath(const char *path, char *resolved)
{
	char *found = canonicalize_file_name ? canonicalize_file_name(shim_path(path))
					     : NEXT(realpath)(shim_path(path), NULL);

	if (!found || !resolved)
		return found;
	stpncpy(resolved, found, strnlen(found, PATH_MAX - 1))[0] = '\0';
	free(found);
	return resolved;
}

ssize_t readlinkat(int dir, const char *path, char *buffer, size_t size)
{
	char program[PATH_MAX];

	if (!is_own_link(path) || !realpath(path, program))
		return syscall(SYS_readlinkat, dir, path, buffer, size);
	size = strnlen(program, size);
	memmove(buffer, program, size);
	return (ssize_t)size;
}

ssize_t readlink(const char *path, char *buffer, size_t size)
{
	return readlinkat(AT_FDCWD, path, buffer, size);
}

/* See MOVABLE_OPTION. Of the twins, CMake, dpkg and the interpreters rename folders so; mv copies
 * them by itself.
 */
int rename(const char *from, const char *to)
{
	int result = NEXT(rename)(from, to);

	if (result == 0 || errno != EXDEV)
		return result;

	long child = syscall(SYS_fork);

	if (child == 0)
		_exit(execl(shim_message()->dispatcher, shim_message()->dispatcher, MOVABLE_OPTION,
			    from, NULL));
	while (child > 0 && waitpid((pid_t)child, NULL, 0) < 0 && errno == EINTR)
		continue;
	return NEXT(rename)(from, to);
}
