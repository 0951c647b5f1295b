/* From version 4.4 make names its jobserver as a FIFO. An older make stops at that name and needs
 * two descriptors, while ninja can use the FIFO alone. One MAKEFLAGS serves both: make takes the
 * last value and accepts a shortened option, which ninja does not know and passes over. */
#include "sandbox/processes.h"

#define SHORTENED "--jobserver-aut="

int jobserver_open(const struct plan *plan)
{
	const char *flags = plan->has_exact_env ? NULL : env_get(&plan->env, "MAKEFLAGS");
	char *fifo;

	if (!flags || !jobserver_fifo(flags, &fifo) || !S_ISFIFO(path_mode(fifo)))
		return -1;
	return open(fifo, O_RDWR | O_CLOEXEC);
}

/* By an option that came with the FIFO; asking for the version would cost a start under qemu. */
static bool reads_fifos(const char *make)
{
	static const char sign[] = "jobserver-style";
	size_t size;
	const char *program = file_read(AT_FDCWD, make, 1 << 24, &size);

	return program && memmem(program, size, sign, strlen(sign));
}

/* A new make keeps the FIFO, since it would hand descriptors on to a ninja below it. */
static bool has_only_new_makes(const struct sandbox *sandbox, const char *folders)
{
	const char *make = map_search(sandbox, "make", folders),
		   *gmake = map_search(sandbox, "gmake", folders);

	return make && reads_fifos(map_reach(sandbox, make)) &&
	       (!gmake || reads_fifos(map_reach(sandbox, gmake)));
}

void jobserver_share(const struct sandbox *sandbox, struct list *env)
{
	int fd = sandbox->jobserver;
	const char *flags = env_get(env, "MAKEFLAGS");
	char *fifo;
	const char *rest = flags ? jobserver_fifo(flags, &fifo) : NULL;

	if (!rest ||
	    (fd >= 0 && (sandbox->plan->is_unconfined || plan_mount_at(sandbox->plan, fifo)) &&
	     has_only_new_makes(sandbox, env_get(env, "PATH"))))
		return;

	/* Above those that a shell script can name. For a FIFO that is gone both are -1, and make
	 * says that it goes on with one job. */
	int reading = fcntl(fd, F_DUPFD, 10), writing = fcntl(fd, F_DUPFD, 10);

	env_set(env, format("MAKEFLAGS=%.*s " SHORTENED "%d,%d%s", (int)(rest - flags), flags,
			    reading, writing, rest));
}
