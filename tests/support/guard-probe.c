/* guard-probe WHAT [NAME...]: tries one thing that a box should refuse, on what the test made for
 * it, and exits 0 if that was allowed. Static and native, so that qemu is not in between. */
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static int abstract_socket(const char *name, int is_server)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s", name);
	if (!is_server)
		return connect(fd, (struct sockaddr *)&address, size);
	if (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, 64) < 0)
		return -1;
	return (int)sleep(120);
}

/* Into a terminal of the probe's own, so that nothing is typed anywhere if it is allowed. */
static int type_into_terminal(unsigned long request)
{
	int master = open("/dev/ptmx", O_RDWR), unlock = 0;

	if (fork() != 0)
		return -2;
	setsid();
	ioctl(master, TIOCSPTLCK, &unlock);

	int slave = ioctl(master, TIOCGPTPEER, O_RDWR);

	if (ioctl(slave, TIOCSCTTY, 0) < 0)
		_exit(2);
	return ioctl(slave, request, "x");
}

/* For ten minutes at the most. */
static int keep_swapping(const char *one, const char *other)
{
	alarm(600);
	while (syscall(SYS_renameat2, AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE) == 0)
		usleep(50);
	return -1;
}

int main(int argc, char **argv)
{
	int result = -1, status = 0;

	if (argc == 4)
		result = keep_swapping(argv[2], argv[3]);
	else if (argc == 3)
		result = abstract_socket(argv[2], strcmp(argv[1], "listen") == 0);
	else if (argc == 2)
		result = type_into_terminal(strcmp(argv[1], "type") == 0 ? TIOCSTI
									 : TIOCSTI | 1UL << 32);
	if (result == -2)
		return wait(&status) < 0 ? 2 : WEXITSTATUS(status);
	puts(result < 0 ? strerror(errno) : "allowed");
	return result < 0;
}
