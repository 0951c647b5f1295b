/* One try at a plan, in one set of modes. Three processes take part:
 *
 *   the runner   stays outside, and speaks for the caller (supervise.c)
 *   init         builds the surroundings, then reaps and traces (init.c)
 *   the command  drops what privileges are left, and execs (command.c)
 *
 * They talk over a socket. When the runner's end closes, for whatever reason, init ends
 * everything; unlike the parent-death signal, that does not depend on a thread. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <termios.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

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

struct sandbox {
	const struct plan *plan;
	struct modes modes;
	struct limit limits[LIMIT_COUNT];
	sigset_t caller_mask;
	uid_t host_uid;
	gid_t host_gid;
	int channel;

	enum feature refused; /* set together with a failure that other modes may avoid */
	/* Known to init. */
	const char *root; /* where the box lies; "" once it is the root */
	const char *run_folder;
};

enum message_kind {
	MESSAGE_FAILED,	  /* value: the feature that was refused */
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

/* Records that `feature` is why the step failed, and has the value -1. */
#define refuse(sandbox, feature) ((sandbox)->refused = (feature), -1)
#define refuse_errno(sandbox, feature, err, ...)                                                   \
	(error_set(err, errno, __VA_ARGS__), refuse(sandbox, feature))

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

/* These fail like system calls. Each makes `guest` if it is missing. */
int mount_new(int root, const char *guest, const char *type, unsigned long flags,
	      const char *options);
int mount_bind(int root, const char *guest, const char *host, bool read_only);
/* `scratch` is a folder of ours on a tmpfs, for changes that are thrown away. */
int mount_overlay(int root, const struct mount *overlay, int scratch);
/* Shows `host` in `root` read-only, without an overlay. Folders on the way to one of `places`
 * are made anew and only their entries bound, so that the places can be made in them. */
int mount_piecewise(int root, const char *host, const struct list *places, struct error *err);

/* Like fork; in the child the sandbox's namespaces exist. */
pid_t namespaces_fork(struct sandbox *sandbox, struct error *err);
/* Maps the ids, and sets the name and the network. */
int namespaces_prepare(struct sandbox *sandbox, struct error *err);
/* Once set-up is done, changes to the plan's ids if it needed others. */
int namespaces_take_ids(struct sandbox *sandbox, struct error *err);
/* Builds the root, and moves into it. */
int root_enter(struct sandbox *sandbox, struct error *err);
/* Writes the files of /etc that describe this run. */
int etc_write(const struct sandbox *sandbox, int root, struct error *err);
/* Mounts an instance of binfmt_misc that belongs to our user namespace. */
int binfmt_mount(struct sandbox *sandbox, int root, const char *folder, struct error *err);
int binfmt_register(struct sandbox *sandbox, const char *folder, struct error *err);

/* In the runner. Says on standard error whether a cgroup or a resource limit holds each. */
int limits_begin(const struct plan *plan, struct limit *limits, struct error *err);
/* In the command's process. */
int limits_apply(const struct limit *limits, struct error *err);
void limits_end(const struct limit *limits);

int privileges_drop(const struct sandbox *sandbox, struct error *err);
int filter_install(const struct sandbox *sandbox, struct error *err);
int landlock_confine(const struct sandbox *sandbox, struct error *err);

_Noreturn void init_main(struct sandbox *sandbox);
/* Kills and reaps every descendant. The caller is a subreaper, or with `own_pids` the first
 * process of a PID namespace. */
void descendants_end(bool own_pids);
/* In a child of init. `terminal` is the slave side, or -1. */
_Noreturn void command_main(const struct sandbox *sandbox, const struct list *argv, int terminal);

/* The runner's part, from MESSAGE_GO on. */
int supervise(const struct sandbox *sandbox, struct outcome *outcome, struct error *err);
/* The signals that the runner passes on, and keeps blocked meanwhile. */
void forwarded_signals(sigset_t *set);

/* In init: makes the pair, with the settings of the terminal on standard input. */
int terminal_open(int *master, int *slave, struct error *err);

struct terminal {
	int master; /* -1 while there is none */
	struct termios saved;
	bool is_raw, input_ended, output_ended;
	char typed[4096]; /* read from the caller, and not yet taken by the box */
	size_t typed_size;
};

void terminal_attach(struct terminal *terminal, int master);
/* Fills two entries for poll, and acts on what it found in them. */
void terminal_watch(const struct terminal *terminal, struct pollfd *two);
void terminal_relay(struct terminal *terminal, const struct pollfd *two);
/* Follows a resize or a resume. True if the command need not get the signal. */
bool terminal_takes_signal(struct terminal *terminal, int signal);
/* Gives the caller's terminal its settings back. */
void terminal_restore(struct terminal *terminal);
/* Shows the last output, and restores. */
void terminal_detach(struct terminal *terminal);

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
