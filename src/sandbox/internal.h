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
#include <signal.h>
#include <termios.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/sandbox.h"
#include "sandbox/terminal.h"
#include "wrappers/interpose/paths.h"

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
	const char *folder;	   /* NULL while the run has none */
	const char *copy, *source; /* the root in place of an overlay, and what it is a copy of */
	bool is_missed;		   /* the overlay needs one, and has to do without */
	pid_t cleaner;
	int in_use;
};

struct boundary {
	const char
		*fence; /* the highest folder that is only there to lead to the project; or NULL */
	struct list watched; /* of boundary.c's own */
	struct list named;
	struct timespec began;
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
	struct list certificates; /* each in PEM form */
	int jobserver;		  /* make's FIFO, or -1 */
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
	const char *bundle; /* the file of certificates, as the command finds it; or NULL */
	struct list env;    /* on top of the plan's */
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

/* A file of the run folder, as the command finds it. */
static inline const char *in_run_folder(const struct sandbox *sandbox, const char *name)
{
	return path_join(is_mapped(sandbox) ? TOOLS_RUN : sandbox->run_folder, name);
}

enum message_kind {
	MESSAGE_FAILED,	  /* value: the feature that was refused */
	MESSAGE_MAP,	  /* with init's folder in /proc; the answer's value: the ids are mapped */
	MESSAGE_ROUTE,	  /* with a packet socket on the box's network; answered with MESSAGE_GO */
	MESSAGE_READY,	  /* the modes hold; init waits for MESSAGE_GO */
	MESSAGE_GO,	  /* from the runner */
	MESSAGE_STARTED,  /* from the command's process, so that its id comes along */
	MESSAGE_TERMINAL, /* with the master side */
	MESSAGE_STOPPED,
	MESSAGE_ENDED,	/* value: the wait status; with RUN_STATS if there is one */
	MESSAGE_SIGNAL, /* from the runner; value: the signal, negative if for the whole group */
};

struct message {
	enum message_kind kind;
	int value;
	int fd;	   /* -1 for none */
	pid_t pid; /* the sender, as the receiver numbers it */
	struct error err;
};

/* `err` may be NULL. */
int message_send(int channel, enum message_kind kind, int value, int fd, const struct error *err);
/* False once the other side has gone. */
bool message_receive(int channel, struct message *message);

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

/* What on this machine most likely refuses a feature. */
struct blocker {
	const char *cause, *remedy; /* `remedy` is NULL if the cause is not known */
	const char *workaround;	    /* how to do without the feature */
};

struct blocker blocker_find(enum feature feature);
/* Tries the feature alone, in a child. *refused may name another one that it rests on. */
int feature_probe(enum feature feature, enum feature *refused, struct error *err);
/* The kernel's Landlock ABI, or 0. */
int landlock_version(void);

#define BOX_DEVICES "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"
#define BOX_DEVICE_LINKS                                                                           \
	{"fd", "/proc/self/fd"}, {"stdin", "/proc/self/fd/0"}, {"stdout", "/proc/self/fd/1"},      \
	{                                                                                          \
		"stderr", "/proc/self/fd/2"                                                        \
	}

/* These fail like system calls. Each makes `guest` if it is missing. */
int mount_new(int root, const char *guest, const char *type, unsigned long flags,
	      const char *options);
int mount_bind(int root, const char *guest, const char *host, bool read_only);
/* That mount alone, and none below it. */
int mount_seal(int root, const char *guest);
/* Quicker than mount_bind, for a new tmpfs of our own, where no link can lie. */
int mount_device(int folder, const char *host, bool read_only);
/* `scratch` is a folder of ours on a tmpfs, for changes that are thrown away. */
int mount_overlay(int root, const struct mount *overlay, int scratch);
/* Shows `host` in `root` read-only, without an overlay. Folders on the way to one of `places`
 * are made anew and only their entries bound, so that the places can be made in them. */
int mount_piecewise(int root, const char *host, const struct list *places, struct error *err);

/* Like fork; in the child the sandbox's namespaces exist. */
pid_t namespaces_fork(struct sandbox *sandbox, struct error *err);
/* In the runner: answers MESSAGE_MAP. */
int namespaces_map_others(struct sandbox *sandbox, int process, struct error *err);
/* Maps the ids, and sets the name and the network. */
int namespaces_prepare(struct sandbox *sandbox, struct error *err);
/* Once set-up is done, changes to the plan's ids if it needed others. */
int namespaces_take_ids(struct sandbox *sandbox, struct error *err);
/* The box's merged layers, as the host sees them. */
const char *root_source(const struct sandbox *sandbox);
/* Builds the root, and moves into it. */
int root_enter(struct sandbox *sandbox, struct error *err);
/* Writes the files of /etc that describe this run, into `changes`: the root, or a tree for them. */
int etc_write(const struct sandbox *sandbox, int root, int changes, struct error *err);
/* Of struct mount: the host's GPUs and its driver. */
struct list gpu_mounts(const struct plan *plan);
/* The host's folder for the box's /sys, which is made in `spare` if the view has none. */
const char *processors_folder(const struct plan *plan, const char *spare, struct error *err);
/* Fails for a bind that would leave the box without its own system. */
int mount_check(const struct plan *plan, const struct mount *mount, struct error *err);

/* In place of root_enter, without namespaces. */
int map_make(struct sandbox *sandbox, struct error *err);
/* Leaves the map for the interposer, or one that changes no path. */
int map_write(struct sandbox *sandbox, struct error *err);
/* A path of the box as init reaches it, or NULL if a folder on its way is missing. */
const char *map_reach(const struct sandbox *sandbox, const char *guest);

/* Like path_search, among the box's files. */
const char *map_search(const struct sandbox *sandbox, const char *name, const char *path);

/* Serves one request of wrappers/interpose/broker.h. */
void broker_serve(const struct sandbox *sandbox);

/* In init: gives its network a device, and has the runner connect that to the plan's router. */
int network_open(struct sandbox *sandbox, struct error *err);
/* In the runner: answers MESSAGE_ROUTE. What it starts ends with the runner, or by network_close.
 */
int network_route(struct sandbox *sandbox, int device, struct error *err);
void network_close(struct sandbox *sandbox);
#define ROUTER_RESOLVER "10.0.2.3"
/* Mounts an instance of binfmt_misc that belongs to our user namespace. */
int binfmt_mount(struct sandbox *sandbox, int root, const char *folder, struct error *err);
int binfmt_register(struct sandbox *sandbox, const char *folder, struct error *err);

/* In the runner, before each try. It may give up the overlay for a copy. */
int disk_prepare(struct sandbox *sandbox, struct error *err);
void disk_release(struct disk *disk);

#define CERTIFICATES_PLACE "/etc/ssl/certs/ca-certificates.crt"
/* In the runner. None without --net. */
struct list certificates_gather(const struct plan *plan);
/* Writes them to CERTIFICATES_PLACE in `changes`, together with the root's own. */
int certificates_place(struct sandbox *sandbox, int root, int changes, struct error *err);
/* In init, in this order: each writes to the run folder, and adds to the sandbox's `env`. */
int certificates_provide(struct sandbox *sandbox, struct error *err);
int git_provide(struct sandbox *sandbox, struct error *err);
int pip_provide(struct sandbox *sandbox, struct error *err);
int gpu_provide(struct sandbox *sandbox, struct error *err);

/* In the runner: the FIFO that the plan's MAKEFLAGS names, or -1. */
int jobserver_open(const struct plan *plan);
/* In the command's process. */
void jobserver_share(const struct sandbox *sandbox, struct list *env);

/* In init: before it leaves the host's files, and once the box is ready. */
void boundary_find(struct sandbox *sandbox);
int boundary_check_start(struct sandbox *sandbox, struct error *err);
/* After the command. Says what it has missed or has written in vain, and returns whether it has. */
bool boundary_report(const struct sandbox *sandbox, bool has_failed);
/* The folders in which the interposer is to note what is sought in vain. */
struct list boundary_watched(const struct sandbox *sandbox);
#define RUN_MISSES "misses"

struct superuser superuser_find(const struct plan *plan);
/* It has rights over other users' files, and cannot take them into a user namespace. */
bool superuser_loses_rights(const struct superuser *root);
/* That, and a folder that the plan is to write is another user's. */
bool superuser_is_shut_out(const struct sandbox *sandbox);

/* In the runner. Says on standard error whether a cgroup or a resource limit holds each. */
int limits_begin(const struct plan *plan, struct limit *limits, struct error *err);
/* In the command's process. */
int limits_apply(const struct limit *limits, struct error *err);
void limits_end(const struct limit *limits);

/* Sets of capabilities: ours, and those that a confined command gets. */
uint64_t privileges_held(void);
uint64_t privileges_kept(const struct sandbox *sandbox);
int privileges_drop(const struct sandbox *sandbox, struct error *err);
/* The broker keeps to both as well. */
bool filter_pretends_owners(const struct sandbox *sandbox);
bool filter_allows_setuid_files(const struct sandbox *sandbox);
int filter_install(const struct sandbox *sandbox, struct error *err);
int landlock_confine(const struct sandbox *sandbox, struct error *err);

_Noreturn void init_main(struct sandbox *sandbox);
/* In a child of init. `terminal` is the slave side, or -1. */
_Noreturn void command_main(const struct sandbox *sandbox, const struct list *argv, int terminal);

/* In init, before the command: starts the server of --cache, and waits until it is ready. */
int steps_start(const struct sandbox *sandbox, struct error *err);
/* In a child of init, from limits to filter. */
int command_confine(const struct sandbox *sandbox, struct error *err);
/* Returns only on failure, like execve. */
void command_dispatch(const struct sandbox *sandbox, const struct list *argv,
		      const struct list *env);

/* The runner's part, from MESSAGE_GO on. */
int supervise(const struct sandbox *sandbox, struct outcome *outcome, struct error *err);
/* The signals that the runner passes on, and keeps blocked meanwhile. */
void forwarded_signals(sigset_t *set);

/* Whether a process of that session waits in a read of the terminal. */
bool session_reads(pid_t session, int terminal);

struct tracer {
	const char *root; /* where the box lies; "" at our root */
	const char *run_folder, *dispatcher;
	struct list pending; /* execs between their call and their end */
};

/* Takes on a child that waits for us, and with it all that it will start. */
int tracer_attach(pid_t child, struct error *err);
/* Deals with a stop that waitpid reported. Returns true if it is a stop for job control. */
bool tracer_resume(struct tracer *tracer, pid_t pid, int wait_status);
void tracer_forget(struct tracer *tracer, pid_t pid);

enum route {
	ROUTE_KERNEL,	 /* leave it alone, also when it is going to fail */
	ROUTE_RELOCATED, /* the kernel can run it, but the box's file is meant */
	ROUTE_DISPATCHER,
};

/* `path` holds PATH_MAX bytes. It is what process `pid` passed to execveat with `dir` and
 * `flags`, and becomes the path to run. */
enum route route_exec(const char *root, pid_t pid, int dir, int flags, char *path);
