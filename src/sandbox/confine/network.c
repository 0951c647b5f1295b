/* A network of the run's own that reaches what the host does, but for the host's loopback.
 *
 * slirp4netns does the routing. By itself it needs /dev/net/tun, which many machines keep for root.
 * So the box gets one end of a veth pair, and a relay carries the frames of the other to
 * slirp4netns. */
#include <arpa/inet.h>
#include <linux/ethtool.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/route.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "sandbox/confine/confine.h"

#define NEAR_END "eth0"
#define FAR_END "veth0" /* the kernel's choice */
#define REMEDY "give the container --network host, or --network none"

enum { MTU = 9000, MOST_TRIES = 5000 };

static int make_pair(void)
{
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
		struct rtattr name_head;
		char name[8];
		struct rtattr about, kind_head;
		char kind[8];
	} request = {{sizeof(request), RTM_NEWLINK,
		      .nlmsg_flags = NLM_F_REQUEST | NLM_F_CREATE | NLM_F_ACK},
		     .name_head = {12, IFLA_IFNAME},
		     NEAR_END,
		     {16, IFLA_LINKINFO},
		     {12, IFLA_INFO_KIND},
		     "veth"};
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} answer;
	AUTO_CLOSE int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (send(fd, &request, sizeof(request), 0) < 0 || recv(fd, &answer, sizeof(answer), 0) < 0)
		return -1;
	errno = -answer.result.error;
	return errno ? -1 : 0;
}

static struct sockaddr address_of(const char *text)
{
	union {
		struct sockaddr_in internet;
		struct sockaddr any;
	} address = {{.sin_family = AF_INET, .sin_addr = {inet_addr(text)}}};

	return address.any;
}

/* The frames leave the kernel, so they need their checksums. The addresses are slirp4netns's. */
static int configure(int fd)
{
	struct ethtool_value off = {ETHTOOL_STXCSUM, 0};
	const struct {
		unsigned long call;
		struct ifreq request;
	} steps[] = {
		{SIOCSIFMTU, {.ifr_name = FAR_END, .ifr_mtu = MTU}},
		{SIOCSIFFLAGS, {.ifr_name = FAR_END, .ifr_flags = IFF_UP | IFF_NOARP}},
		{SIOCSIFMTU, {.ifr_name = NEAR_END, .ifr_mtu = MTU}},
		{SIOCETHTOOL, {.ifr_name = NEAR_END, .ifr_data = (void *)&off}},
		{SIOCSIFADDR, {.ifr_name = NEAR_END, .ifr_addr = address_of("10.0.2.100")}},
		{SIOCSIFNETMASK, {.ifr_name = NEAR_END, .ifr_addr = address_of("255.255.255.0")}},
		{SIOCSIFFLAGS, {.ifr_name = NEAR_END, .ifr_flags = IFF_UP}},
	};
	struct rtentry route = {.rt_dst = address_of("0.0.0.0"),
				.rt_gateway = address_of("10.0.2.2"),
				.rt_genmask = address_of("0.0.0.0"),
				.rt_flags = RTF_UP | RTF_GATEWAY};

	TABLE_EACH (step, steps) {
		struct ifreq request = step->request;

		if (ioctl(fd, step->call, &request) < 0)
			return -1;
	}
	return ioctl(fd, SIOCADDRT, &route);
}

int network_make_device(struct error *err)
{
	AUTO_CLOSE int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	AUTO_CLOSE int device = make_pair() < 0 || configure(control) < 0
					? -1
					: socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	const struct sockaddr_ll far = {AF_PACKET, htons(ETH_P_ALL),
					.sll_ifindex =
						device < 0 ? 0 : (int)if_nametoindex(FAR_END)};

	if (device < 0 || bind(device, (const void *)&far, sizeof(far)) < 0) {
		error_set(err, errno,
			  "cannot give the container a network of its own, through a veth device");
		return advise(err, REMEDY);
	}
	return fd_take(&device);
}

