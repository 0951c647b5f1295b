#include "cli/run_options.h"

#include "run/request.h"

#define AT(field) offsetof(struct request, field)

const struct option_row run_options[] = {
	{"--bind", "HOST GUEST", OPTION_LIST, AT(binds),
	 "show a file or folder of the host, writable"},
	{"--ro-bind", "HOST GUEST", OPTION_LIST, AT(read_only_binds), "the same, read-only"},
	{"--chdir", "DIR", OPTION_TEXT, AT(folder), "start there, not in the working folder"},
	{"--env", "NAME[=VALUE]", OPTION_LIST, AT(env), "set a variable, or pass on the caller's"},
	{"--net", NULL, OPTION_FLAG, AT(shares_network), "share the host's network"},
	{"--hostname", "NAME", OPTION_TEXT, AT(hostname), "default: crossbox"},
	{"--uid", "N", OPTION_NUMBER, AT(uid), "the user inside; 0 acts like root"},
	{"--gid", "N", OPTION_NUMBER, AT(gid), "the group inside"},
	{"--persist", "DIR", OPTION_TEXT, AT(persist), "keep changes to the root there"},
	{"--exec", EXEC_MODE_NAMES, OPTION_CHOICE, AT(exec_mode),
	 "how foreign programs are caught"},
	{"--isolation", ISOLATION_NAMES, OPTION_CHOICE, AT(isolation),
	 "auto warns if it has to do without namespaces"},
	{"--emulate", NULL, OPTION_FLAG, AT(emulate), "no twins: everything under qemu"},
	{"--cpu", "MODEL", OPTION_TEXT, AT(cpu), "the emulated processor; default: neoverse-n1"},
	{"--timeout", "SECONDS", OPTION_NUMBER, AT(limits.seconds),
	 "end the command then, with status 124"},
	{"--memory", "SIZE", OPTION_SIZE, AT(limits.memory),
	 "limit the command's memory, as in 4G"},
	{"--pids", "N", OPTION_NUMBER, AT(limits.pids), "limit its processes and threads"},
	{"--tmpfs-size", "SIZE", OPTION_SIZE, AT(limits.tmpfs),
	 "limit /tmp, /dev/shm and changes to the root, each"},
	{"--stats", NULL, OPTION_FLAG, AT(stats), "at the end, show how each program ran"},
	{"--json-status-fd", "N", OPTION_NUMBER, AT(status_fd),
	 "write the modes, the process id and the end there"},
	{"--debug", "PROGRAM", OPTION_TEXT, AT(debug), "stop that program when it starts, for gdb"},
	{"--strace", "PROGRAM", OPTION_TEXT, AT(strace),
	 "log its system calls to PROGRAM.PID.strace"},
	{0},
};
