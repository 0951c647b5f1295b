/* Preloaded into a twin whose result is to be kept. Like the shim, it is linked without a C
 * library.
 *
 * A seccomp filter lets through only the system calls that can tell a program nothing about its
 * surroundings. Each other call becomes a signal, whose handler makes the call and logs it. One
 * that the handler does not know ends the twin, and the step runs again unobserved. So no input can
 * be missed because a compiler reads it in a way that nobody thought of. */
#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ucontext.h>
#include <sys/vfs.h>

#include "base/memory.h"
#include "wrappers/protocol/step_log.h"
#include "wrappers/shim/shim.h"

#define HIDDEN __attribute__((visibility("hidden")))

/* The one place from which the filter allows every call. Errors are negative. */
HIDDEN long gate(long number, const long arguments[5]);
HIDDEN extern const char gate_return[];
__asm__(".text\n"
	"gate: mov %rdi, %rax; mov (%rsi), %rdi; mov 16(%rsi), %rdx; mov 24(%rsi), %r10\n"
	"mov 32(%rsi), %r8; mov 8(%rsi), %rsi; syscall\n"
	"gate_return: ret\n");
#define CALL(number, ...) gate(number, (const long[5]){__VA_ARGS__})

static struct step_log *the_log(void)
{
	return shim_message()->log;
}

static void note(enum event_kind kind, const char *path, long result, const struct stat *status)
{
	struct event *event = log_add(the_log(), kind, path, NULL);

	if (event && result < 0)
		event->error = (int)-result;
	else if (event && status)
		event->file = (struct file_identity){status->st_dev, status->st_ino,
						     (uint64_t)status->st_size, status->st_ctim,
						     status->st_mtim};
}

static void note_answer(enum event_kind kind, const char *path, long result, const char *answer)
{
	struct event *event = log_add(the_log(), kind, path, result < 0 ? NULL : answer);

	if (event && result < 0)
		event->error = (int)-result;
}

#define UNUSUAL "it starts a thread or a program, or makes another unusual call"

static _Noreturn void abandon(const char *reason)
{
	log_unfit(the_log(), reason);
	the_log()->is_abandoned = true;
	for (;;)
		CALL(SYS_exit_group, 1);
}

static const char *path_at(long folder, long path)
{
	if (!path || ((int)folder != AT_FDCWD && *(const char *)path != '/'))
		abandon(UNUSUAL);
	return (const char *)path;
}

static struct private_output *output_like(const struct stat *status)
{
	TABLE_EACH (output, the_log()->outputs)
		if (*output->path && output->inode == status->st_ino &&
		    output->device == status->st_dev)
			return output;
	return NULL;
}

/* With "", one that is unused. */
static struct private_output *output_named(const char *path)
{
	TABLE_EACH (output, the_log()->outputs)
		if (strcmp(output->path, path) == 0)
			return output;
	return NULL;
}

static long reopen_in_memory(long fd, const struct private_output *output, long flags)
{
	char link[48];

	CALL(SYS_close, fd);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", output->fd);
	return CALL(SYS_openat, AT_FDCWD, (long)link, flags & ~(O_CREAT | O_EXCL | O_NOFOLLOW));
}

static long open_output(const char *path, long fd, const struct stat *status, long flags)
{
	struct private_output *output = output_named(path) ? output_named(path) : output_named("");
	struct statfs system = {0};

	note(flags & O_EXCL ? EVENT_CREATE : EVENT_WRITE, path, fd, NULL);
	if (strcmp(path, "/dev/null") == 0 && S_ISCHR(status->st_mode))
		return fd;
	CALL(SYS_fstatfs, fd, (long)&system);
	if (!output || !S_ISREG(status->st_mode) || !status->st_nlink ||
	    system.f_type == PROC_SUPER_MAGIC ||
	    (output_like(status) && output_like(status) != output))
		abandon("an output is not a plain file");
	output->is_program = false;
	output->device = status->st_dev;
	output->inode = status->st_ino;
	stpncpy(output->path, path, sizeof(output->path) - 1);
	return reopen_in_memory(fd, output, flags | O_TRUNC);
}

/* A write through a shared mapping may leave the file's times alone. The kernel refuses a lease
 * while the file is open for writing anywhere. */
static void check_writers(long fd)
{
	CALL(SYS_fcntl, fd, F_SETSIG, SIGURG);

	long result = CALL(SYS_fcntl, fd, F_SETLEASE, F_RDLCK);

	if (result == -EAGAIN)
		log_unfit(the_log(), CHANGED);
	if (result == 0)
		CALL(SYS_fcntl, fd, F_SETLEASE, F_UNLCK);
}

