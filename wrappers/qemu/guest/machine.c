#include "wrappers/protocol/machine.h"

#include <stdarg.h>

#include "wrappers/qemu/guest/calls.h"

enum { CREATING = 0100 | 020000000, CHILD_SIGNAL = 17, SET_MASK = 2 };
enum { NO_ACCESS = 0, READ_WRITE = 3, PAGE = 4096, NOT_PERMITTED = 1 };
enum { LIMIT_DATA = 2, LIMIT_STACK = 3, LIMIT_ADDRESSES = 9 };

struct limit {
	unsigned long soft, hard;
};

extern char **environ;

static char dispatcher[4096];
static unsigned long stack_top, stack_room, stack_open;

static char *after(char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

static char *after_last(char *text, char separator)
{
	char *found = text;

	while (*text)
		if (*text++ == separator)
			found = text;
	return found;
}

/* qemu's stack cannot grow. So it was made larger than the limit, and the rest is closed until
 * the program raises that. */
static void fit_stack(void)
{
	struct limit limit = {0};

	call(PRLIMIT, 0, LIMIT_STACK, 0, (long)&limit);

	unsigned long wanted = limit.soft < stack_room ? limit.soft / PAGE * PAGE : stack_room;

	if (!stack_open)
		call(MPROTECT, (long)(stack_top - stack_room), (long)(stack_room - wanted),
		     NO_ACCESS, 0);
	else if (wanted > stack_open)
		call(MPROTECT, (long)(stack_top - wanted), (long)(wanted - stack_open), READ_WRITE,
		     0);
	if (wanted > stack_open)
		stack_open = wanted;
}

static void read_message(const char *text)
{
	stack_top = (unsigned long)text / PAGE * PAGE;
	for (; *text >= '0' && *text <= '9'; text++)
		stack_room = stack_room * 10 + (unsigned long)(*text - '0');
	for (size_t i = 0; *text && *++text && i < sizeof(dispatcher) - 1; i++)
		dispatcher[i] = *text;
	fit_stack();
}

/* Not with unsetenv: bash has one of its own, which is not ready yet. glibc may not have set
 * `environ` by now, and musl passes no arguments. */
__attribute__((constructor)) static void restore_variables(int argc, char **argv, char **envp)
{
	char **kept = environ ? environ : envp, *value;

	(void)argc;
	(void)argv;
	for (char **each = kept; *each; each++) {
		if ((value = after(*each, MACHINE_VARIABLE "="))) {
			read_message(value);
			continue;
		}
		if ((value = after(*each, "LD_PRELOAD="))) {
			char *ours = after_last(value, ':');

			if (ours == value)
				continue;
			ours[-1] = '\0';
		}
		*kept++ = *each;
	}
	*kept = NULL;
}

/* With signals blocked, so that a shell's handler does not take the child's status. */
long run_dispatcher(int folder, const char **argv)
{
	unsigned long all = ~0UL, before = 0;
	int status = 0;

	argv[0] = dispatcher;
	call(SIGPROCMASK, SET_MASK, (long)&all, (long)&before, sizeof(all));

	long child = call(CLONE, CHILD_SIGNAL, 0, 0, 0);

	if (child == 0 && folder != WORKING_FOLDER && call(FCHDIR, folder, 0, 0, 0) < 0)
		call(EXIT_GROUP, NOT_PERMITTED, 0, 0, 0);
	if (child == 0)
		call(EXIT_GROUP, -call(EXECVE, (long)dispatcher, (long)argv, (long)environ, 0), 0,
		     0, 0);
	if (child > 0)
		call(WAIT4, child, (long)&status, 0, 0);
	call(SIGPROCMASK, SET_MASK, (long)&before, 0, sizeof(all));
	if (child < 0)
		return child;
	return status & 0x7f ? -NOT_PERMITTED : -(status >> 8);
}

static long set_from_outside(int pid, int resource, const struct limit *wanted)
{
	const unsigned long numbers[] = {(unsigned long)(pid ? pid : call(GETPID, 0, 0, 0, 0)),
					 (unsigned long)resource, wanted->soft, wanted->hard};
	const char *argv[7] = {NULL, LIMIT_OPTION, NULL, NULL, NULL, NULL, NULL};
	char texts[4][24];

	for (size_t i = 0; i < 4; i++) {
		char *at = texts[i] + sizeof(texts[i]) - 1;
		unsigned long rest = numbers[i];

		*at = '\0';
		do
			*--at = (char)('0' + rest % 10);
		while (rest /= 10);
		argv[2 + i] = at;
	}
	return run_dispatcher(WORKING_FOLDER, argv);
}

/* qemu pretends to set these three, and does nothing. */
int prlimit(int pid, int resource, const struct limit *wanted, struct limit *old)
{
	struct limit now = {0};

	if (!wanted ||
	    (resource != LIMIT_STACK && resource != LIMIT_DATA && resource != LIMIT_ADDRESSES))
		return with_errno(call(PRLIMIT, pid, resource, (long)wanted, (long)old));

	long result = call(PRLIMIT, pid, resource, 0, (long)&now);

	if (result == 0 && (wanted->soft != now.soft || wanted->hard != now.hard))
		result = set_from_outside(pid, resource, wanted);
	if (result == 0 && resource == LIMIT_STACK)
		fit_stack();
	if (result == 0 && old)
		*old = now;
	return with_errno(result);
}

int setrlimit(int resource, const struct limit *wanted)
{
	return prlimit(0, resource, wanted, NULL);
}

static bool is_cpuinfo(int folder, const char *path)
{
	unsigned long theirs[16], ours[16]; /* a struct stat begins with the device and the inode */
	const char *rest = path ? after(after_last((char *)path, '/'), "cpuinfo") : NULL;

	theirs[0] = theirs[1] = ours[0] = ours[1] = 0;
	return rest && !*rest && call(FSTATAT, folder, (long)path, (long)theirs, 0) == 0 &&
	       call(FSTATAT, WORKING_FOLDER, (long)"/proc/cpuinfo", (long)ours, 0) == 0 &&
	       theirs[0] == ours[0] && theirs[1] == ours[1];
}

/* qemu knows /proc/cpuinfo by its path alone, and lscpu opens it from a descriptor of /proc. */
int openat(int folder, const char *path, int flags, ...)
{
	va_list rest;

	va_start(rest, flags);
	unsigned mode = flags & CREATING ? va_arg(rest, unsigned) : 0;
	va_end(rest);

	if (is_cpuinfo(folder, path))
		path = "/proc/cpuinfo";
	return with_errno(call(OPENAT, folder, (long)path, flags, mode));
}

#define ALIAS(name, other) __typeof__(other)(name) __attribute__((alias(#other)))
ALIAS(prlimit64, prlimit);
ALIAS(setrlimit64, setrlimit);
ALIAS(openat64, openat);
ALIAS(__openat_2, openat);   // NOLINT(bugprone-reserved-identifier): _FORTIFY_SOURCE's
ALIAS(__openat64_2, openat); // NOLINT(bugprone-reserved-identifier)

HIDDEN _Noreturn void print_cpuinfo(void)
{
	long fd = call(OPENAT, WORKING_FOLDER, (long)"/proc/cpuinfo", 0, 0), size;
	char buffer[PAGE];

	while ((size = call(READ, fd, (long)buffer, sizeof(buffer), 0)) > 0)
		if (call(WRITE, 1, (long)buffer, size, 0) != size)
			break;
	call(EXIT_GROUP, size != 0, 0, 0, 0);
	__builtin_unreachable();
}
