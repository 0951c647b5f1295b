#include "verify/verify.h"

#define COPY_REMEDY "each run needs a copy of the working folder; TMPDIR says where"

struct trial {
	struct launch *launch;
	struct verdict *verdict;
	const char *base, *snapshot, *current;
	int runs;
	sigset_t ending;
};

struct result {
	const char *folder;
	struct outcome outcome;
};

/* `untwinned` holds patterns, and is NULL for --emulate. Every run takes place in one folder,
 * whose path a build may record, and is then moved aside. */
static int run_once(struct trial *trial, const char *untwinned, struct result *result,
		    struct error *err)
{
	struct plan *plan = &trial->launch->plan;

	if (copy_from_snapshot(trial->snapshot, path_join(trial->current, RESULT_FILES),
			       &trial->ending, err) < 0)
		return advise(err, COPY_REMEDY);

	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	AUTO_CLOSE int output = open(path_join(trial->current, RESULT_OUTPUT),
				     O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	if (nothing < 0 || output < 0)
		return fail_errno(err, "cannot write to %s", trial->current);
	plan->streams[STDIN_FILENO] = nothing;
	plan->streams[STDOUT_FILENO] = output;
	plan->streams[STDERR_FILENO] = trial->runs ? nothing : -1;
	plan->is_quiet = trial->runs > 0;
	plan->settings.stats = true;
	plan->settings.emulate = !untwinned;
	snprintf(plan->settings.untwinned, sizeof(plan->settings.untwinned), "%s",
		 untwinned ? untwinned : "");
	if (launch_run(trial->launch, &result->outcome, err) < 0)
		return -1;
	if (sigismember(&trial->ending, result->outcome.status - STATUS_SIGNAL) == 1)
		return fail_with(err, result->outcome.status,
				 "the command was interrupted, so nothing is verified");
	result->folder = format("%s/%d", trial->base, trial->runs++);
	if (file_write(AT_FDCWD, path_join(trial->current, RESULT_STATUS),
		       format("%d\n", result->outcome.status), 0600) < 0 ||
	    rename(trial->current, result->folder) < 0)
		return fail_errno(err, "cannot write to %s", trial->base);
	return 0;
}

static int run_and_compare(struct trial *trial, const char *untwinned, const char *reference,
			   struct list *differences, struct error *err)
{
	struct result result;

	if (run_once(trial, untwinned, &result, err) < 0)
		return -1;
	close(result.outcome.stats);
	if (trees_compare(result.folder, reference, differences, err) < 0)
		return -1;
	return tree_remove(AT_FDCWD, result.folder, err);
}

/* A name that is new in each run makes its whole folder's list unstable. */
static bool is_among(const struct difference *found, const struct list *differences)
{
	const char *path = found->path;
	bool is_name = text_matches(found->kind, "missing|extra");

	LIST_EACH (const struct difference, difference, *differences)
		if (equal(difference->path, path) ||
		    (is_name && text_matches(difference->kind, "missing|extra") &&
		     equal(path_folder(difference->path), path_folder(path))))
			return true;
	return false;
}

static bool has_stable_difference(const struct verdict *verdict, const struct list *among)
{
	LIST_EACH (const struct difference, found, verdict->differences)
		if (!found->is_unstable && (!among || is_among(found, among)))
			return true;
	return false;
}

/* Runs without the culprits so far and the first `count` twins. */
static int run_without(struct trial *trial, size_t count, const char *reference,
		       struct list *differences, struct error *err)
{
	struct list names = {0};

	list_append(&names, trial->verdict->culprits);
	for (size_t i = 0; i < count; i++)
		list_add(&names, trial->verdict->twins.items[i]);
	*differences = (struct list){0};
	return run_and_compare(trial, text_join(&names, "|"), reference, differences, err);
}

/* Bisects for the fewest twins, cheapest first, whose emulation mends the result. The last of
 * them is a culprit; the search goes on among those before it. */
static int find_culprits(struct trial *trial, const char *reference, struct error *err)
{
	struct verdict *verdict = trial->verdict;
	struct list differences;

	for (size_t enough = verdict->twins.count; enough;) {
		size_t too_few = 0;

		while (enough - too_few > 1) {
			size_t middle = (too_few + enough) / 2;

			if (run_without(trial, middle, reference, &differences, err) < 0)
				return -1;
			if (has_stable_difference(verdict, &differences))
				too_few = middle;
			else
				enough = middle;
		}
		list_add(&verdict->culprits, verdict->twins.items[--enough]);
		if (run_without(trial, 0, reference, &differences, err) < 0)
			return -1;
		if (!has_stable_difference(verdict, &differences))
			return 0;
	}
	/* No set of twins explains it: the emulated build differs from itself. */
	verdict->culprits = (struct list){0};
	LIST_EACH (struct difference, found, verdict->differences)
		found->is_unstable = true;
	return 0;
}

static int examine(struct trial *trial, struct error *err)
{
	struct verdict *verdict = trial->verdict;
	struct list unstable = {0};
	struct result twinned, emulated;

	if (copy_take_snapshot(request_workspace(trial->launch->request), trial->snapshot,
			       trial->base, &trial->ending, err) < 0)
		return advise(err, COPY_REMEDY);
	if (run_once(trial, "", &twinned, err) < 0 || run_once(trial, NULL, &emulated, err) < 0 ||
	    trees_compare(twinned.folder, emulated.folder, &verdict->differences, err) < 0)
		return -1;

	struct list usages = stats_read(twinned.outcome.stats);

	for (size_t i = usages.count; i--;)
		if (equal(((struct usage *)usages.items[i])->how, "twin"))
			text_add_once(&verdict->twins,
				      text_before(((struct usage *)usages.items[i])->name, ":"));
	verdict->status = twinned.outcome.status;
	verdict->emulated_status = emulated.outcome.status;
	if (!verdict->differences.count)
		return 0;
	notice("the results differ; running again to find the cause");
	sleep(1); /* so that a time stamp in seconds has moved on */
	if (run_and_compare(trial, "", twinned.folder, &unstable, err) < 0)
		return -1;
	LIST_EACH (struct difference, found, verdict->differences)
		found->is_unstable = is_among(found, &unstable);
	return has_stable_difference(verdict, NULL) ? find_culprits(trial, emulated.folder, err)
						    : 0;
}

int verify_run(struct launch *launch, struct verdict *verdict, struct error *err)
{
	struct trial trial = {launch, verdict, .base = folder_make_temporary("crossbox-")};
	sigset_t before;

	if (!trial.base)
		return fail_errno(err, "cannot make a folder for the copies\n"
				       "set TMPDIR to a folder that can be written");
	/* Held between the runs: the next one passes it on, and we get to clean up. */
	trial.ending = SIGNAL_SET(SIGINT, SIGTERM, SIGHUP);
	sigprocmask(SIG_BLOCK, &trial.ending, &before);
	launch->plan.unblocks_signals = true;
	trial.snapshot = path_join(trial.base, "snapshot");
	trial.current = path_join(trial.base, "run");
	*verdict = (struct verdict){0};
	launch_on_copy(launch, path_join(trial.current, RESULT_FILES));

	int result = examine(&trial, err);

	tree_remove(AT_FDCWD, trial.base, IGNORED);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return result;
}
