/* What comes between the decision and the launch: the cache, recorded answers, and the rule. */
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/interpose/interpose.h"

static int check_loader(const struct job *job, struct error *err)
{
	const char *loader = job_loader(job);

	/* See add_loader_notice. */
	if (!loader || (path_exists(loader) && (job->how != HOW_NATIVE ||
						!equal(path_absolute(loader), TOOLS_DISPATCHER))))
		return 0;
	return fail_with(err, STATUS_NOT_FOUND,
			 "cannot run %s: its loader %s is not in this box\n"
			 "it is a program for %s with %s; add a layer with that C library, "
			 "or build it in this box",
			 job->path, job->program.interpreter,
			 arch_describe(job->program.machine, job->program.class),
			 strstr(loader, "ld-musl") ? "musl" : "glibc");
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

static int give_recorded_answer(const struct job *job, struct error *err)
{
	const char *answer = answer_recorded(job);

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
	if (job->how == HOW_NATIVE && !job_is_in_box(job))
		return job_exec(job, err);
	if (job->how == HOW_TWIN && !job->is_step && answer_recorded(job))
		return give_recorded_answer(job, err);
	if (job->rule->prepare)
		job->rule->prepare(job);
	return job->is_step ? step_run(job, err) : job_follow_rule(job, err);
}
