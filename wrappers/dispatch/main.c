/* The dispatcher's entry. It is reached in several ways, which differ only in where the path
 * and the arguments of the exec are found. It starts programs only by the paths in its table,
 * never through PATH, so it cannot find itself there. */
#include <sys/prctl.h>

#include "wrappers/dispatch/dispatch.h"
#include "wrappers/interpose/interpose.h"
#include "wrappers/job/load.h"
#include "wrappers/protocol/agent.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/protocol/machine.h"
#include "wrappers/protocol/pairs.h"
#include "wrappers/protocol/precompiled.h"

enum { PRESERVED_ARGV0 = 1 }; /* in AT_FLAGS, from binfmt_misc's flag P */

/* The linker puts this section at TRACE_REQUEST_ADDRESS. */
__attribute__((section(".request"), used)) struct trace_request trace_request;

static void set_exec(struct job *job, const char *path, char **argv)
{
	job->path = job->file = path;
	list_add_all(&job->argv, (const char *const *)argv);
}

static const char *root_of(const char *dispatcher)
{
	return text_copy(dispatcher, strlen(dispatcher) - strlen(TOOLS_DISPATCHER));
}

static int from_wrapper(struct job *job, const char *called, char **argv, struct error *err)
{
	const char *self = path_absolute(path_exists("/proc/self/exe") ? "/proc/self/exe" : called);
	const char *folder = path_folder(self);

	/* If a script named the wrapper as its interpreter, it is the script that was called. */
	set_exec(job, equal(path_absolute(called), self) ? called : self, argv);
	job->file = path_join(folder, format(WRAPPED_NAME, path_base(self)));
	if (!path_exists(job->file))
		return fail(err,
			    "%s is a wrapper that was copied away from its program\n"
			    "with --exec=wrap, link to the box's programs instead of copying them",
			    called);
	while (!equal(folder, "/") && !path_exists(path_join(folder, TOOLS_TABLE)))
		folder = path_folder(folder);
	return job_open_box(job, equal(folder, "/") ? "" : folder, NULL, err);
}

/* The kernel took us for the loader of an x86_64 program: see add_loader_notice. */
static int as_loader(const char *called, struct error *err)
{
	return fail_with(
		err, STATUS_NOT_FOUND,
		"cannot run %s: its loader /lib64/ld-linux-x86-64.so.2 is not in this box\n"
		"it is a program for x86_64 with glibc; build it in this box, or link it statically",
		called);
}

static int open_tool(struct job *job, const char *root, char **argv, struct error *err)
{
	struct list arguments = list_of((const char *const *)argv + 1);

	job->path = job->file = format("%s%s", root, argv[0]);
	job->root = job->home = root;
	job->argv = job_box_command(job, &arguments);
	return job_open_box(job, root, NULL, err);
}

typedef int task_function(struct job *job, struct error *err);

static int run_program(struct job *job, struct error *err)
{
	return job_decide(job, err) < 0 ? -1 : job_start(job, err);
}

/* After the listener comes the agent's lifeline, or the socket to the keeper. */
static int serve(struct job *job, struct error *err)
{
	char **argv = list_argv(&job->argv);
	int listener = (int)strtol(argv[2], NULL, 10), other = (int)strtol(argv[3], NULL, 10);

	(void)err;
	return equal(argv[1], AGENT_OPTION) ? agent_serve(listener, other)
					    : steps_serve(job, listener, other);
}

/* `called` is the dispatcher's own path. */
static int open_task(struct job *job, const char *called, char **argv, task_function **task,
		     struct error *err)
{
	size_t argc = 0;

