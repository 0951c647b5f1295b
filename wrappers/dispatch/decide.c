/* How a file runs: as it is, as its twin, under qemu or under Wine. */
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/protocol/guest.h"

#define NO_TWIN "it has no twin"
#define SYSTEM_PROGRAMS "/usr/bin/*|/usr/sbin/*|/usr/lib*|/bin/*|/sbin/*|/opt/*"

/* As in a shell, a missing file has a status of its own. Returns -1. */
static int set_status(struct error *err)
{
	err->status = err->code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return -1;
}

/* The sibling that holds the code, if `path` is a wrapper of wrap mode. */
static const char *unwrap(const char *path)
{
	const char *real = path_absolute(path);
	const char *file = path_join(path_folder(real), format(WRAPPED_NAME, path_base(real)));

	return path_exists(file) ? file : NULL;
}

static int open_program(struct job *job, struct error *err)
{
	AUTO_CLOSE int fd = open(job->file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0 && program_read(fd, &job->program) == 0)
		return fd_take(&fd);
	error_set(err, errno, "cannot run %s", job->path);
	return set_status(err);
}

static int enter_interpreter(struct job *job, const char *interpreter, const char *argument,
			     struct error *err)
{
	char relocated[PATH_MAX];
	bool is_relocated = relocate_program(job->root, interpreter, relocated);
	struct list argv = LIST_OF(format("%s", is_relocated ? relocated : interpreter));
	const char *script = job->path;

	if (*argument)
		list_add(&argv, format("%s", argument));
	list_add(&argv, script);
	if (job->argv.count)
		list_add_all(&argv, (const char *const *)job->argv.items + 1);
	job->argv = argv;
	job->path = job->file = argv.items[0];
	if (access(job->path, X_OK) == 0)
		return 0;
	error_set(err, errno, "cannot run %s: its interpreter %s", script, job->path);
	error_add_line(err,
		       has_suffix(job->path, "\r")
			       ? "the script has Windows line endings; convert them"
			       : "add a layer that holds it, or correct the script's first line");
	return set_status(err);
}

/* Leaves the job at a program that is neither a script nor a wrapper, and returns it open. */
static int follow(struct job *job, struct error *err)
{
	for (int depth = 0; depth <= SHEBANG_DEPTH;) {
		AUTO_CLOSE int fd = open_program(job, err);
		const struct program *program = &job->program;
		const char *wrapped;

		if (fd < 0)
			return -1;
		if (program->kind == PROGRAM_NATIVE && job->file == job->path &&
		    !program->interpreter[0] && (wrapped = unwrap(job->path))) {
			job->file = wrapped;
			continue;
		}
		/* Like execvp and the shells, take text without "#!" for a shell script. */
		bool is_text = program->kind == PROGRAM_OTHER && !depth &&
			       !memchr(program->head, '\0', program->head_size);

		if (program->kind != PROGRAM_SCRIPT && !is_text)
			return fd_take(&fd);
		if (enter_interpreter(job, is_text ? "/bin/sh" : program->interpreter,
				      program->argument, err) < 0)
			return -1;
		depth++;
	}
	error_set(err, ELOOP, "cannot run %s", job->path);
	return -1;
}

static bool has_preloads(const struct job *job)
{
	static const char *const variables[] = {"LD_PRELOAD", "LD_AUDIT"};
	struct stat status;

	TABLE_EACH (variable, variables) {
		const char *value = getenv(*variable);

		if (value && *value)
			return true;
	}
	return stat(format("%s/etc/ld.so.preload", job->sysroot), &status) == 0 && status.st_size;
}

static const char *against_by_box_file(const struct job *job)
{
	const char *patterns = job->entry->emulate_if;

	for (size_t i = 1; patterns && i < job->argv.count; i++)
		if (text_matches(job->argv.items[i], patterns))
			return format("its layer has 'emulate-if' for %s",
				      (char *)job->argv.items[i]);
	return NULL;
}

