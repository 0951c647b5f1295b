/* Landlock: without namespaces it confines writes and signals, and where the network is the
 * host's it keeps the host's abstract sockets out of reach. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/internal.h"
#include "sandbox/landlock.h"

/* From the kernel's interface; the headers that we build with may be older than it. */
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, PATH_BENEATH = 1 };
enum { WRITE_FILE = 1 << 1, REMOVE_AND_MAKE = 0x1ff0, REFER = 1 << 13, TRUNCATE = 1 << 14 };
enum { SCOPE_ABSTRACT_SOCKETS = 1, SCOPE_SIGNALS = 2 };

struct ruleset {
	uint64_t files, network, scopes;
};

struct __attribute__((packed)) path_rule {
	uint64_t allowed;
	int32_t fd;
};

static long kernel_version(void)
{
	return syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
}

/* Under any rules for files, version 1 refuses every rename and link from one folder to another,
 * with EXDEV. No rule can allow them, and builds do both. */
bool landlock_is_too_old(void)
{
	return kernel_version() == 1;
}

int landlock_version(void)
{
	long version = kernel_version();

	return version < 2 ? 0 : (int)version;
}

static int allow(int ruleset, uint64_t writes, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return errno == ENOENT ? 0 : -1;

	struct path_rule rule = {
		S_ISDIR(status.st_mode) ? writes : writes & (WRITE_FILE | TRUNCATE), fd};

	/* EBADFD: a pipe or a socket, which Landlock does not restrict. */
	return syscall(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0) < 0 && errno != EBADFD ? -1 : 0;
}

static int allow_writes(const struct sandbox *sandbox, int ruleset, uint64_t writes)
{
	static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/tty",
					      "/dev/ptmx", "/dev/pts",	"/dev/shm"};

	TABLE_EACH (device, devices)
		if (allow(ruleset, writes, *device) < 0)
			return -1;
	LIST_EACH (const char, device, &sandbox->plan->gpu.devices)
		if (allow(ruleset, WRITE_FILE, device) < 0)
			return -1;
	/* For those who open /dev/stdout anew. */
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if ((fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY &&
		    allow(ruleset, writes, fd_path(fd)) < 0)
			return -1;
	LIST_EACH (const struct mount, mount, &sandbox->plan->mounts)
		if (mount->kind == MOUNT_WRITABLE && allow(ruleset, writes, mount->host) < 0)
			return -1;
	return allow(ruleset, writes, sandbox->run_folder);
}

int landlock_confine(const struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	const struct modes *modes = &sandbox->modes;

	if (plan->is_unconfined || plan->skips_landlock || (modes->own_proc && modes->own_network))
		return 0;

	int version = landlock_version();
	struct ruleset wanted = {.scopes =
					 version >= 6 ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0};

	if (version && !modes->namespaces)
		wanted.files = WRITE_FILE | REMOVE_AND_MAKE | REFER | (version >= 3 ? TRUNCATE : 0);
	/* A run that lost its namespaces has been warned already. */
	if (!version && plan->isolation == ISOLATION_NONE && !plan->is_quiet &&
	    landlock_is_too_old())
		notice("warning: this kernel's Landlock is too old, so the command is not confined "
		       "(see `crossbox doctor`)");
	if (!wanted.files && !wanted.scopes)
		return 0;

	AUTO_CLOSE int ruleset = (int)syscall(CREATE_RULESET, &wanted, sizeof(wanted), 0);

	if (ruleset < 0 || (wanted.files && allow_writes(sandbox, ruleset, wanted.files) < 0) ||
	    syscall(RESTRICT_SELF, ruleset, 0) < 0)
		return fail_errno(err, "cannot confine the command with Landlock");
	return 0;
}