	while (argv[argc])
		argc++;
	if (argc == 4 && text_matches(argv[1], AGENT_OPTION "|" STEPS_OPTION)) {
		*task = serve;
		set_exec(job, called, argv);
		return job_open_box(job, root_of(called), NULL, err);
	}
	if (argc == 6 && equal(argv[1], LIMIT_OPTION)) {
		job->path = called;
		_exit(job_open_box(job, root_of(called), NULL, err) < 0
			      ? EPERM
			      : limits_set(job, argv + 2));
	}
	if (argc == 3 && equal(argv[1], SOCKET_OPTION))
		_exit(socket_call_make(argv[2]));
	if (argc == 3 && equal(argv[1], MOVABLE_OPTION))
		_exit(folder_make_movable(argv[2]) < 0 ? EXDEV : 0);
	if (argc > 2 && equal(argv[1], TOOL_OPTION))
		return open_tool(job, root_of(called), argv + 2, err);
	if (argc == 3 && equal(argv[1], "--which"))
		*task = job_explain;
	else if (argc == 3 && equal(argv[1], WHICH_FIELDS_OPTION))
		*task = job_explain_in_fields;
	else if (argc == 4 && equal(argv[1], LIBRARY_OPTION))
		*task = library_ask;
	else if (argc > 2 && equal(argv[1], SMI_OPTION))
		*task = smi_run;
	else if (argc == 3 && equal(argv[1], CLAIMS_OPTION))
		*task = survey_print;
	else if (argc > 2 && equal(argv[1], SURVEY_OPTION))
		*task = survey_run;
	else if (argc > 2 && equal(argv[1], "--interpreters"))
		*task = interpreters_serve;
	else if (argc > 2 && equal(argv[1], QUESTIONS_OPTION))
		*task = questions_ask;
	else if (argc > 2 && equal(argv[1], PROBE_OPTION))
		*task = probes_run;
	else if (argc == 3 && equal(argv[1], PRECOMPILED_OPTION))
		*task = precompiled_provide;
	else if (argc > 3 && equal(argv[1], EMULATE_OPTION))
		job->is_given_up = true;
	else if (argc < 4 || !equal(argv[1], "--run"))
		return fail(err, "the dispatcher is not for direct use\nrun `crossbox --help`");
	set_exec(job, argv[2], argv + (*task == run_program ? 3 : 2));
	return job_open_box(job, root_of(called), NULL, err);
}

static int open_job(struct job *job, int argc, char **argv, task_function **task, struct error *err)
{
	const char *called = (const char *)getauxval(AT_EXECFN);
	extern char _start[];

	if (getauxval(AT_ENTRY) != (uintptr_t)_start)
		return as_loader(called, err);
	if (getauxval(AT_FLAGS) & PRESERVED_ARGV0) {
		set_exec(job, argv[1], argv + 2);
		/* The kernel has opened the file itself for binfmt_misc's flag C. */
		if (getauxval(AT_EXECFD))
			close((int)getauxval(AT_EXECFD));
		return job_open_box(job, root_of(argv[0]), format("%s" TOOLS_RUN, root_of(argv[0])),
				    err);
	}
	if (trace_request.path[0]) {
		set_exec(job, trace_request.path, argv);
		return job_open_box(job, root_of(called), trace_request.run_folder, err);
	}
	if (!has_suffix(called, TOOLS_DISPATCHER))
		return from_wrapper(job, called, argv, err);
	if (argc < 5 || !text_matches(argv[1], INTERPOSE_OPTION "|" INTERPOSED_OPTION))
		return open_task(job, called, argv, task, err);
	if (interpose_begin(argv[2], equal(argv[1], INTERPOSE_OPTION), err) < 0)
		return -1;
	if (equal(argv[3], TOOLS_DISPATCHER))
		return open_task(job, TOOLS_DISPATCHER, argv + 4, task, err);
	set_exec(job, argv[3], argv + 4);
	return job_open_box(job, "", NULL, err);
}

int main(int argc, char **argv, char **envp)
{
	static struct job job;
	static struct error err;
	task_function *task = run_program;
	int status = -1;

	load_remember_start(envp);
	if (open_job(&job, argc, argv, &task, &err) == 0) {
		/* In the other ways the kernel has named us, after the script if there is one. */
		if (has_suffix((const char *)getauxval(AT_EXECFN), TOOLS_DISPATCHER))
			prctl(PR_SET_NAME, path_base(job.path));
		status = task(&job, &err);
	}
	if (status < 0 && !err.status)
		err.status = STATUS_CANNOT_RUN;
	return status < 0 ? error_report(&err) : status;
}
