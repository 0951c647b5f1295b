/* Trace mode: a seccomp filter stops each exec, and the tracer hands the files that the kernel
 * cannot run to the dispatcher. */
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "sandbox/exec/exec.h"

enum { RED_ZONE = 128, WORD = sizeof(long) };

/* Slots are used again, so memory follows the number of execs at one moment. */
struct pending {
	pid_t pid; /* 0 if the slot is free */
	char path[PATH_MAX];
};

pid_t tracer_fork(int *gate, struct error *err)
{
	int ends[2];
	char byte = 0;
	pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();

	if (child < 0)
		return fail_errno(err, "cannot start a process");
	*gate = ends[child == 0];
	close(ends[child != 0]);
	if (child == 0 && (prctl(PR_SET_DUMPABLE, 1) < 0 || write(*gate, &byte, 1) != 1 ||
			   read(*gate, &byte, 1) != 1))
		_exit(STATUS_FAILED);
	return child;
}

int tracer_attach(pid_t child, struct error *err)
{
	const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
			     PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;

	/* Asks whether seccomp filters work, without installing one: where they do, the NULL filter
	 * fails with EFAULT. Found out later, it would be too late to fall back to wrap mode. */
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) < 0 && errno != EFAULT)
		return fail_errno(err, "cannot install a seccomp filter");
	if (ptrace(PTRACE_SEIZE, child, NULL, options) < 0)
		return fail_errno(err, "cannot trace a child with ptrace");
	return 0;
}

static struct pending *find_pending(const struct tracer *tracer, pid_t pid)
{
	LIST_EACH (struct pending, pending, tracer->pending)
		if (pending->pid == pid)
			return pending;
	return NULL;
}

void tracer_forget(struct tracer *tracer, pid_t pid)
{
	struct pending *pending = find_pending(tracer, pid);

	if (pending)
		pending->pid = 0;
}

static void remember(struct tracer *tracer, pid_t pid, const char *path)
{
	struct pending *pending = find_pending(tracer, 0);

	if (!pending) {
		pending = NEW(struct pending);
		list_add(&tracer->pending, pending);
	}
	pending->pid = pid;
	stpcpy(pending->path, path);
}

/* By words, through ptrace itself: a container may allow that and not process_vm_readv. */
static bool read_path(pid_t pid, uint64_t address, char *path)
{
	for (size_t used = 0; used < PATH_MAX;) {
		size_t skip = (address + used) % WORD;

		errno = 0;

		long word = ptrace(PTRACE_PEEKDATA, pid, address + used - skip, NULL);

		if (errno)
			return false;
		for (size_t i = skip; i < WORD && used < PATH_MAX; i++)
			if (!(path[used++] = ((char *)&word)[i]))
				return true;
	}
	return false;
}

static bool write_text(pid_t pid, uint64_t address, const char *text)
{
	for (size_t size = strlen(text) + 1, done = 0; done < size; done += WORD) {
		long word = 0;

		memcpy(&word, text + done, size - done < WORD ? size - done : WORD);
		if (ptrace(PTRACE_POKEDATA, pid, address + done, word) < 0)
			return false;
	}
	return true;
}

static void before_exec(struct tracer *tracer, pid_t pid)
{
	struct user_regs_struct registers;
	char path[PATH_MAX];

	if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) < 0 ||
	    (registers.orig_rax != SYS_execve && registers.orig_rax != SYS_execveat))
		return;
	tracer_forget(tracer, pid);

	bool is_at = registers.orig_rax == SYS_execveat;
	unsigned long long *argument = is_at ? &registers.rsi : &registers.rdi;

	if (!read_path(pid, *argument, path))
		return;

	enum route route = route_exec(tracer->root, pid, is_at ? (int)registers.rdi : AT_FDCWD,
				      is_at ? (int)registers.r8 : 0, path);
	const char *target = route == ROUTE_DISPATCHER ? tracer->dispatcher : path;

	if (route == ROUTE_KERNEL)
		return;
	/* Only the new path goes on the stack, which for posix_spawn's child is small. */
	*argument = (registers.rsp - RED_ZONE - strlen(target) - WORD) / WORD * WORD;
	if (write_text(pid, *argument, target) &&
	    ptrace(PTRACE_SETREGS, pid, NULL, &registers) == 0 && route == ROUTE_DISPATCHER)
		remember(tracer, pid, path);
}

static void after_exec(struct tracer *tracer, pid_t pid)
{
	/* A thread that execs takes over the id of its process. */
	unsigned long caller = (unsigned long)pid;

	ptrace(PTRACE_GETEVENTMSG, pid, NULL, &caller);

	struct pending *pending = find_pending(tracer, (pid_t)caller);

	if (!pending)
		return;
	pending->pid = 0;
	write_text(pid, TRACE_REQUEST_ADDRESS + offsetof(struct trace_request, path),
		   pending->path);
	write_text(pid, TRACE_REQUEST_ADDRESS + offsetof(struct trace_request, run_folder),
		   tracer->run_folder);
}

bool tracer_resume(struct tracer *tracer, pid_t pid, int wait_status)
{
	int event = wait_status >> 16;
	long signal = WSTOPSIG(wait_status);

	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
		ptrace(PTRACE_LISTEN, pid, NULL, NULL);
		return true;
	}
	if (event == PTRACE_EVENT_SECCOMP)
		before_exec(tracer, pid);
	else if (event == PTRACE_EVENT_EXEC)
		after_exec(tracer, pid);
	ptrace(PTRACE_CONT, pid, NULL, event ? 0 : signal);
	return false;
}
