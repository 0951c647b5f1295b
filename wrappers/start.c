/* Carrying out the decision. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/status.h"
#include "base/text.h"
#include "wrappers/cache/client.h"
#include "wrappers/cache/step.h"
#include "wrappers/hint.h"
#include "wrappers/interpose/gate.h"
#include "wrappers/interpose/interpose.h"
#include "wrappers/load.h"
#include "wrappers/rules/family.h"
#include "wrappers/streams.h"
#include "wrappers/survey.h"

const char *job_argv0(const struct job *job)
{
	return job->argv.count ? job->argv.items[0] : "";
}

void job_drop_option(struct job *job, const char *option)
{
	LIST_EACH (struct word, word, &job->words.list) {
		if (equal(word->option, option)) {
			*word = (struct word){.option = ""};
			job->is_edited = true;
		}
	}
}

void job_add_arguments(const struct job *job, struct list *command)
{
	list_append(command, &job->first);
	if (job->is_edited)
		words_write(&job->words, command);
	else if (job->argv.count)
		list_add_all(command, (const char *const *)job->argv.items + 1);
	list_append(command, &job->last);
}

const char *job_libraries(const struct job *job, const struct table_runtime *runtime)
{
	return format(
		"%s%s", job->root,
		text_replace(job_text(job, runtime->libraries), ":", format(":%s", job->root)));
}

const char *loader_operand(const char *file)
{
	return *file == '/' || *file == '.' ? file : format("./%s", file);
}

int job_execute(const struct job *job, const char *file, const struct list *command,
		struct error *err)
{
	if (interpose_is_active())
		return load_and_enter(file, command, NULL, err);
	execv(file, list_argv(command));
	error_set(err, errno, "cannot run %s", equal(file, job->file) ? job->path : file);
	return -1;
}

static int start_directly(const struct job *job, const char *file, struct error *err)
{
	struct list command = {0};

	list_add(&command, job_argv0(job));
	job_add_arguments(job, &command);
	return job_execute(job, file, &command, err);
}

static bool is_in_box(const struct job *job)
{
	return *job->root && path_below(path_absolute(job->file), job->root);
}

const char *job_loader(const struct job *job)
{
	const char *loader = job->program.interpreter;

	if (job->entry && job->entry->runtime.loader)
		return job_path(job, job->entry->runtime.loader);
	if (!*loader)
		return NULL;
	if (job->how == HOW_NATIVE)
		return is_in_box(job) ? format("%s%s", job->root, loader) : loader;
	/* qemu looks in the sysroot first. */
	return !path_exists(loader) || path_exists(format("%s%s", job->sysroot, loader))
		       ? format("%s%s", job->sysroot, loader)
		       : loader;
}

static int check_loader(const struct job *job, struct error *err)
{
	const char *loader = job_loader(job);

	/* See add_loader_notice. */
	if (!loader || (path_exists(loader) && (job->how != HOW_NATIVE ||
						!equal(path_absolute(loader), TOOLS_DISPATCHER))))
		return 0;
	error_set(err, 0,
		  "cannot run %s: its loader %s is not in this box\n"
		  "it is a program for %s with %s; add a layer with that C library, "
		  "or build it in this box",
		  job->path, job->program.interpreter,
		  arch_describe(job->program.machine, job->program.class),
		  strstr(loader, "ld-musl") ? "musl" : "glibc");
	err->status = STATUS_NOT_FOUND;
	return -1;
}

static int start_twin(struct job *job, struct error *err)
{
	const struct rule *rule = job->rule;
	const struct table_runtime *runtime = &job->entry->twin_runtime;
	struct shim_message *message = NEW(struct shim_message);
	struct list command = {0};

	message->machine = job->program.arch->machine;
	message->triple = job->program.arch->config;
	message->program = *job->path == '/' ? job->path : path_absolute(job->path);
	message->plugin = job_text(job, job->table->plugin);
	message->plugin_twin = job_path(job, job->table->plugin_twin);
	message->cpuinfo_command = job_cpuinfo_command(job);
	message->reads_images = rule->reads_images;
	message->strncmp_folder = rule->strncmp_folder;
	message->has_fixed_pid = job->has_fixed_pid;
	message->has_large_heap = rule->has_large_heap && !job->settings->has_slow_huge_pages;
	message->report = job->report;
	message->log = job->log;
	message->outer_gate = (unsigned long)gate_return;
	if (rule->adjust_twin)
		rule->adjust_twin(job);
	message->python = job->python;
	message->front_end = job->front_end;
	message->stop_note = format("%s/" RUN_NOTE, job->run_folder, NOTE_TWIN_STOPPED);
	if (!runtime->loader)
		return start_directly(job, job_path(job, job->entry->twin), err);
	message->libraries = job_libraries(job, runtime);
	message->may_change_charset = rule->may_change_charset && rule->may_change_charset(job);
	LIST_ADD(&command, job_path(job, runtime->loader), "--inhibit-cache", "--library-path",
		 message->libraries, "--preload",
		 format("%s" SHIM_LIBRARY "%s", job->log ? OBSERVER_LIBRARY ":" : "",
			job->front_end ? ":" FRONT_END_LIBRARY : ""),
		 "--argv0", job_argv0(job), job_path(job, job->entry->twin));
	job_add_arguments(job, &command);
	load_hide_variables();
	return load_and_enter(command.items[0], &command, message, err);
}

