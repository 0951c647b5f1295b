#include "wrappers/launch/launch.h"

#include "wrappers/interpose/gate.h"
#include "wrappers/job/load.h"
#include "wrappers/job/streams.h"
#include "wrappers/qemu/emulator.h"

static int start_directly(const struct job *job, const char *file, struct error *err)
{
	struct list command = LIST_OF(job_argv0(job));

	job_add_arguments(job, &command);
	return job_execute(job, file, &command, err);
}

const struct restart *job_restart(const struct job *job)
{
	struct list command =
		LIST_OF(format("%s" TOOLS_DISPATCHER, job->home), EMULATE_OPTION, job->path);
	struct list variables = {0};

	list_append(&command, job->argv);
	/* Copies, since the twin's loader and the program change the others. */
	for (char **variable = environ; *variable; variable++)
		list_add(&variables, format("%s", *variable));
	return MAKE(struct restart, list_argv(&command), list_argv(&variables), path_absolute("."));
}

static const char *preloads_of(const struct job *job)
{
	return format("%s" SHIM_LIBRARY "%s", job->log ? OBSERVER_LIBRARY ":" : "",
		      job->shim.front_end ? ":" FRONT_END_LIBRARY : "");
}

/* The shim takes these two away again. It needs dlsym, which an old glibc keeps in libdl. */
static int start_by_variables(struct job *job, struct shim_message *message, struct error *err)
{
	const struct entry *entry = job->entry;
	struct list command = LIST_OF(job_argv0(job)), variables;

	load_hide_variables();
	variables = list_of((const char *const *)environ);
	LIST_ADD(&variables, format("LD_LIBRARY_PATH=%s", entry->twin_libraries),
		 format("LD_PRELOAD=%s:libdl.so.2", preloads_of(job)));
	message->added_variables = 2;
	environ = list_argv(&variables);
	job_add_arguments(job, &command);
	return load_with_loader(entry->twin, entry->twin_loader, &command, message, err);
}

static int start_twin(struct job *job, struct error *err)
{
	const struct rule *rule = job->rule;
	const struct entry *entry = job->entry;
	struct shim_message *message = NEW(struct shim_message);
	struct list command = {0};

	if (rule->adjust_twin)
		rule->adjust_twin(job);
	*message = job->shim;
	message->machine = job->program.arch->machine;
	message->triple = job->program.arch->config;
	message->program = *job->path == '/' ? job->path : path_absolute(job->path);
	message->loader = *job->sysroot ? job_loader(job) : job->program.interpreter;
	message->cpuinfo_command = job_cpuinfo_command(job);
	message->reads_precompiled = rule->reads_precompiled;
	message->folding_function = rule->folding_function;
	message->has_fixed_pid = job->has_fixed_pid;
	message->has_large_heap = rule->has_large_heap;
	message->has_slow_huge_pages = job->settings->has_slow_huge_pages;
	message->report = job->report;
	message->log = job->log;
	message->outer_gate = (unsigned long)gate_return;
	message->debian_machine = job->program.arch->debian;
	message->mends_nans = rule->prints_nans;
	if (rule->asks_libm) {
		struct list libm = job_guest_command(job);

		message->libm_command = list_argv(&libm);
	}
	message->dispatcher = format("%s" TOOLS_DISPATCHER, job->home);
	/* One that stops in a probe only fails that. */
	message->stop_note = job->is_probed
				     ? "/dev/null"
				     : format("%s/" RUN_NOTE, job->run_folder, NOTE_TWIN_STOPPED);
	if (!entry->twin_loader)
		return start_directly(job, entry->twin, err);
	message->libraries = entry->twin_libraries;
	message->may_change_charset = rule->may_change_charset && rule->may_change_charset(job);
	if (entry->has_plain_loader)
		return start_by_variables(job, message, err);
	LIST_ADD(&command, entry->twin_loader, "--inhibit-cache", "--library-path",
		 message->libraries, "--preload", preloads_of(job), "--argv0", job_argv0(job),
		 entry->twin);
	job_add_arguments(job, &command);
	load_hide_variables();
	return load_and_enter(command.items[0], &command, message, err);
}

/* Without namespaces, the box's own x86_64 programs need the box's loader, not the host's. */
static int start_native(const struct job *job, struct error *err)
{
	const char *loader = job_loader(job);
	struct list command = {0};

	if (!loader || !job_is_in_box(job))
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
	struct list command = LIST_OF(job_path(job, job->table->wine), loader_operand(job->file));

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
		job_count_emulated(job);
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
	const char *held = fd_read_back(STDERR_FILENO, SIZE_MAX / 4, &size);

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
	if (job->how == HOW_NATIVE || !(job->settings->stats || job_is_mended(job)))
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
