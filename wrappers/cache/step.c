#include "wrappers/cache/step.h"

#include "wrappers/job/load.h"
#include "wrappers/job/streams.h"
#include "wrappers/launch/launch.h"
#include "wrappers/protocol/step_outputs.h"

/* What the C library reads by itself, which the observer cannot see. */
#define LIBRARY_VARIABLES "LANG=*|LANGUAGE=*|LC_*|LOCPATH=*|NLSPATH=*|OUTPUT_CHARSET=*|TZ=*"

void step_depends_on(const struct job *job, enum event_kind kind, const char *subject)
{
	if (!job->log)
		return;
	if (kind == EVENT_FOLDER)
		job->log->traits &= ~(unsigned)STEP_ANY_FOLDER;
	log_add(job->log, kind, subject, NULL);
}

static void describe_names(const struct job *job, struct step_log *log)
{
	LIST_EACH (const struct word, word, job->words.list) {
		const char *path = word->value;

		if (!path)
			continue;
		if (text_matches(path, "/*" PRIVATE_TMPDIR "*/tmpxft_*"))
			log_add(log, EVENT_NAME, path_folder(path), NULL);
		if ((log->traits & STEP_ANY_NUMBER) && text_matches(path, "tmpxft_*|/*/tmpxft_*"))
			log_add(log, EVENT_NAME, path_base(path), NULL);
		if ((!word->option || equal(word->option, "-o")) &&
		    text_matches(path, "/*/cc??????.[so]"))
			log_add(log, EVENT_NAME, path, NULL);
		if (text_matches(path, "-fresolution=/*/cc??????.res"))
			log_add(log, EVENT_NAME, strchr(path, '/'), NULL);
		if ((log->traits & STEP_ANY_SEARCH) && word->option &&
		    text_matches(word->option, "-I|-isystem") && text_matches(path, "/?*") &&
		    equal(path_clean(path), path))
			log_add(log, EVENT_SEARCHED, path, NULL);
		if (!word->option)
			log_add(log, EVENT_SOURCE, path, NULL);
	}
}

/* What a twin folds is checked against it, and a view's name does not stand for that of a root. */
static const char *target_libm(const struct job *job)
{
	const char *loader = job_loader(job);
	AUTO_CLOSE int fd =
		loader ? open(path_join(path_folder(path_absolute(loader)), "libm.so.6"),
			      O_RDONLY | O_NONBLOCK | O_CLOEXEC)
		       : -1;

	return format("%llx", (unsigned long long)hash_of_file(fd));
}

static void describe(const struct job *job, struct step_log *log)
{
	struct list key = {0}, variables = {0};

	clock_gettime(CLOCK_REALTIME_COARSE, &log->began);
	stpncpy(log->root, *job->home ? job->home : "/", sizeof(log->root) - 1);
	describe_names(job, log);
	for (char **variable = environ; *variable; variable++)
		if (text_matches(*variable, LIBRARY_VARIABLES))
			list_add(&variables, *variable);
	text_sort(&variables);
	/* A view's name stands for the twin, its libraries, and crossbox's own code. */
	LIST_ADD(&key, job_text(job, job->table->view), job->entry->view, target_libm(job),
		 job->entry->path + strlen(job->root), job->path, job->settings->cpu,
		 text_join(&variables, "\n"), job_argv0(job));
	job_add_arguments(job, &key);
	LIST_EACH (const char, text, key)
		log_add(log, EVENT_KEY, text, NULL);
}

/* Like job_watch, with no line in --stats. */
static pid_t fork_quietly(const struct job *job, int *status, struct error *err)
{
	struct job quiet = *job;

	quiet.how = HOW_NATIVE;
	return job_watch(&quiet, status, err);
}

