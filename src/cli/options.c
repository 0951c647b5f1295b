/* The options that several verbs share. */
#include "cli/verb.h"

static const struct option_type option_box = {1, option_read_text, box_shipped_names};

const struct option_row box_options[] = {
	{"--box", &option_box, AT(request.choice.name), "NAME|FILE",
	 "default: CROSSBOX_BOX, else the nearest " BOX_FILE_NAME ", else " DEFAULT_BOX},
	{"--root", &option_text, AT(request.choice.root), "DIR",
	 "any unpacked root instead of a box"},
	{0},
};

const struct option_row layer_options[] = {
	{"--layer", &option_pairs, AT(request.choice.layers), "DIR GUEST", "one more layer"},
	{"--offline", &option_flag, AT(request.choice.offline), NULL,
	 "use only what the store holds"},
	{0},
};

const struct option_row run_options[] = {
	{"--bind", &option_pairs, AT(request.binds), "HOST GUEST",
	 "show a file or folder of the host, writable"},
	{"--ro-bind", &option_pairs, AT(request.read_only_binds), "HOST GUEST",
	 "the same, read-only"},
	{"--chdir", &option_text, AT(request.folder), "DIR",
	 "start there, not in the working folder"},
	{"--env", &option_list, AT(request.env), "NAME[=VALUE]",
	 "set a variable, or pass on the caller's"},
	{"--net", &option_flag, AT(request.shares_network), NULL, "share the host's network"},
	{"--hostname", &option_text, AT(request.hostname), "NAME", "default: crossbox"},
	{"--uid", &option_number, AT(request.uid), "N", "the user inside; 0 acts like root"},
	{"--gid", &option_number, AT(request.gid), "N", "the group inside"},
	{"--persist", &option_text, AT(request.persist), "DIR", "keep changes to the root there"},
	{"--exec", &option_choice, AT(request.exec_mode), EXEC_MODE_NAMES,
	 "how foreign programs are caught"},
	{"--isolation", &option_choice, AT(request.isolation), ISOLATION_NAMES,
	 "auto warns if it has to do without namespaces"},
	{"--emulate", &option_flag, AT(request.emulate), NULL, "no twins: everything under qemu"},
	{"--cpu", &option_text, AT(request.cpu), "MODEL",
	 "the emulated processor; default: neoverse-n1"},
	{"--timeout", &option_number, AT(request.limits.seconds), "SECONDS",
	 "end the command then, with status 124"},
	{"--memory", &option_size, AT(request.limits.memory), "SIZE",
	 "limit the command's memory, as in 4G"},
	{"--pids", &option_number, AT(request.limits.pids), "N", "limit its processes and threads"},
	{"--tmpfs-size", &option_size, AT(request.limits.tmpfs), "SIZE",
	 "limit /tmp, /dev/shm and changes to the root, each"},
	{"--stats", &option_flag, AT(request.stats), NULL, "at the end, show how each program ran"},
	{"--json-status-fd", &option_number, AT(request.status_fd), "N",
	 "write the modes, the process id and the end there"},
	{"--debug", &option_text, AT(request.debug), "PROGRAM",
	 "stop that program when it starts, for gdb"},
	{"--strace", &option_text, AT(request.strace), "PROGRAM",
	 "log its system calls to PROGRAM.PID.strace"},
	{0},
};
