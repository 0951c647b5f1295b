/* It makes its own system calls, and so loads beside any C library. Their numbers are aarch64's. */
#include "wrappers/protocol/machine.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

enum {
	OPENAT = 56,
	READ = 63,
	WRITE = 64,
	FSTATAT = 79,
	EXIT_GROUP = 94,
	SIGPROCMASK = 135,
	GETPID = 172,
	CLONE = 220,
	EXECVE = 221,
	MPROTECT = 226,
	WAIT4 = 260,
	PRLIMIT = 261,
};
enum { WORKING_FOLDER = -100, CREATING = 0100 | 020000000, CHILD_SIGNAL = 17, SET_MASK = 2 };
enum { NO_ACCESS = 0, READ_WRITE = 3, PAGE = 4096, NOT_PERMITTED = 1 };
enum { LIMIT_DATA = 2, LIMIT_STACK = 3, LIMIT_ADDRESSES = 9 };

struct limit {
	unsigned long soft, hard;
};

extern char **environ;
int *__errno_location(void); // NOLINT(bugprone-reserved-identifier): the C library's

static char dispatcher[4096];
static unsigned long stack_top, stack_room, stack_open;

static long call(long number, long first, long second, long third, long fourth)
{
	long result;

	__asm__ volatile("mov x8, %1; mov x0, %2; mov x1, %3; mov x2, %4; mov x3, %5; mov x4, xzr;"
			 "svc 0; mov %0, x0"
			 : "=r"(result)
			 : "r"(number), "r"(first), "r"(second), "r"(third), "r"(fourth)
#ifdef __aarch64__ /* the linter reads this as x86_64 code */
			 : "x0", "x1", "x2", "x3", "x4", "x8", "memory"
#endif
	);
	return result;
}

static int with_errno(long result)
{
	if (result >= 0)
		return (int)result;
	*__errno_location() = (int)-result;
	return -1;
}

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

static _Noreturn void exec_dispatcher(const unsigned long numbers[4])
{
	char texts[4][24], *argv[7] = {dispatcher, LIMIT_OPTION, NULL, NULL, NULL, NULL, NULL};

	for (size_t i = 0; i < 4; i++) {
		char *at = texts[i] + sizeof(texts[i]) - 1;
		unsigned long rest = numbers[i];

		*at = '\0';
		do
			*--at = (char)('0' + rest % 10);
		while (rest /= 10);
		argv[2 + i] = at;
	}
	call(EXIT_GROUP, -call(EXECVE, (long)dispatcher, (long)argv, (long)environ, 0), 0, 0, 0);
	__builtin_unreachable();
}

/* With signals blocked, so that a shell's handler does not take the child's status. */
static long set_from_outside(int pid, int resource, const struct limit *wanted)
{
	unsigned long all = ~0UL, before = 0;
	long target = pid ? pid : call(GETPID, 0, 0, 0, 0);
	int status = 0;

	call(SIGPROCMASK, SET_MASK, (long)&all, (long)&before, sizeof(all));

	long child = call(CLONE, CHILD_SIGNAL, 0, 0, 0);

	if (child == 0)
		exec_dispatcher((unsigned long[]){(unsigned long)target, (unsigned long)resource,
						  wanted->soft, wanted->hard});
	if (child > 0)
		call(WAIT4, child, (long)&status, 0, 0);
	call(SIGPROCMASK, SET_MASK, (long)&before, 0, sizeof(all));
	if (child < 0)
		return child;
	return status & 0x7f ? -NOT_PERMITTED : -(status >> 8);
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

__attribute__((visibility("hidden"))) _Noreturn void print_cpuinfo(void)
{
	long fd = call(OPENAT, WORKING_FOLDER, (long)"/proc/cpuinfo", 0, 0), size;
	char buffer[PAGE];

	while ((size = call(READ, fd, (long)buffer, sizeof(buffer), 0)) > 0)
		if (call(WRITE, 1, (long)buffer, size, 0) != size)
			break;
	call(EXIT_GROUP, size != 0, 0, 0, 0);
	__builtin_unreachable();
}
