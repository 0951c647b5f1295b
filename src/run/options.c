#include "run/options.h"

#include "box/allow.h"
#include "box/keys.h"

#define IN_REQUEST(field) offsetof(struct request, field)
/* What of [run] has a meaning for the tools of an outside build, which see the host as it is. */
#define OUTSIDE_KEYS "env|emulate|cpu|cache|cache-size"

const struct option_row run_options[] = {
	{"--bind", &option_pairs, IN_REQUEST(binds), "HOST GUEST",
	 "show a file or folder of the host, writable"},
	{"--ro-bind", &option_pairs, IN_REQUEST(read_only_binds), "HOST GUEST",
	 "the same, read-only"},
	{"--top", &option_flag, IN_REQUEST(binds_project), NULL,
	 "let it write the whole project, not just the working folder"},
	{"--scratch", &option_list, IN_REQUEST(scratch), "PATH",
	 "a path of the box's own: not the host's, and not to be kept"},
	{"--chdir", &option_text, IN_REQUEST(folder), "DIR",
	 "start there, not in the working folder"},
	{"--env", &option_list, IN_REQUEST(env), "NAME[=VALUE]",
	 "set a variable, or pass on the caller's, as in 'PIP_*'"},
	{"--ignore-env", &option_list, IN_REQUEST(ignored_env), "PATTERN",
	 "say nothing of these variables, if they are not passed"},
	{"--net", &option_flag, IN_REQUEST(shares_network), NULL,
	 "share the host's network, certificates and package index"},
	{"--hostname", &option_text, IN_REQUEST(hostname), "NAME", "default: crossbox"},
	{"--uid", &option_number, IN_REQUEST(uid), "N", "the user inside; 0 acts like root"},
	{"--gid", &option_number, IN_REQUEST(gid), "N", "the group inside"},
	{"--persist", &option_text, IN_REQUEST(persist), "DIR", "keep changes to the root there"},
	{"--writable", &option_flag, IN_REQUEST(needs_writable_root), NULL,
	 "where the kernel has no overlay, work on a copy of the root"},
	CACHE_OPTIONS(IN_REQUEST(cache), IN_REQUEST(cache_size)),
	{"--gpu", &option_flag, IN_REQUEST(has_gpu), NULL,
	 "give the command this machine's NVIDIA GPUs"},
	{"--exec", &option_choice, IN_REQUEST(exec_mode), EXEC_MODE_NAMES,
	 "how foreign programs are caught; default: CROSSBOX_EXEC"},
	{"--isolation", &option_choice, IN_REQUEST(isolation), ISOLATION_NAMES,
	 "default: " ISOLATION_VARIABLE},
	{"--emulate", &option_flag, IN_REQUEST(emulate), NULL, "no twins: everything under qemu"},
	{"--cpu", &option_text, IN_REQUEST(cpu), "MODEL",
	 "the emulated processor; default: neoverse-n1"},
	{"--timeout", &option_number, IN_REQUEST(limits.seconds), "SECONDS",
	 "end the command then, with status 124"},
	{"--memory", &option_size, IN_REQUEST(limits.memory), "SIZE",
	 "limit the command's memory, as in 4G"},
	{"--pids", &option_number, IN_REQUEST(limits.pids), "N", "limit its processes and threads"},
	{"--tmpfs-size", &option_size, IN_REQUEST(limits.tmpfs), "SIZE",
	 "limit /tmp, /dev/shm and changes to the root, each"},
	{"--stats", &option_flag, IN_REQUEST(stats), NULL, "at the end, show how each program ran"},
	{"--json-status-fd", &option_number, IN_REQUEST(status_fd), "N",
	 "write the modes, the process id and the end there"},
	{"--debug", &option_text, IN_REQUEST(debug), "PROGRAM",
	 "stop that program when it starts, for gdb"},
	{"--strace", &option_text, IN_REQUEST(strace), "PROGRAM",
	 "log its system calls to PROGRAM.PID.strace"},
	{0},
};

static const struct option_row *row_of(const char *key)
{
	const struct option_row *const tables[] = {run_options, NULL};

	return option_find(tables, format("--%s", key));
}

static bool is_list(const struct option_row *row)
{
	return row->type == &option_list || row->type == &option_pairs;
}

/* Whether an option that holds one value differs from its default. */
static bool is_given(const struct request *request, const struct option_row *row)
{
	const struct request defaults = REQUEST_DEFAULTS;
	size_t size = sizeof(int64_t);

	if (row->type == &option_flag)
		size = sizeof(bool);
	else if (row->type == &option_choice)
		size = sizeof(int);
	else if (row->type == &option_text)
		size = sizeof(char *);
	return memcmp((const char *)request + row->offset, (const char *)&defaults + row->offset,
		      size) != 0;
}

/* In a list, the command line's values come last, and so win. */
static int read_setting(struct request *request, const struct setting *setting, struct error *err)
{
	const struct option_row *row = row_of(setting->key);
	struct list values = key_run_values(setting);
	void *field = (char *)request + row->offset;

	if (is_list(row)) {
		list_append(&values, *(struct list *)field);
		*(struct list *)field = values;
	} else if (row->type == &option_flag) {
		*(bool *)field = values.count > 0;
	} else if (row->type->read(row, list_argv(&values)[0], field, err) < 0) {
		return fail(err, "%s: %s", setting_where(setting), err->text);
	}
	return 0;
}

int request_add_variables(struct request *request, struct error *err)
{
	static const char *const defaults[][2] = {{"CROSSBOX_EXEC", "exec"},
						  {ISOLATION_VARIABLE, "isolation"}};

	TABLE_EACH (each, defaults) {
		const struct option_row *row = row_of((*each)[1]);
		char *mode = getenv((*each)[0]);

		if (mode && *mode && !is_given(request, row) &&
		    (!request->outside || each == defaults) &&
		    row->type->read(row, mode, (char *)request + row->offset, err) < 0)
			return fail(err, "%s: %s", (*each)[0], err->text);
	}
	return 0;
}

int request_add_defaults(struct request *request, const struct box *box, struct error *err)
{
	const struct setting *reaching = NULL;

	LIST_EACH (const struct setting, setting, box->run) {
		const struct option_row *row = row_of(setting->key);

		if (request->outside && !text_matches(setting->key, OUTSIDE_KEYS))
			continue;

		/* A line that is outranked is still checked. */
		struct request unused = REQUEST_DEFAULTS;
		bool counts = is_list(row) || !is_given(request, row);

		if (read_setting(counts ? request : &unused, setting, err) < 0)
			return -1;
		if (counts && !reaching && !request->outside && allow_is_needed(setting))
			reaching = setting;
	}
	return reaching ? allow_check(box, reaching, err) : 0;
}

int request_check_defaults(const struct box *box, struct error *err)
{
	struct request request = REQUEST_DEFAULTS;

	LIST_EACH (const struct setting, setting, box->run)
		if (read_setting(&request, setting, err) < 0)
			return -1;
	return 0;
}
