/* A container of `crossbox engine` is a run whose command is this agent. It starts programs on
 * request, so they share one root and one set of namespaces, and are traced and confined alike.
 * It outlasts the container's main process, and with that the container's files do.
 *
 * A client connects and sends one request. While it waits for the reply it may send signals. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>

/* dispatch --serve LISTENER LIFELINE: the agent ends when the FIFO LIFELINE loses its writer. */
#define AGENT_OPTION "--serve"

enum agent_verb {
	/* These two carry the standard streams, and a file with the folder, the variables, an empty
	 * string and the arguments, each ended by a NUL. They are answered when the program has
	 * started, with its terminal's master if it has one, and again when it has ended. */
	AGENT_START,
	AGENT_EXEC,
	AGENT_STATE,
	AGENT_WAIT,   /* answered once the main process is not running */
	AGENT_SIGNAL, /* for the client's own program, or else the main process */
	AGENT_ROOT,   /* answered with a descriptor of the root */
};

#define AGENT_SAME_ID UINT32_MAX

struct agent_request {
	enum agent_verb verb;
	int signal;
	bool has_terminal;
	struct winsize size;
	uint32_t uid, gid;
	uint32_t seconds; /* that a main process may run; 0 for no limit */
};

enum agent_state { AGENT_CREATED, AGENT_RUNNING, AGENT_EXITED };

struct agent_reply {
	enum agent_state state; /* of the main process */
	int status;		/* of the client's own program, or else of the main process */
	int refusal;		/* an errno: EBUSY and ESRCH if the state forbids the request */
	bool has_timed_out;
};
