/* Asking for the twins of tools that no table has: see wrappers/protocol/pairs.h. */
#include "base/packet.h"
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/owners/owners.h"

#define NOT_SEARCHED "/proc|/sys|/dev|/run|/usr/share|/usr/include|" TOOLS_FOLDER

struct survey {
	const struct job *job;
	const char *top;
	bool takes_all; /* also those that are known to have no twin */
	bool takes_libraries, has_lack;
	struct list files;
};

static bool is_tool(const char *name, const struct program *program)
{
	return program->kind == PROGRAM_FOREIGN && program->machine == EM_AARCH64 &&
	       family_rule(name)->names;
}

static int add_tool(const struct tree_entry *entry, void *context, struct error *err)
{
	struct survey *survey = context;
	char path[PATH_MAX];
	struct program program;

	(void)err;
	snprintf(path, sizeof(path), "%s/%s", survey->top + equal(survey->top, "/"), entry->path);
	if (S_ISDIR(entry->status.st_mode))
		return text_matches(path, NOT_SEARCHED) ||
				       faccessat(entry->dir, entry->name, R_OK | X_OK, 0) < 0
			       ? TREE_SKIP
			       : 0;
	if (survey->takes_libraries && S_ISREG(entry->status.st_mode) &&
	    text_matches(entry->name, "*.so|*.so.*"))
		survey->has_lack |= !library_fetch_ahead(survey->job, path);
	if (!S_ISREG(entry->status.st_mode) || !(entry->status.st_mode & S_IXUSR) ||
	    !family_rule(entry->name)->names)
		return 0;

	AUTO_CLOSE int fd = openat(entry->dir, entry->name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 || program_read(fd, &program) < 0 || !is_tool(entry->name, &program))
		return 0;

	const struct entry *known = job_find_entry(survey->job, fd, &program);
	struct owned *file = MAKE(struct owned, .path = format("%s", path));

	if (known && (!known->is_open || (known->note && !survey->takes_all)))
		return 0;
	if (known && known->note && known->package)
		owned_by_system(file, "dpkg", known->package, known->version);
	list_add(&survey->files, file);
	return 0;
}

static void search(struct survey *survey, const char *folder)
{
	survey->top = path_absolute(folder);
	tree_walk(AT_FDCWD, survey->top, add_tool, survey, IGNORED);
}

static const char *asked_mark(const struct job *job, const struct claim *claim)
{
	return format("%s/asked-%s", job->run_folder, claim_name(claim));
}

/* A run asks once for each, even if the download fails. */
static bool is_answered(const struct job *job, const struct claim *claim)
{
	bool lasts;

	claim_answer(job_pairs(job), claim, &lasts);
	return lasts || path_exists(asked_mark(job, claim));
}

void claims_send(const struct job *job, const char *lines)
{
	AUTO_CLOSE int claims = memfd_create("claims", MFD_CLOEXEC);
	AUTO_CLOSE int helper = packet_open(job->run_folder, RUN_PAIRING, false);
	int none[PACKET_MOST_FDS];
	char byte = 0;

	if (fd_write(claims, lines, strlen(lines)) == 0 &&
	    packet_send(helper, &byte, 1, &claims, 1) == 0)
		packet_receive(helper, &byte, 1, none);
}

static void ask(const struct survey *survey)
{
	const struct job *job = survey->job;
	struct list lines = {0};

	owners_find(job, &survey->files);
	LIST_EACH (const struct owned, file, survey->files)
		if (file->claim.database && (survey->takes_all || !is_answered(job, &file->claim)))
			text_add_once(&lines, claim_line(&file->claim));
	if (!lines.count)
		return;

	claims_send(job, text_join(&lines, "\n"));
	LIST_EACH (const struct owned, file, survey->files)
		if (file->claim.database)
			file_write(AT_FDCWD, asked_mark(job, &file->claim), "", 0644);
}

int survey_run(struct job *job, struct error *err)
{
	struct survey survey = {job, .takes_all = job->settings->builds_twins,
				.takes_libraries = job->settings->has_gpu};
	bool all_last = !survey.takes_libraries || library_fetch_ahead(job, NULL), lasts;

	(void)err;
	LIST_EACH (const char, folder, job->argv)
		search(&survey, folder);
	ask(&survey);
	LIST_EACH (const struct owned, file, survey.files) {
		if (!file->claim.database)
			continue;
		claim_answer(job_pairs(job), &file->claim, &lasts);
		all_last &= lasts;
	}
	return all_last && !survey.has_lack ? 0 : STATUS_CHECK_FAILED;
}

int survey_print(struct job *job, struct error *err)
{
	struct survey survey = {.job = job};
	struct list lines = {0};

	(void)err;
	search(&survey, job->path);
	owners_find(job, &survey.files);
	LIST_EACH (const struct owned, file, survey.files)
		if (file->claim.database)
			text_add_once(&lines, claim_line(&file->claim));
	return puts(text_join(&lines, "\n")) < 0;
}

/* One process asks, and the others wait for it. What was installed along with the file is likely
 * to be run next, so that is asked for too. */
static void ask_around(const struct job *job, struct owned *file)
{
	AUTO_CLOSE int turn = open(path_join(job->run_folder, RUN_SETTINGS), O_RDONLY | O_CLOEXEC);
	struct survey survey = {.job = job};

	while (flock(turn, LOCK_EX) < 0 && errno == EINTR)
		continue;
	if (is_answered(job, &file->claim))
		return;
	list_add(&survey.files, file);
	search(&survey, equal(file->place, "/") ? "/usr" : file->place);
	ask(&survey);
}

static const char *why_none(const struct job *job, const struct claim *claim)
{
	bool lasts;
	const char *answer = claim->database ? claim_answer(job_pairs(job), claim, &lasts) : NULL;

	if (!claim->database)
		return NO_OWNER;
	if (answer && *answer)
		return answer;
	if (answer)
		return format("it is not the file that the repository has in %s %s; install that "
			      "package from there",
			      claim->package, claim->version);
	return format("the twin of %s %s is not in the store; %s", claim->package, claim->version,
		      job->settings->may_ask
			      ? "`crossbox pull` tries again"
			      : "a run with --net fetches it, if it can write there");
}

/* dpkg starts programs before it has written down what it has installed. */
static const char *recall(const char *memo)
{
	struct stat written, database;

	if (stat(memo, &written) < 0 ||
	    (stat(DPKG_STATUS, &database) == 0 && database.st_mtime >= written.st_mtime))
		return NULL;
	return file_read_regular(memo, 1 << 16);
}

const char *job_seek_twin(struct job *job, int fd)
{
	struct owned file = {.path = path_absolute(job->path)};
	struct list files = {0};
	struct stat status;

	if (!is_tool(path_base(file.path), &job->program) || *job->sysroot ||
	    getenv(RPM_VARIABLE) || fstat(fd, &status) < 0)
		return NULL;

	const char *memo = format("%s.why", job_memo(job, &status)), *why = recall(memo);

	if (why && *why)
		return why;
	list_add(&files, &file);
	owners_find(job, &files);
	if (file.claim.database && job->settings->may_ask && !job->is_given_up &&
	    !job->settings->emulate) {
		ask_around(job, &file);
		job->entry = job_find_entry(job, fd, &job->program);
	}
	if (job->entry && job->entry->note)
		return NULL;
	why = why_none(job, &file.claim);
	file_write(AT_FDCWD, memo, why, 0644);
	return why;
}