/* Returns a wait status. */
static int ask_cacher(const struct job *job, const char *verb, int log, struct error *err)
{
	struct list command = {0};
	int status = 0;
	pid_t child = fork_quietly(job, &status, err);

	if (child != 0)
		return child < 0 ? -1 : status;
	LIST_ADD(&command, format("%s" TOOLS_CACHER, job->home), verb, format("%d", log),
		 format("%d", job->keeper));
	load_and_enter(command.items[0], &command, NULL, err);
	_exit(CACHER_CANNOT_WRITE);
}

static double children_seconds(void)
{
	struct rusage used = {0};

	getrusage(RUSAGE_CHILDREN, &used);
	return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
	       (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static int run_observed(struct job *job, struct step_log *log, int fd, struct error *err)
{
	int status = 0;
	pid_t child = fork_quietly(job, &status, err);

	if (child != 0)
		return child < 0 ? -1 : status;
	close(fd);
	close(job->keeper);
	job->log = log;
	job_follow_rule(job, err);
	if (!err->status)
		err->status = STATUS_CANNOT_RUN;
	_exit(error_report(err));
}

void step_record_unkept(const struct job *job, const char *reason)
{
	job_record(job, STATS_UNKEPT, format("%s: %s", job->name, reason), 0, 0);
}

static void keep(const struct job *job, struct step_log *log, int fd)
{
	if (log->is_refused) {
		job_leave_note(job, NOTE_CACHE_REFUSED);
		log_unfit(log, "seccomp is refused");
	}
	if (!log->is_complete)
		log_unfit(log, "it was emulated");
	if (!*log->unfit) {
		int status = ask_cacher(job, "put", fd, IGNORED);

		if (status != 0 && !*log->unfit) {
			job_leave_note(job, NOTE_CACHE_UNWRITABLE);
			log_unfit(log, "the cache could not be written");
		}
	}
	if (*log->unfit)
		step_record_unkept(job, log->unfit);
	else
		job_record(job, STATS_KEPT, job->name, 0, 0);
}

/* Returns a wait status. The streams are held. */
static int replay_or_run(struct job *job, struct step_log *log, int fd, struct streams *streams,
			 struct error *err)
{
	double began = clock_seconds();
	int status = ask_cacher(job, "get", fd, err);

	if (status == 0)
		job_record(job, STATS_REPLAYED, job->name, clock_seconds() - began,
			   children_seconds());
	if (status <= 0 || (WIFSIGNALED(status) && !process_has_crashed(status)))
		return status;
	if (streams_rewind(streams) < 0)
		return fail_errno(err, "cannot hold back the output of %s", job->path);
	status = run_observed(job, log, fd, err);

	const char *unwritten = status < 0 || log->is_abandoned ? NULL : outputs_publish(log);

	if (unwritten)
		return fail_errno(err, "cannot write %s", unwritten);
	if (status == 0 && !log->is_abandoned)
		keep(job, log, fd);
	return status;
}

static const char *against_keeping(const struct job *job, unsigned *traits)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		return "the size of files is limited";
	return job->rule->against_cache(job, traits);
}

int step_run(struct job *job, struct error *err)
{
	unsigned traits = 0;
	const char *reason = against_keeping(job, &traits);
	struct streams streams;

	if (reason) {
		step_record_unkept(job, reason);
		return -1;
	}

	int fd = memfd_create("step", MFD_CLOEXEC);
	struct step_log *log = MAP_FAILED;

	if (fd >= 0 && ftruncate(fd, sizeof(*log)) == 0)
		log = mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (log == MAP_FAILED || outputs_prepare(log) < 0 || streams_hold(&streams, false) < 0)
		return fail_errno(err, "cannot hold back the output of %s", job->path);
	log->traits = traits;
	describe(job, log);

	int status = replay_or_run(job, log, fd, &streams, err);

	if (log->is_abandoned)
		streams_rewind(&streams);
	if (streams_release(&streams) < 0 && status == 0)
		return fail_errno(err, "cannot write the output of %s", job->path);
	if (status < 0 || !log->is_abandoned)
		return status;
	step_record_unkept(job, log->unfit);
	return -1;
}