/* Without namespaces, the box's own x86_64 programs need the box's loader, not the host's. */
static int start_native(const struct job *job, struct error *err)
{
	const char *loader = job_loader(job);
	struct list command = {0};

	if (!loader || !is_in_box(job))
		return start_directly(job, job->file, err);
	LIST_ADD(&command, loader, "--library-path",
		 text_replace("@/usr/lib/x86_64-linux-gnu:@/lib/x86_64-linux-gnu:@/usr/lib:@/lib",
			      "@", job->root),
		 "--argv0", job_argv0(job), loader_operand(job->file));
	job_add_arguments(job, &command);
	return load_and_enter(command.items[0], &command, NULL, err);
}

static int start_wine(const struct job *job, struct error *err)
{
	struct list command = {0};

	LIST_ADD(&command, job_path(job, job->table->wine), loader_operand(job->file));
	job_add_arguments(job, &command);
	execv(command.items[0], list_argv(&command));
	return fail_errno(err, "cannot run %s", (char *)command.items[0]);
}

static int start(struct job *job, struct error *err)
{
	switch (job->how) {
	case HOW_TWIN:
		return start_twin(job, err);
	case HOW_QEMU:
		if (job->is_probed)
			_exit(STATUS_PASSED_ON);
		if (job->rule->adjust_emulated)
			job->rule->adjust_emulated(job);
		return job_start_emulated(job, err);
	case HOW_WINE:
		return start_wine(job, err);
	default:
		return start_native(job, err);
	}
}

static int run_in_child(struct job *job, pid_t *pid, struct error *err)
{
	int status = 0;
	pid_t child = job_watch(job, &status, err);

	if (pid)
		*pid = child;
	if (child != 0)
		return child < 0 ? -1 : status;
	for (int fd = STDOUT_FILENO; job->is_silent && fd <= STDERR_FILENO; fd++)
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), fd);
	start(job, err);
	if (!err->status)
		err->status = STATUS_CANNOT_RUN;
	_exit(error_report(err));
}

/* A terminal is not held, since programs write otherwise to one. */
bool job_is_mended(const struct job *job)
{
	return job->how == HOW_TWIN && job->rule->mend_messages &&
	       words_find(&job->words, job->rule->telling_options, NULL) && !isatty(STDERR_FILENO);
}

static int mend_messages(const struct job *job)
{
	size_t size;
	const char *held = lseek(STDERR_FILENO, 0, SEEK_SET) < 0
				   ? NULL
				   : fd_read(STDERR_FILENO, SIZE_MAX / 4, &size);

	if (!held || lseek(STDERR_FILENO, 0, SEEK_SET) < 0 || ftruncate(STDERR_FILENO, 0) < 0)
		return -1;
	for (const char *at = held; at < held + size; at += strlen(at) + 1) {
		const char *text = job->rule->mend_messages(job, at);

		if (fd_write(STDERR_FILENO, text, strlen(text) + (at + strlen(at) < held + size)) <
		    0)
			return -1;
	}
	return 0;
}

int job_run(struct job *job, pid_t *pid, struct error *err)
{
	struct streams streams;

	if (!job_is_mended(job) || fcntl(STDERR_FILENO, F_GETFD) < 0)
		return run_in_child(job, pid, err);
	if (streams_hold(&streams, false) < 0)
		return fail_errno(err, "cannot hold back the output of %s", job->path);

	int status = run_in_child(job, pid, err), mended = mend_messages(job);

	if ((streams_release(&streams) < 0 || mended < 0) && status == 0)
		return fail_errno(err, "cannot write the output of %s", job->path);
	return status;
}

int job_exec(struct job *job, struct error *err)
{
	if (job->how == HOW_NATIVE ||
	    !(job->settings->stats || job_is_mended(job) || hint_wheel(job)))
		return start(job, err);

	int status = job_run(job, NULL, err);

	if (status < 0)
		return -1;
	process_end_as(status);
}

int job_follow_rule(struct job *job, struct error *err)
{
	return job->rule->run ? job->rule->run(job, err) : job_exec(job, err);
}

static void restore_tmpdir(void)
{
	const char *outer = getenv(OUTER_TMPDIR);

	if (!outer)
		return;
	if (*outer)
		putenv(format("%s", outer));
	else
		unsetenv("TMPDIR");
	unsetenv(OUTER_TMPDIR);
}

static int give_kept_answer(const struct job *job, struct error *err)
{
	const char *answer = survey_answer(job);

	job_record(job, how_name(job->how), job->name, 0, 0);
	if (fd_write(STDOUT_FILENO, answer, strlen(answer)) < 0)
		return fail_errno(err, "cannot write the output of %s", job->path);
	_exit(0);
}

int job_start(struct job *job, struct error *err)
{
	bool wants_locale = getenv("LANG") || getenv("LC_ALL") || getenv("LC_CTYPE");

	if (job->how != HOW_TWIN && check_loader(job, err) < 0)
		return -1;
	if (job->how != HOW_NATIVE && job->settings->has_cache && job->rule->against_cache &&
	    !job->is_step)
		step_ask_server(job);
	interpose_name_program(job->file);
	restore_tmpdir();
	/* A twin would look for the target's locales at the root, then quote and sort as in C. */
	if (*job->sysroot && job->program.kind == PROGRAM_FOREIGN && wants_locale)
		setenv("LOCPATH", path_join(job->sysroot, "/usr/lib/locale"), 0);
	if (job->how == HOW_NATIVE && !is_in_box(job))
		return start(job, err);
	if (job->how == HOW_TWIN && !job->is_step && survey_answer(job))
		return give_kept_answer(job, err);
	if (job->rule->prepare)
		job->rule->prepare(job);
	return job->is_step ? step_run(job, err) : job_follow_rule(job, err);
}
