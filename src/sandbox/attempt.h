/* One try at a plan, in one set of modes. Three processes take part:
 *
 *   the runner   stays outside, and speaks for the caller (supervise.c)
 *   init         builds the surroundings, then reaps and traces (init.c)
 *   the command  drops what privileges are left, and execs (command.c)
 *
 * They talk over a socket. When the runner's end closes, for whatever reason, init ends
 * everything; unlike the parent-death signal, that does not depend on a thread. */
#pragma once

#include <signal.h>

#include "sandbox/restraint.h"
#include "sandbox/sandbox.h"

struct attempt {
	const struct plan *plan;
	struct modes modes;
	const struct restraint *restraint;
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
static inline int refuse(struct attempt *attempt, enum feature feature)
{
	attempt->refused = feature;
	return -1;
}

/* Adds to a refusal's message what on this machine causes it, and the remedy. */
void blocker_explain(enum feature feature, struct error *err);

/* Like fork; in the child the attempt's namespaces exist. */
pid_t namespaces_fork(struct attempt *attempt, struct error *err);
/* Maps the ids, and sets the name and the network. */
int namespaces_prepare(struct attempt *attempt, struct error *err);
/* Once set-up is done, changes to the plan's ids if it needed others. */
int namespaces_take_ids(struct attempt *attempt, struct error *err);
/* Builds the root, and moves into it. */
int root_enter(struct attempt *attempt, struct error *err);
/* Writes the files of /etc that describe this run. */
int etc_describe(const struct attempt *attempt, int root, struct error *err);
/* Mounts an instance of binfmt_misc that belongs to our user namespace. */
int binfmt_mount(struct attempt *attempt, int root, const char *folder, struct error *err);
int binfmt_register(struct attempt *attempt, const char *folder, struct error *err);

int privileges_drop(const struct attempt *attempt, struct error *err);
int filter_install(const struct attempt *attempt, struct error *err);
int landlock_confine(const struct attempt *attempt, struct error *err);

_Noreturn void init_main(struct attempt *attempt);
/* In a child of init. `terminal` is the slave side, or -1. */
_Noreturn void command_main(const struct attempt *attempt, const struct list *argv, int terminal);

/* The runner's part, from MESSAGE_GO on. */
int supervise(const struct attempt *attempt, struct outcome *outcome, struct error *err);
/* The signals that the runner passes on, and keeps blocked meanwhile. */
void forwarded_signals(sigset_t *set);