/* A program may go on to list it, or ask /proc for its real path. */
static struct {
	long fd;
	char path[PATH_MAX];
} last_opened;

static long open_file(const char *path, long flags, long mode)
{
	bool is_read = (flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC));
	struct stat status = {0};

	if (!is_read && (!(flags & O_CREAT) || !(flags & (O_TRUNC | O_EXCL))))
		abandon("it changes a file that it has not made");

	long fd = CALL(SYS_openat, AT_FDCWD, (long)path, flags, mode);

	if (fd >= 0) {
		CALL(SYS_fstat, fd, (long)&status);
		last_opened.fd = fd;
		*stpncpy(last_opened.path, path, strnlen(path, PATH_MAX - 1)) = '\0';
	}
	if (!is_read) {
		if (fd < 0)
			log_unfit(the_log(), "it cannot make an output");
		return fd < 0 ? fd : open_output(path, fd, &status, flags);
	}
	note(EVENT_READ, path, fd, &status);
	if (fd < 0 || !S_ISREG(status.st_mode))
		return fd;

	const struct private_output *output =
		output_named(path) ? output_named(path) : output_like(&status);

	if (output)
		return reopen_in_memory(fd, output, flags);
	check_writers(fd);
	return fd;
}

static long stat_file(const char *path, long address, long flags)
{
	struct stat *status = (struct stat *)address, copy = {0};
	long result = CALL(SYS_newfstatat, AT_FDCWD, (long)path, address, flags);

	note(flags & AT_SYMLINK_NOFOLLOW ? EVENT_LSTAT : EVENT_STAT, path, result, status);
	if (result == 0 && output_like(status) &&
	    CALL(SYS_fstat, output_like(status)->fd, (long)&copy) == 0)
		status->st_size = copy.st_size;
	return result;
}

static long remove_file(const char *path)
{
	note(EVENT_REMOVE, path, 0, NULL);
	if (*path && output_named(path))
		*output_named(path)->path = '\0';
	return CALL(SYS_unlink, (long)path);
}

static long check_access(const char *path, long mode)
{
	long result = CALL(SYS_access, (long)path, mode);
	char subject[PATH_MAX + 2] = {(char)('0' + (mode & 7))};

	stpncpy(subject + 1, path, PATH_MAX);
	note(EVENT_ACCESS, subject, result, NULL);
	return result;
}

static long read_link(const char *path, long buffer, long size)
{
	long length = CALL(SYS_readlink, (long)path, buffer, size);
	char target[PATH_MAX + 1], own[48];

	if (length >= 0)
		*(char *)mempcpy(target, (const char *)buffer, (size_t)length) = '\0';
	snprintf(own, sizeof(own), "/proc/self/fd/%ld", last_opened.fd);
	if (strcmp(path, own) == 0)
		note_answer(EVENT_REAL_PATH, last_opened.path, length, target);
	else
		note_answer(EVENT_LINK, path, length, target);
	return length;
}

static void note_listing(long fd)
{
	struct stat status = {0};

	if (CALL(SYS_lseek, fd, 0, SEEK_CUR) > 0)
		return;
	if (fd != last_opened.fd)
		abandon(UNUSUAL);
	note(EVENT_LIST, last_opened.path, CALL(SYS_fstat, fd, (long)&status), &status);
}

static long rename_file(const char *from, const char *to)
{
	struct private_output *output = *from ? output_named(from) : NULL;

	if (!output || output_named(to) || CALL(SYS_rename, (long)from, (long)to) < 0)
		abandon("it changes a file that it has not made");
	stpncpy(output->path, to, sizeof(output->path) - 1);
	note(EVENT_WRITE, to, 0, NULL);
	return 0;
}

/* As a linker does with its output. */
static long make_executable(const char *path, long mode)
{
	struct private_output *output = *path ? output_named(path) : NULL;
	long mask = CALL(SYS_umask, 0);

	CALL(SYS_umask, mask);
	if (!output || (mode & 07777) != (0777 & ~mask))
		abandon("it gives a file an unusual mode");
	output->is_program = true;
	return CALL(SYS_chmod, (long)path, mode);
}

/* A call that traps while SIGSYS is blocked would kill the program. The kernel restores the mask
 * from `context` when the handler returns. */
static long set_signal_mask(ucontext_t *context, long how, const uint64_t *set, uint64_t *old)
{
	uint64_t *mask = (uint64_t *)&context->uc_sigmask, before = *mask;

	if (set && (int)how == SIG_UNBLOCK)
		*mask &= ~*set;
	else if (set)
		*mask = *set | ((int)how == SIG_BLOCK ? before : 0);
	*mask &= ~(UINT64_C(1) << (SIGSYS - 1));
	if (old)
		*old = before;
	return 0;
}

