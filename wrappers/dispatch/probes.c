/* Probing a program and its twin: see wrappers/protocol/probes.h. */
#include "wrappers/dispatch/dispatch.h"

#define FOLDER "probe"
#define LINE_ENDS "\n\1"

/* Of a program that no family knows, only what it says of itself can be compared. Most that compute
 * for their own machine name it in one of these answers. */
static const struct probe basic_probes[] = {
	{.name = "--version", "--version\n--version --verbose"},
	{.name = "-v", "-v"},
	{.name = "-V", "-V"},
	{.name = "version", "version"},
	{.name = "--help", "--help"},
	{0},
};
static const struct probe version_probes[] = {{.name = "--version", "--version"}, {0}};

static int start_with_variables(struct job *job, struct error *err)
{
	LIST_EACH (char, variable, job->probe_variables)
		putenv(variable);
	if (job->rule->prepare)
		job->rule->prepare(job);
	return job_follow_rule(job, err);
}

static struct job job_for(const struct job *pair, const char *line)
{
	struct job job = *pair;
	struct list words = text_split(line, " "), arguments = {0};

	LIST_EACH (const char, word, words)
		list_add(!arguments.count && text_matches(word, "[A-Z]*=*") ? &job.probe_variables
									    : &arguments,
			 word);
	job.argv = job_box_command(&job, &arguments);
	if (job.rule->syntax)
		job.words = words_read(job.rule->syntax, &job.argv);
	return job;
}

static bool enter_folder(const struct probe *probe)
{
	return mkdir(FOLDER, 0700) == 0 && chdir(FOLDER) == 0 &&
	       (!probe->file || file_write(AT_FDCWD, probe->file, probe->text, 0644) == 0);
}

static void leave_folder(void)
{
	if (chdir("..") == 0)
		tree_remove(AT_FDCWD, FOLDER, IGNORED);
}

static int describe_file(const struct tree_entry *entry, void *outcome, struct error *err)
{
	AUTO_CLOSE int fd = S_ISREG(entry->status.st_mode)
				    ? openat(entry->dir, entry->name, O_RDONLY | O_CLOEXEC)
				    : -1;

	(void)err;
	list_add(outcome, format("%s %llx", entry->path, (unsigned long long)hash_of_file(fd)));
	return 0;
}

/* All that the probe's runs print and write. NULL if the twin passes one on to qemu. */
static const char *outcome_of(const struct job *pair, const struct probe *probe, enum how how)
{
	struct list lines = text_split(probe->arguments, "\n"), outcome = {0};
	bool is_passed_on = false;

	if (!enter_folder(probe))
		return how_name(how);
	LIST_EACH (const char, line, lines) {
		struct job job = job_for(pair, line);

		job.is_probed = how == HOW_TWIN;

		struct reply reply = job_capture(job, how, start_with_variables);

		is_passed_on |= job.is_probed && reply.status == STATUS_PASSED_ON;
		LIST_ADD(&outcome, reply.errors ? reply.errors : "",
			 reply.output ? reply.output : "", format("status %d", reply.status));
	}
	tree_walk(AT_FDCWD, ".", describe_file, &outcome, IGNORED);
	leave_folder();
	return is_passed_on ? NULL : text_join(&outcome, "\1");
}

/* The line of each outcome in which they first differ. */
static const char *describe_difference(const char *twin, const char *foreign)
{
	size_t line = 0;

	for (size_t i = 0; twin[i] && twin[i] == foreign[i]; i++)
		if (strchr(LINE_ENDS, twin[i]))
			line = i + 1;
	return format(", with '%.80s' for '%.80s'", text_before(twin + line, LINE_ENDS),
		      text_before(foreign + line, LINE_ENDS));
}

/* NULL if the twin passes, and else what can be added to the probe's name. */
static const char *compare(const struct job *pair, const struct probe *probe)
{
	const char *twin = outcome_of(pair, probe, HOW_TWIN);

	if (!twin)
		return probe->grants ? "" : NULL;

	const char *foreign = outcome_of(pair, probe, HOW_QEMU);

	/* An unknown program's answer may hold the time, or a random name. */
	if (equal(twin, foreign) ||
	    (!pair->rule->names && !equal(foreign, outcome_of(pair, probe, HOW_QEMU))))
		return NULL;
	return describe_difference(twin, foreign);
}

static const char *learn(const struct job *pair, const struct probe *probe)
{
	struct job job = job_for(pair, probe->arguments);

	if (!enter_folder(probe))
		return NULL;
	job.how = HOW_TWIN;

	const char *fact = probe->learn(&job);

	leave_folder();
	return fact;
}

static bool imports_dlopen(const char *path)
{
	struct elf_file file;
	const Elf64_Sym *symbol =
		elf_file_open(&file, path) ? elf_file_symbol(&file, "dlopen") : NULL;
	bool is_imported = symbol && symbol->st_shndx == SHN_UNDEF;

	elf_file_close(&file);
	return is_imported;
}

/* An interpreter may lie in a library of its own name, as tclsh does in libtcl. */
static bool loads_modules(const struct job *pair)
{
	const char *folder = pair->entry->twin_libraries;
	struct list libraries = folder ? tree_names(AT_FDCWD, folder) : (struct list){0};

	LIST_EACH (const char, library, libraries) {
		const char *name = after_prefix(library, "lib");
		size_t length = name ? strcspn(name, "0123456789.-_") : 0;

		if (length > 2 && !strncmp(name, pair->name, length) &&
		    imports_dlopen(path_join(folder, library)))
			return true;
	}
	return imports_dlopen(pair->entry->twin);
}

static const char *verdict_on(struct job *pair)
{
	const struct rule *rule = pair->rule;
	const struct probe *probe = rule->probes  ? rule->probes
				    : rule->names ? version_probes
						  : basic_probes;

	if (!rule->names && loads_modules(pair))
		return format("%cloads modules, and cannot load the target's", PROBES_FAILED);
	/* In a box without qemu there is nothing that the twin could differ from. */
	for (; probe->name && (pair->table->emulators || rule->names); probe++) {
		if ((pair->traits & probe->unless) ||
		    (probe->looks_in_root && pair->table->sysroot))
			continue;
		pair->traits |= probe->grants;
		if (probe->learn && (pair->fact = learn(pair, probe)))
			continue;

		const char *difference = probe->learn ? "" : compare(pair, probe);

		if (!difference)
			continue;
		if (!probe->grants)
			return format("%cfails the probe of %s%s", PROBES_FAILED, probe->name,
				      difference);
		pair->traits &= ~probe->grants;
	}
	return format("%c%u %s", PROBES_PASSED, pair->traits, pair->fact ? pair->fact : "");
}

int probes_run(struct job *box, struct error *err)
{
	for (char **orders = list_argv(&box->argv); orders[0] && orders[1]; orders += 2) {
		struct job pair = *box;

		if (job_find_pair(&pair, orders[0], err) < 0)
			return -1;
		if (file_write(AT_FDCWD, orders[1], verdict_on(&pair), 0644) < 0)
			return fail_errno(err, "cannot write %s", orders[1]);
	}
	return 0;
}
