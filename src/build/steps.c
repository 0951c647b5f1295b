/* What all steps of a build share: a binfmt_misc with the dispatcher, and a network. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/socket.h>

#include "base/packet.h"
#include "box/places.h"
#include "build/internal.h"
#include "sandbox/processes.h"

/* The kernel later gives the dispatcher the name that it was registered by, so a child shows it at
 * the steps' path. The user namespace is this build's alone, so `sudo` may work in it. */
bool steps_register(const struct builder *builder, const char *view)
{
	const char *folder = path_join(builder->temporary, "binfmt");

	if (binfmt_make(folder) < 0)
		return false;

	pid_t child = fork();

	if (child == 0)
		_exit(unshare(CLONE_NEWNS) < 0 || chdir(folder) < 0 ||
		      mount("tmpfs", TOOLS_ASIDE, "tmpfs", 0, NULL) < 0 ||
		      symlink(path_join(view, VIEW_ROOT TOOLS_FOLDER), TOOLS_ASIDE TOOLS_FOLDER) <
			      0 ||
		      binfmt_fill(".", TOOLS_ASIDE TOOLS_DISPATCHER, true) < 0);
	return child > 0 && process_wait(child) == 0;
}

static _Noreturn void make_network(const char *file, int parent)
{
	struct error err = {0};
	int device = -1;

	if (file_write(AT_FDCWD, file, "", 0600) < 0 || unshare(CLONE_NEWNET) < 0 ||
	    network_raise_loopback() < 0 ||
	    mount("/proc/self/ns/net", file, NULL, MS_BIND, NULL) < 0)
		error_set(&err, errno,
			  "cannot give the build a network of its own\ngive it --network host");
	else
		device = network_make_device(&err);
	_exit(packet_send(parent, &err, sizeof(err), &device, device >= 0) < 0);
}

int steps_open_network(const struct builder *builder, const struct list *router, const char **file,
		       struct error *err)
{
	int ends[2], fds[PACKET_MOST_FDS];
	pid_t child = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();

	*file = path_join(builder->temporary, "network");
	if (child < 0)
		return fail_errno(err, "cannot start a process");
	if (child == 0)
		make_network(*file, ends[1]);
	close(ends[1]);
	if (!packet_receive(ends[0], err, sizeof(*err), fds) || fds[0] < 0)
		return -1;
	process_wait(child);
	return network_connect(router, fds[0], ends[0], &child, err);
}