static long serve(long number, const long *given, ucontext_t *context)
{
	switch (number) {
	case SYS_open:
		return open_file(path_at(AT_FDCWD, given[0]), given[1], given[2]);
	case SYS_openat:
		return open_file(path_at(given[0], given[1]), given[2], given[3]);
	case SYS_stat:
	case SYS_lstat:
		return stat_file(path_at(AT_FDCWD, given[0]), given[1],
				 number == SYS_lstat ? AT_SYMLINK_NOFOLLOW : 0);
	case SYS_newfstatat:
		return stat_file(path_at(given[0], given[1]), given[2], given[3]);
	case SYS_access:
		return check_access(path_at(AT_FDCWD, given[0]), given[1]);
	case SYS_faccessat2: /* glibc then goes the older way */
	case SYS_statx:
		return -ENOSYS;
	case SYS_faccessat:
		return check_access(path_at(given[0], given[1]), given[2]);
	case SYS_readlink:
		return read_link(path_at(AT_FDCWD, given[0]), given[1], given[2]);
	case SYS_readlinkat:
		return read_link(path_at(given[0], given[1]), given[2], given[3]);
	case SYS_rename:
		return rename_file(path_at(AT_FDCWD, given[0]), path_at(AT_FDCWD, given[1]));
	case SYS_unlink:
		return remove_file(path_at(AT_FDCWD, given[0]));
	case SYS_chmod:
		return make_executable(path_at(AT_FDCWD, given[0]), given[1]);
	case SYS_getdents64:
		note_listing((int)given[0]);
		break;
	case SYS_getcwd:
		note(EVENT_FOLDER, "", 0, NULL);
		break;
	case SYS_read:
		log_unfit(the_log(), "it reads its standard input");
		break;
	case SYS_write:
	case SYS_writev:
		if (isatty((int)given[0]))
			log_unfit(the_log(), "it writes to a terminal");
		break;
	case SYS_rt_sigaction: /* for SIGSYS; LLVM reports it as a crash */
		if (given[2])
			memset((void *)given[2], 0, 4 * sizeof(long));
		return 0;
	case SYS_rt_sigprocmask:
		return set_signal_mask(context, given[0], (const uint64_t *)given[1],
				       (uint64_t *)given[2]);
	case SYS_exit_group:
		the_log()->is_complete = (int)given[0] == 0;
		break;
	default:
		abandon(UNUSUAL);
	}
	return gate(number, given);
}

static void on_call(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const long given[5] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
			       registers[REG_R10], registers[REG_R8]};
	int error = errno;

	(void)signal;
	registers[REG_RAX] = serve(info->si_syscall, given, context);
	errno = error;
}

