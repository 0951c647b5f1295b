/* raw-probe read|chmod|touch|unix|tcp|udp WHAT: makes that call past the interposer, as a hostile
 * build could, on what the test made for it. Exits 0 if the kernel allowed it. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* The interposer's gate, by its first instructions; else a plain call. */
static long call(long number, long first, long second, long third)
{
	static const char start[] = "\x48\x89\xf8\x48\x8b\x3e\x48\x8b\x56\x10";
	char *dispatcher = (char *)0x70000000;
	size_t size = 0;

	while (msync(dispatcher + size, 4096, MS_ASYNC) == 0)
		size += 4096;

	long (*gate)(long, const long *) =
		(long (*)(long, const long *))memmem(dispatcher, size, start, sizeof(start) - 1);

	if (size && !gate)
		exit(2);
	return gate ? gate(number, (const long[6]){first, second, third})
		    : syscall(number, first, second, third, 0L, 0L, 0L);
}

static long reach(int family, int type, const void *address, long size)
{
	long fd = call(SYS_socket, family, type, 0);

	if (fd < 0 || call(SYS_connect, fd, (long)address, size) < 0)
		return -1;
	return call(SYS_write, fd, (long)"reached\n", 8);
}

int main(int argc, char **argv)
{
	struct sockaddr_un named = {AF_UNIX, ""};

	if (argc != 3)
		return 2;
	if (strcmp(argv[1], "read") == 0)
		return call(SYS_open, (long)argv[2], O_RDONLY, 0) < 0;
	if (strcmp(argv[1], "chmod") == 0)
		return call(SYS_chmod, (long)argv[2], 0666, 0) < 0;
	if (strcmp(argv[1], "touch") == 0)
		return call(SYS_utimes, (long)argv[2], 0, 0) < 0;
	snprintf(named.sun_path, sizeof(named.sun_path), "%s", argv[2]);
	if (strcmp(argv[1], "unix") == 0)
		return reach(AF_UNIX, SOCK_STREAM, &named, sizeof(named)) < 0;

	const struct sockaddr_in port = {AF_INET, htons((uint16_t)strtol(argv[2], NULL, 10)),
					 .sin_addr = {htonl(INADDR_LOOPBACK)}};

	return reach(AF_INET, strcmp(argv[1], "tcp") == 0 ? SOCK_STREAM : SOCK_DGRAM, &port,
		     sizeof(port)) < 0;
}
