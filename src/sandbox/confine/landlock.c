/* Landlock: without namespaces it confines reads, writes and signals, and where the network is the
 * host's it keeps the host's abstract sockets out of reach. */
#include "sandbox/confine/confine.h"

/* From the kernel's interface; the headers that we build with may be older than it. */
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, PATH_BENEATH = 1 };
enum { READ_FILE = 1 << 2, READS = READ_FILE | 1 << 3 };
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

static int allow(int ruleset, uint64_t rights, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return errno == ENOENT ? 0 : -1;

	struct path_rule rule = {
		S_ISDIR(status.st_mode) ? rights : rights & (READ_FILE | WRITE_FILE | TRUNCATE),
		fd};

	/* EBADFD: a pipe or a socket, which Landlock does not restrict. */
	return syscall(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0) < 0 && errno != EBADFD ? -1 : 0;
}

/* For those who open /dev/stdout or /dev/fd/3 anew. */
static int allow_inherited(int ruleset, uint64_t all)
{
	LIST_EACH (const char, name, tree_names(AT_FDCWD, "/proc/self/fd")) {
		int fd = (int)strtol(name, NULL, 10), access = fcntl(fd, F_GETFL) & O_ACCMODE;

		if (fcntl(fd, F_GETFD) == 0 && allow(ruleset,
						     access == O_RDONLY	  ? READS
						     : access == O_WRONLY ? all & ~(uint64_t)READS
									  : all,
						     fd_path(fd)) < 0)
			return -1;
	}
	return 0;
}

/* A rule holds for all below it, so a place that is read-only inside a writable one is kept so only
 * by the interposer. */
static int allow_places(const struct sandbox *sandbox, int ruleset, uint64_t all)
{
	const struct path_map *map = sandbox->map;

	for (const struct place *place = map->places; place < map->places + map->count; place++) {
		const char *host = map->texts + place->host;
		struct stat status;

		if (lstat(host, &status) == 0 && !S_ISLNK(status.st_mode) &&
		    allow(ruleset, place->flags & (PLACE_READ_ONLY | PLACE_PROC) ? READS : all,
			  host) < 0)
			return -1;
	}
	return allow(ruleset, READS, sandbox->map_file) < 0 ? -1 : allow_inherited(ruleset, all);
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
		wanted.files = READS | WRITE_FILE | REMOVE_AND_MAKE | REFER |
			       (version >= 3 ? TRUNCATE : 0);
	if (!wanted.files && !wanted.scopes)
		return 0;

	AUTO_CLOSE int ruleset = (int)syscall(CREATE_RULESET, &wanted, sizeof(wanted), 0);

	if (ruleset < 0 || (wanted.files && allow_places(sandbox, ruleset, wanted.files) < 0) ||
	    syscall(RESTRICT_SELF, ruleset, 0) < 0)
		return fail_errno(err, "cannot confine the command with Landlock");
	return 0;
}
