/* Saying which tools took long under qemu. Init samples the processes that RUN_EMULATED names: a
 * parent that waited for each would change what their own parents see. So it misses most of the
 * time of a program that runs for less than a tick. */
#include "sandbox/processes.h"
#include "wrappers/protocol/pairs.h"

enum { MOST_TOOLS = 200, MOST_NAMED = 4, LONG_SECONDS = 3 };

struct tool {
	const char *name, *why;
	long ticks;
};

int emulated_open(struct emulated *emulated, const char *run_folder)
{
	emulated->log = open(path_join(run_folder, RUN_EMULATED),
			     O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return emulated->log;
}

static struct tool *tool_named(struct emulated *emulated, const char *name, const char *why)
{
	LIST_EACH (struct tool, tool, emulated->tools)
		if (equal(tool->name, name) && equal(tool->why, why))
			return tool;
	if (emulated->tools.count == MOST_TOOLS)
		return NULL;

	struct tool *tool = MAKE(struct tool, format("%s", name), .why = format("%s", why));

	list_add(&emulated->tools, tool);
	return tool;
}

/* Its processor time, or -1 once it has ended or become another program. */
static long ticks_of(const struct sampled *process)
{
	char text[512] = "", name[32];
	long user, system;

	snprintf(text, sizeof(text), "/proc/%d/stat", process->pid);
	snprintf(name, sizeof(name), "(%s) ", process->name);

	AUTO_CLOSE int fd = open(text, O_RDONLY | O_CLOEXEC);
	char *at = fd < 0 || read(fd, text, sizeof(text) - 1) <= 0 ? NULL : strstr(text, name);

	if (!at)
		return -1;
	at += strlen(name);
	for (int field = 3; at && field < 14; field++)
		at = strchr(at + 1, ' ');
	if (!at)
		return -1;
	user = strtol(at, &at, 10);
	system = strtol(at, NULL, 10);
	return user + system;
}

static void add_process(struct emulated *emulated, char *line)
{
	struct sampled process = {.pid = (pid_t)strtol(strsep(&line, "\t"), NULL, 10)};
	const char *own = strsep(&line, "\t"), *name = strsep(&line, "\t");
	size_t slot = 0;

	if (!line)
		return;
	snprintf(process.name, sizeof(process.name), "%s", own);
	while (slot < emulated->count && emulated->processes[slot].pid != process.pid)
		slot++;
	if (slot < emulated->count)
		process.ticks = emulated->processes[slot].ticks;
	if (slot == COUNT_OF(emulated->processes) || ticks_of(&process) < 0 ||
	    !(process.tool = tool_named(emulated, name, line)))
		return;
	emulated->processes[slot] = process;
	emulated->count += slot == emulated->count;
}

void emulated_sample(struct emulated *emulated)
{
	static char lines[1 << 16];
	ssize_t size = pread(emulated->log, lines, sizeof(lines) - 1, 0);

	if (size > 0 && ftruncate(emulated->log, 0) == 0) {
		lines[size] = '\0';
		for (char *rest = lines, *line; (line = strsep(&rest, "\n")) && rest;)
			add_process(emulated, line);
	}
	for (size_t i = emulated->count; i--;) {
		struct sampled *process = &emulated->processes[i];
		long ticks = ticks_of(process);

		if (ticks < process->ticks) {
			*process = emulated->processes[--emulated->count];
			continue;
		}
		process->tool->ticks += ticks - process->ticks;
		process->ticks = ticks;
	}
}

static int longest_first(const void *a, const void *b)
{
	long one = (*(struct tool *const *)a)->ticks, other = (*(struct tool *const *)b)->ticks;

	return (one < other) - (one > other);
}

void emulated_report(struct emulated *emulated)
{
	const long second = sysconf(_SC_CLK_TCK);
	struct list said = {0};

	list_sort(&emulated->tools, longest_first);
	LIST_EACH (const struct tool, first, emulated->tools) {
		struct list names = {0};
		long ticks = 0;

		LIST_EACH (const struct tool, tool, emulated->tools) {
			if (!equal(tool->why, first->why))
				continue;
			ticks += tool->ticks;
			if (names.count < MOST_NAMED && tool->ticks * 10 >= first->ticks)
				list_add(&names, tool->name);
		}
		if (ticks >= LONG_SECONDS * second && !text_in(&said, first->why))
			notice("note: %s ran emulated for %ld s or more: %s",
			       text_join(&names, ", "), ticks / second, first->why);
		list_add(&said, first->why);
	}
}