/* Why the twin may not serve, or NULL. */
static const char *against_twin(const struct job *job)
{
	const struct run_settings *settings = job->settings;

	if (!job->entry->twin)
		return job->entry->note ? job->entry->note : NO_TWIN;
	if (settings->emulate || text_matches(job->name, settings->untwinned))
		return "twins are turned off";
	if (job->is_given_up)
		return "its twin has given up";
	if (job_is_named(job, settings->debug) || job_is_named(job, settings->strace))
		return "it is being debugged";
	if (getenv("LD_TRACE_LOADED_OBJECTS") || getenv("LD_DEBUG"))
		return "its loader is asked to report";
	if (has_preloads(job))
		return "a preloaded library is built for the target";
	if (getenv("GCONV_PATH"))
		return "GCONV_PATH names modules that are built for the target";
	if (job->rule->needs_root && *job->sysroot)
		return NOT_AT_ROOT;
	if (job->words.unreadable)
		return format("its options in %s cannot be read in advance", job->words.unreadable);

	const char *reason = job->rule->against_twin ? job->rule->against_twin(job) : NULL;

	return reason ? reason : against_by_box_file(job);
}

/* A program that the build has made or brought may have a tool's name, and be anything. */
static void take_rule(struct job *job, const char *name, bool is_known)
{
	job->name = name;
	job->rule = family_rule(name);
	if (job->settings->stats && job->rule->describe)
		job->task = job->rule->describe(job);
	if (!is_known && !job->rule->is_harmless)
		job->rule = family_rule("");
	if (job->rule->syntax)
		job->words = words_read(job->rule->syntax, &job->argv);
}

static int decide_foreign(struct job *job, int fd, struct error *err)
{
	const struct program *program = &job->program;

	if (!program->arch)
		return fail(
			err,
			"cannot run %s: it is a program for %s, and crossbox has no emulator for that\n"
			"`crossbox doctor` lists the architectures that it has",
			job->path, arch_describe(program->machine, program->class));
	job->entry = job_find_entry(job, fd, program);

	const char *lack = !job->entry || (job->entry->is_open && !job->entry->note)
				   ? job_seek_twin(job, fd)
				   : NULL;
	const struct entry *entry = job->entry;
	const char *path = entry ? entry->path : path_absolute(job->path);

	take_rule(job, path_base(path), entry || (lack && !equal(lack, NO_OWNER)));
	if (entry) {
		job->traits = entry->traits;
		job->fact = entry->fact;
	}
	job->why = lack ? lack : entry ? against_twin(job) : NO_TWIN;
	job->how = job->why ? HOW_QEMU : HOW_TWIN;
	if (job->how == HOW_TWIN)
		job->why = entry->note;
	job->is_counted = (entry || (lack && !equal(lack, NO_OWNER)) ||
			   text_matches(path, SYSTEM_PROGRAMS)) &&
			  program->machine == EM_AARCH64 && !job->settings->emulate &&
			  !family_rule(job->name)->runs_projects && !getenv(MACROS_VARIABLE);
	return 0;
}

int job_decide(struct job *job, struct error *err)
{
	AUTO_CLOSE int fd = follow(job, err);

	if (fd < 0)
		return -1;
	job->name = path_base(job->path);
	switch (job->program.kind) {
	case PROGRAM_FOREIGN:
		return decide_foreign(job, fd, err);
	case PROGRAM_NATIVE:
		take_rule(job, job->name, true);
		job->how = HOW_NATIVE;
		job->why = "it is a program for this machine";
		return 0;
	case PROGRAM_WINDOWS:
		job->rule = family_rule("");
		job->how = HOW_WINE;
		job->why = "it is a Windows program";
		if (job->table->wine)
			return 0;
		return fail(err,
			    "cannot run %s: it is a Windows program, and this box has no Wine\n"
			    "use --box mingw, or a box file with 'from = mingw'",
			    job->path);
	default:
		return fail(err,
			    "cannot run %s: it is neither a program nor a script\n"
			    "an object file has to be linked first",
			    job->path);
	}
}