#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define FIELD(name) offsetof(struct seccomp_data, name)
#define SKIP_UNLESS(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(value), 0, count)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define HARMLESS(name) SKIP_UNLESS(SYS_##name, 1), ALLOW
/* If `test` of that argument and `value` comes out as `outcome`. */
#define HARMLESS_IF(name, argument, test, value, outcome)                                          \
	SKIP_UNLESS(SYS_##name, 4), LOAD(FIELD(args[argument])),                                   \
		BPF_JUMP(BPF_JMP | (test) | BPF_K, value, !(outcome), outcome), ALLOW,             \
		LOAD(FIELD(nr))

static bool install_filter(void)
{
	// clang-format off
	struct sock_filter code[] = {
		LOAD(FIELD(nr)),
		HARMLESS(close), HARMLESS(fstat), HARMLESS(lseek), HARMLESS(pread64),
		HARMLESS(fcntl), HARMLESS(ioctl), HARMLESS(ftruncate), HARMLESS(fstatfs),
		HARMLESS(umask),
		HARMLESS(brk), HARMLESS(mmap), HARMLESS(munmap), HARMLESS(mremap),
		HARMLESS(mprotect), HARMLESS(madvise), HARMLESS(futex),
		HARMLESS(rt_sigreturn), HARMLESS(sigaltstack), HARMLESS(tgkill),
		HARMLESS(getpid), HARMLESS(gettid), HARMLESS(getuid), HARMLESS(geteuid),
		HARMLESS(getgid), HARMLESS(getegid), HARMLESS(getrandom), HARMLESS(uname),
		HARMLESS(prlimit64), HARMLESS(getrusage), HARMLESS(sysinfo), HARMLESS(times),
		HARMLESS(clock_gettime), HARMLESS(gettimeofday), HARMLESS(time),
		HARMLESS(sched_getaffinity), HARMLESS(sched_get_priority_max),
		HARMLESS(sched_get_priority_min),
		HARMLESS_IF(read, 0, BPF_JEQ, STDIN_FILENO, false),
		HARMLESS_IF(dup, 0, BPF_JGT, STDERR_FILENO, true),
		HARMLESS_IF(write, 0, BPF_JGT, STDERR_FILENO, true),
		HARMLESS_IF(writev, 0, BPF_JGT, STDERR_FILENO, true),
		HARMLESS_IF(newfstatat, 3, BPF_JSET, AT_EMPTY_PATH, true),
		HARMLESS_IF(rt_sigaction, 0, BPF_JEQ, SIGSYS, false),
		LOAD(FIELD(instruction_pointer)), SKIP_UNLESS((uintptr_t)gate_return, 3),
		LOAD(FIELD(instruction_pointer) + 4), SKIP_UNLESS((uintptr_t)gate_return >> 32, 1),
		ALLOW,
		LOAD(FIELD(instruction_pointer)), SKIP_UNLESS(shim_message()->outer_gate, 3),
		LOAD(FIELD(instruction_pointer) + 4), SKIP_UNLESS(0, 1),
		ALLOW,
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
	};
	// clang-format on
	struct sock_fprog program = {COUNT_OF(code), code};

	return CALL(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
	       CALL(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
		    (long)&program) == 0;
}

__attribute__((constructor)) static void begin_observing(void)
{
	const struct sigaction action = {.sa_sigaction = on_call,
					 .sa_flags = SA_SIGINFO | SA_NODEFER};
	const uint64_t own = UINT64_C(1) << (SIGSYS - 1);

	CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&own, 0, sizeof(own));
	the_log()->is_complete = false;
	if (sigaction(SIGSYS, &action, NULL) < 0 || !install_filter())
		the_log()->is_refused = true;
}

/* Variables and the clock take no system call. The C library reads its own variables past these,
 * so those are in every key. */
char *getenv(const char *name)
{
	note(EVENT_VARIABLE, name, 0, NULL);
	return NEXT(getenv)(name);
}

char *secure_getenv(const char *name) __attribute__((alias("getenv")));

static void note_clock(void)
{
	if (!(the_log()->traits & STEP_ANY_TIME))
		log_unfit(the_log(), USES_TIME);
}

struct tm *localtime(const time_t *time)
{
	note_clock();
	return NEXT(localtime)(time);
}

struct tm *localtime_r(const time_t *time, struct tm *result)
{
	note_clock();
	return NEXT(localtime_r)(time, result);
}

/* gcc closes a file that it has not read only if it was after the file's time: see file_times.c. */
int close(int fd)
{
	struct stat status = {0};

	if (!(the_log()->traits & (STEP_ANY_TIME | STEP_MAPS_FILES)) &&
	    CALL(SYS_lseek, fd, 0, SEEK_CUR) == 0 &&
	    (CALL(SYS_fcntl, fd, F_GETFL) & O_ACCMODE) == O_RDONLY &&
	    CALL(SYS_fstat, fd, (long)&status) == 0 && S_ISREG(status.st_mode) && status.st_size)
		log_unfit(the_log(), USES_TIME);
	return NEXT(close)(fd);
}

/* These two only save time. A preprocessor opens thousands of paths and resolves each system
 * header's, and a signal costs far more than the call, most of all under the tracer. */
int openat(int folder, const char *path, int flags, ...)
{
	va_list rest;

	va_start(rest, flags);
	long fd = open_file(path_at(folder, (long)path), flags, va_arg(rest, mode_t));
	va_end(rest);

	if (fd < 0)
		errno = (int)-fd;
	return fd < 0 ? -1 : (int)fd;
}

char *canonicalize_file_name(const char *path)
{
	long fd = CALL(SYS_openat, AT_FDCWD, (long)path, O_PATH | O_CLOEXEC), length = -1;
	char link[48], real[PATH_MAX];

	if (fd == -ENOENT) {
		note(EVENT_REAL_PATH, path, fd, NULL);
		errno = ENOENT;
		return NULL;
	}
	if (fd >= 0) {
		snprintf(link, sizeof(link), "/proc/self/fd/%ld", fd);
		length = CALL(SYS_readlink, (long)link, (long)real, sizeof(real) - 1);
		CALL(SYS_close, fd);
	}
	if (length > 0)
		real[length] = '\0';
	if (length <= 0 || *real != '/' || strstr(real, " (deleted)"))
		return NEXT(canonicalize_file_name)(path);
	note_answer(EVENT_REAL_PATH, path, 0, real);
	return strdup(real);
}