int network_open(struct sandbox *sandbox, struct error *err)
{
	if (!sandbox->plan->router.count)
		return 0;

	AUTO_CLOSE int device = network_make_device(err);
	struct message answer;

	if (device < 0)
		return -1;
	return message_send(sandbox->channel, MESSAGE_ROUTE, 0, device) == 0 &&
			       message_receive(sandbox->channel, &answer)
		       ? 0
		       : fail(err, "the runner has gone");
}

static _Noreturn void run_router(const struct list *command, const char *folder)
{
	int log = chdir(folder) < 0 ? -1 : open("log", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct list argv = {0};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	list_append(&argv, *command);
	LIST_ADD(&argv, "--disable-host-loopback", format("--mtu=%d", MTU), "--target-type=bess",
		 "socket");
	execv(argv.items[0], list_argv(&argv));
	_exit(dprintf(STDERR_FILENO, "cannot run %s: %m", (char *)argv.items[0]) < 0);
}

/* It tells nobody when it listens. */
static int connect_to_router(pid_t router, const char *folder)
{
	AUTO_CLOSE int place = open(folder, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", fd_path(place));
	for (int tries = 0; tries < MOST_TRIES && waitpid(router, NULL, WNOHANG) == 0; tries++) {
		if (connect(fd, (void *)&address, sizeof(address)) == 0)
			return fd_take(&fd);
		usleep(2000);
	}
	return -1;
}

static _Noreturn void relay(int device, int router)
{
	struct pollfd ends[] = {{device, POLLIN, 0}, {router, POLLIN, 0}};
	static char frame[1 << 16];

	setsockopt(device, SOL_SOCKET, SO_RCVBUF, &(int){1 << 22}, sizeof(int));
	while (poll(ends, 2, -1) >= 0 && !(ends[1].revents & POLLHUP)) {
		for (size_t from = 0; from < 2; from++) {
			struct sockaddr_ll sender = {0};
			ssize_t size =
				!ends[from].revents
					? 0
					: recvfrom(ends[from].fd, frame, sizeof(frame), 0,
						   (void *)&sender, &(socklen_t){sizeof(sender)});

			if (size > 0 && (from || sender.sll_pkttype != PACKET_OUTGOING))
				send(ends[!from].fd, frame, (size_t)size,
				     MSG_NOSIGNAL | MSG_DONTWAIT);
		}
	}
	_exit(0);
}

/* In a child of the runner, which hears on `ready` why the router has not started. */
static _Noreturn void start_relay(const struct list *command, int device, int ready)
{
	const char *folder = folder_make_temporary("crossbox-");
	pid_t router = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && folder ? fork() : -1;

	if (router == 0)
		run_router(command, folder);

	int connection = router < 0 ? -1 : connect_to_router(router, folder);
	const char *log =
		router < 0 ? strerror(errno) : file_read_text(path_join(folder, "log"), 1 << 16);

	if (folder)
		tree_remove(AT_FDCWD, folder, IGNORED);
	if (connection < 0)
		_exit(dprintf(ready, "%s", log && *log ? log : "it has not answered") < 0);
	close(ready);
	relay(device, connection);
}

int network_connect(const struct list *router, int device, int unwanted, pid_t *child,
		    struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0 || (*child = fork()) < 0)
		return fail_errno(err, "cannot start a process");
	if (*child == 0) {
		close(unwanted);
		start_relay(router, device, ends[1]);
	}

	AUTO_CLOSE int ready = ends[0];
	const char *fault = close(ends[1]) < 0 ? NULL : fd_read(ready, 1 << 16, NULL);

	if (!fault || *fault)
		return fail(err, "cannot start slirp4netns: %s\n" REMEDY, fault ? fault : "");
	return 0;
}

int network_route(struct sandbox *sandbox, int device, struct error *err)
{
	if (network_connect(&sandbox->plan->router, device, sandbox->channel, &sandbox->relay,
			    err) < 0)
		return -1;
	return message_send(sandbox->channel, MESSAGE_GO, 0, -1);
}

void network_close(struct sandbox *sandbox)
{
	if (sandbox->relay > 0 && kill(sandbox->relay, SIGKILL) == 0)
		process_wait(sandbox->relay);
	sandbox->relay = 0;
}
