/* One try at a plan, in one set of modes. Three processes take part:
 *
 *   the runner   stays outside, and speaks for the caller (supervise.c)
 *   init         builds the surroundings, then reaps and traces (init.c)
 *   the command  drops what privileges are left, and execs (command.c)
 *
 * They talk over a socket. When the runner's end closes, for whatever reason, init ends
 * everything; unlike the parent-death signal, that does not depend on a thread. */
#pragma once

#include <linux/capability.h>
#include <poll.h>

#include "base/packet.h"
#include "environment/environment.h"
#include "wrappers/interpose/paths.h"

#define BOX_DEVICES "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"
#define BOX_DEVICE_LINKS                                                                           \
	{"fd", "/proc/self/fd"}, {"stdin", "/proc/self/fd/0"}, {"stdout", "/proc/self/fd/1"},      \
	{                                                                                          \
		"stderr", "/proc/self/fd/2"                                                        \
	}

/* What a machine may refuse. */
enum feature {
	FEATURE_NONE,
	FEATURE_NAMESPACES,
	FEATURE_PROC,
	FEATURE_NETWORK,
	FEATURE_OVERLAY,
	FEATURE_BINFMT,
	FEATURE_PTRACE,
};

enum { LIMIT_MEMORY, LIMIT_PIDS, LIMIT_COUNT };

struct limit {
	uint64_t value;	    /* 0 for none */
	const char *cgroup; /* NULL if it is a resource limit */
	int members;	    /* the cgroup's list of processes, open */
};

/* Sets of capabilities. CAP_MKNOD is in neither: a disk's device file would lead anywhere. */
#define OVER_FILES                                                                                 \
	(1ULL << CAP_CHOWN | 1ULL << CAP_DAC_OVERRIDE | 1ULL << CAP_DAC_READ_SEARCH |              \
	 1ULL << CAP_FOWNER | 1ULL << CAP_FSETID | 1ULL << CAP_SETFCAP)
#define MAY_SET_IDS (1ULL << CAP_SETUID | 1ULL << CAP_SETGID)

/* All zero unless the caller is root, and stays root in the box. */
struct superuser {
	bool is_caller;
	bool knows_others; /* its user namespace has more than one id */
	bool maps_others;  /* and it may map them into the box's */
	uint64_t capabilities;
	const char *uid_map, *gid_map;
};

struct disk {
	const char *folder; /* NULL while the run has none */
	const char *copy;   /* of the root, in place of an overlay */
	bool is_missed;	    /* the overlay needs one, and has to do without */
	pid_t cleaner;
	int in_use;
};

/* A folder around the project, in which a command may seek or leave a file by mistake. */
struct watched {
	const char *folder;
	int host;
	bool is_writable;
	struct list before;
};

struct boundary {
	const char
		*fence; /* the highest folder that is only there to lead to the project; or NULL */
	struct list watched; /* of struct watched */
	struct list named;
	struct timespec began;
};

/* How a plan is carried out on this machine. */
struct modes {
	enum exec_mode exec;
	bool namespaces, own_proc, overlay;
	bool own_network; /* it has a network namespace */
};

struct sandbox {
	const struct plan *plan;
	struct modes modes;
	struct limit limits[LIMIT_COUNT];
	sigset_t caller_mask;
	uid_t host_uid;
	gid_t host_gid;
	struct superuser superuser;
	struct disk disk;
	struct environment environment;
	int jobserver; /* make's FIFO, or -1 */
	bool starts_in_background;
	int input_master, input_slave; /* the command's input in the background; else -1 */
	pid_t init, relay;
	int channel;

	enum feature refused; /* set together with a failure that other modes may avoid */
	/* Known to init. */
	const char *root;	/* where programs find the box; "" but for an outside build */
	const char *own_folder; /* without namespaces: for all that the run needs on the host */
	const char *run_folder; /* as init finds it */
	struct path_map *map;	/* for the interposer, or NULL */
	const char *map_file;
	int broker, broker_client; /* -1 unless is_mapped */
	struct boundary boundary;
};

/* A map of paths stands in for mounts: see wrappers/interpose. */
static inline bool is_mapped(const struct sandbox *sandbox)
{
	return !sandbox->modes.namespaces && !sandbox->plan->is_unconfined;
}

/* The tools of an outside build see the host, and the box where it lies in the store. */
static inline bool is_outside(const struct plan *plan)
{
	return plan->is_unconfined && !plan->in_image;
}

static inline bool is_interposed(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;

	return is_mapped(sandbox) || (sandbox->modes.exec == EXEC_WRAP && !is_outside(plan) &&
				      (plan->view || plan->in_image));
}

/* A tracer would stop at each of the interposer's signals, and would have nothing to do. */
static inline bool is_traced(const struct sandbox *sandbox)
{
	return sandbox->modes.exec == EXEC_TRACE && !is_interposed(sandbox);
}

enum message_kind {
	MESSAGE_FAILED,	  /* value: the feature that was refused */
	MESSAGE_MAP,	  /* with init's folder in /proc; the answer's value: the ids are mapped */
	MESSAGE_ROUTE,	  /* with a packet socket on the box's network; answered with MESSAGE_GO */
	MESSAGE_READY,	  /* the modes hold; init waits for MESSAGE_GO */
	MESSAGE_GO,	  /* from the runner */
	MESSAGE_STARTED,  /* from the command's process, so that its id comes along */
	MESSAGE_TERMINAL, /* with the master side */
	MESSAGE_PAIRING,  /* with the socket on which a request for twins waits */
	MESSAGE_STOPPED,
	MESSAGE_ENDED,	/* value: the wait status; with RUN_STATS or the root, if asked for */
	MESSAGE_SIGNAL, /* from the runner; value: the signal, negative if for the whole group */
};

struct message {
	enum message_kind kind;
	int value;
	int fds[PACKET_MOST_FDS]; /* the first is -1 for none */
	pid_t pid;		  /* the sender, as the receiver numbers it */
	struct error err;
};

static inline int message_send(int channel, enum message_kind kind, int value, int fd)
{
	const struct message message = {.kind = kind, .value = value};

	return packet_send(channel, &message, offsetof(struct message, err), &fd, fd >= 0);
}

static inline void message_fail(int channel, enum feature refused, const struct error *err)
{
	const struct message message = {MESSAGE_FAILED, (int)refused, .err = *err};

	packet_send(channel, &message, sizeof(message), NULL, 0);
}

/* False once the other side has gone. */
static inline bool message_receive(int channel, struct message *message)
{
	return packet_take(channel, message, sizeof(*message), message->fds, &message->pid) > 0;
}

bool is_refusal(int code);
void refusal_record(struct sandbox *sandbox, enum feature feature, const struct error *err);
/* Records that `feature` was refused, unless the failure in `err` may pass. Has the value -1. */
#define refuse(sandbox, feature, err) (refusal_record(sandbox, feature, err), -1)
#define refuse_errno(sandbox, feature, err, ...)                                                   \
	(error_set(err, errno, __VA_ARGS__), refuse(sandbox, feature, err))
/* The failure for a process that ended with `status` while it tried `feature`. Returns -1. */
int refusal_of_death(struct sandbox *sandbox, enum feature feature, int status, struct error *err);
/* Adds the remedy if the failure is for want of processes, descriptors or memory. */
void shortage_explain(struct error *err);
