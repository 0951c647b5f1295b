/* Prints "NAME: ANSWER" for socket options, kinds of advice and files of /proc. An answer that
 * begins with '-' is a refusal. Any other is the same on each machine that has the same kernel.
 * With an argument it prints the numbers of the system calls that are missing. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, OPTIONS = 90, CALLS = 470, COOKIE = 57, NETWORK_COOKIE = 71, TIMESTAMP = 24 };

static void print_option(int fd, int level, int option)
{
	unsigned char value[256];
	socklen_t size = sizeof(value);
	int varies = level == SOL_SOCKET ? option == COOKIE || option == NETWORK_COOKIE
					 : level == IPPROTO_TCP && option == TIMESTAMP;

	memset(value, 0xee, sizeof(value));
	if (getsockopt(fd, level, option, value, &size) < 0) {
		printf("-%d\n", errno);
		return;
	}
	printf("%u", size);
	for (size_t i = 0; i < size && i < 16 && !varies; i++)
		printf(" %x", value[i]);
	putchar('\n');
}

static void try_options(int family, int type, int level)
{
	static const struct {
		const char *name;
		char value[16];
		socklen_t size;
	} values[] = {{"one", {1}, 4},
		      {"pair", {1, 0, 0, 0, 2}, 8},
		      {"reno", "reno", 5},
		      {"lo", "lo", 3}};

	for (int option = 0; option < OPTIONS; option++) {
		for (int i = -1; i < (int)(sizeof(values) / sizeof(*values)); i++) {
			int fd = socket(family, type, 0);

			printf("socket %d %d, option %d %d, %s: ", family, type, level, option,
			       i < 0 ? "unset" : values[i].name);
			if (i >= 0 &&
			    setsockopt(fd, level, option, values[i].value, values[i].size) < 0)
				printf("-%d\n", errno);
			else
				print_option(fd, level, option);
			close(fd);
		}
	}
}

/* What the page holds afterwards, whether it is in memory, and what a child finds. */
static void try_advice(int advice, int sharing)
{
	char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
	unsigned char present[2];
	int status;

	pages[0] = 7;
	printf("advice %d, %s: ", advice, sharing == MAP_SHARED ? "shared" : "private");
	if (madvise(pages, 2 * PAGE, advice) < 0) {
		printf("-%d\n", errno);
		return;
	}
	mincore(pages, 2 * PAGE, present);

	pid_t child = fork();

	if (child == 0)
		_exit(mincore(pages, PAGE, present) < 0 ? 99 : pages[0]);
	waitpid(child, &status, 0);
	printf("%d %d %d\n", pages[0], present[1] & 1, WEXITSTATUS(status));
}

static void print_stat(const char *path)
{
	char text[PAGE] = "";
	FILE *file = fopen(path, "r");
	int number = 3;

	if (!file || !fgets(text, sizeof(text), file))
		exit(1);
	for (char *field = strtok(strrchr(text, ')') + 1, " \n"); field;
	     field = strtok(NULL, " \n"), number++) {
		/* Faults, time, priority, threads, start, size, pages, limit, stack, exit signal.
		 */
		if (number == 18 || number == 20 || number == 25 || number == 38)
			printf("stat %d: %s\n", number, field);
		else if (number == 10 || number == 14 || (number >= 22 && number <= 24))
			printf("stat %d: %s\n", number, strcmp(field, "0") ? "some" : "none");
		else if (number == 28)
			printf("stat %d: %d\n", number,
			       strtoul(field, NULL, 10) - (unsigned long)text < 1 << 20);
	}
	printf("stat: %d fields\n", number);
	fclose(file);
}

static void print_status(void)
{
	char line[PAGE];
	FILE *file = fopen("/proc/self/status", "r");

	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, "Name", 4) || !strncmp(line, "Threads", 7) ||
		    !strncmp(line, "SigCgt", 6) || !strncmp(line, "SigIgn", 6) ||
		    !strncmp(line, "SigBlk", 6))
			printf("status %s", line);
}

static void count_entries(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;

	while (folder && readdir(folder))
		count++;
	printf("%s: %d\n", path, count);
}

/* Each gets arguments that are valid for none. */
static int print_missing_calls(void)
{
	for (long number = 0; number < CALLS; number++) {
		int status = 0;

		if (fork() == 0) {
			alarm(1);
			_exit(number != SYS_rt_sigreturn &&
			      syscall(number, -2L, -2L, -2L, -2L, -2L, -2L) < 0 && errno == ENOSYS);
		}
		if (wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 1)
			printf("%ld\n", number);
	}
	return 0;
}

int main(int count, char **words)
{
	static const int sockets[][3] = {
		{AF_UNIX, SOCK_STREAM, SOL_SOCKET},  {AF_INET, SOCK_STREAM, SOL_SOCKET},
		{AF_INET, SOCK_STREAM, IPPROTO_TCP}, {AF_INET, SOCK_DGRAM, IPPROTO_IP},
		{AF_INET, SOCK_DGRAM, IPPROTO_UDP},  {AF_INET6, SOCK_DGRAM, IPPROTO_IPV6},
	};

	if (count > 1)
		return print_missing_calls();
	(void)words;
	while (clock() < CLOCKS_PER_SEC / 5)
		for (volatile int turn = 0; turn < 1000000; turn++)
			continue;
	print_stat("/proc/self/stat");
	print_status();
	count_entries("/proc/self/task");
	count_entries("/proc/self/fd");
	for (size_t i = 0; i < sizeof(sockets) / sizeof(*sockets); i++)
		try_options(sockets[i][0], sockets[i][1], sockets[i][2]);
	fflush(stdout);
	for (int advice = 0; advice < 28; advice++) {
		try_advice(advice, MAP_PRIVATE);
		try_advice(advice, MAP_SHARED);
	}
	return 0;
}
