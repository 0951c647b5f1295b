#include "wrappers/protocol/machine.h"

#include "wrappers/qemu/guest/calls.h"

enum { CHILD_SIGNAL = 17, SET_MASK = 2, SET_FLAGS = 2 };
enum { NO_ACCESS = 0, READ_WRITE = 3, NOT_PERMITTED = 1 };
enum { LIMIT_DATA = 2, LIMIT_STACK = 3, LIMIT_ADDRESSES = 9 };

struct limit {
	unsigned long soft, hard;
};

extern char **environ;

static char dispatcher[4096];
static unsigned long stack_top, stack_room, stack_open;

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
	stack_room = take_number(&text);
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
long run_dispatcher(int folder, const char **argv, const int *kept)
{
	unsigned long all = ~0UL, before = 0;
	int status = 0;

	argv[0] = dispatcher;
	call(SIGPROCMASK, SET_MASK, (long)&all, (long)&before, sizeof(all));

	long child = call(CLONE, CHILD_SIGNAL, 0, 0, 0);

	for (; child == 0 && *kept >= 0; kept++)
		call(FCNTL, *kept, SET_FLAGS, 0, 0);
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
	char texts[4][DECIMAL_SIZE];

	for (size_t i = 0; i < 4; i++)
		argv[2 + i] = decimal(numbers[i], texts[i]);
	return run_dispatcher(WORKING_FOLDER, argv, (int[]){-1});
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

ALIAS(prlimit64, prlimit);
ALIAS(setrlimit64, setrlimit);

/* qemu pretends to follow all advice. What is more than a hint is refused, as older kernels do. */
int madvise(void *address, size_t size, int advice)
{
	enum { INVALID = 22, UNSUPPORTED = 95 };
	enum { DONT_NEED = 4, FREE = 8, REMOVE = 9, DONT_FORK = 10, PAGE_OUT = 21 };

	if (advice == REMOVE)
		return with_errno(-UNSUPPORTED);
	if (advice < 0 || (advice > DONT_NEED && advice < FREE) || advice == DONT_FORK ||
	    advice > PAGE_OUT)
		return with_errno(-INVALID);
	return with_errno(call(MADVISE, (long)address, (long)size, advice, 0));
}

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
