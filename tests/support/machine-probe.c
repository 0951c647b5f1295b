/* machine-probe QUESTION [ARGUMENT...]: asks the machine one thing, for machine.bats. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static int copy_out(FILE *file)
{
	for (int byte; file && (byte = getc(file)) != EOF;)
		putchar(byte);
	return !file;
}

static int use_stack(const char *mebibytes)
{
	long size = strtol(mebibytes, NULL, 10) << 20;
	volatile char *room = alloca((size_t)size);

	for (long at = size - 1; at >= 0; at -= 4096)
		room[at] = 1;
	return 0;
}

static int raise_stack(const char *mebibytes)
{
	struct rlimit limit;

	getrlimit(RLIMIT_STACK, &limit);
	limit.rlim_cur = strtoul(mebibytes, NULL, 10) << 20;
	return setrlimit(RLIMIT_STACK, &limit);
}

static int allocate(const char *mebibytes)
{
	void *volatile block = malloc(strtoul(mebibytes, NULL, 10) << 20);

	if (!block)
		return -1;
	free(block);
	return 0;
}

static int report(long result)
{
	return puts(result < 0 ? strerrorname_np(errno) : "works") < 0;
}

int main(int argc, char **argv)
{
	const char *question = argc > 1 ? argv[1] : "";
	unsigned long zeros[3] = {0};

	if (strcmp(question, "fopen") == 0)
		return copy_out(fopen("/proc/cpuinfo", "r"));
	if (strcmp(question, "openat") == 0)
		return copy_out(fdopen(openat(open("/proc", O_RDONLY), "cpuinfo", O_RDONLY), "r"));
	if (strcmp(question, "processors") == 0)
		return printf("%d %d\n", get_nprocs(), get_nprocs_conf()) < 0;
	if (strcmp(question, "stack") == 0 && argc > 2)
		return (argc > 3 && raise_stack(argv[3]) < 0) || use_stack(argv[2]);
	if (strcmp(question, "allocate") == 0 && argc > 2)
		return report(allocate(argv[2]));
	if (strcmp(question, "openat2") == 0)
		return report(syscall(SYS_openat2, AT_FDCWD, ".", zeros, sizeof(zeros)));
	if (strcmp(question, "io_setup") == 0)
		return report(syscall(SYS_io_setup, 1, zeros));
	if (strcmp(question, "fchmodat2") == 0 && argc > 3)
		return report(syscall(452, AT_FDCWD, argv[3], strtol(argv[2], NULL, 8), 0));
	return 2;
}
