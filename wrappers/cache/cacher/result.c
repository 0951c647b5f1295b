/* From the log of a step that has run to what is kept of it. */
#include <search.h>

#include "wrappers/cache/cacher/cacher.h"
#include "wrappers/protocol/step_outputs.h"
#include "wrappers/protocol/tools.h"

#define MACHINE_FACTS                                                                              \
	"/proc/self/*|/proc/meminfo|/proc/sys/vm/*|/proc/stat|/sys/devices/system/*|"              \
	"/sys/kernel/mm/*|/dev/urandom"

struct gathering {
	struct step_log *log;
	struct list names, written, folders;
	uint64_t needed; /* a bit for each of those folders that has to be the same next time */
	struct list *questions, *outputs;
	struct asker asker;
	void *asked; /* a tree of kinds and subjects */
	bool shows_names, shows_folder;
};

static bool is_change(const struct event *event)
{
	return event->kind == EVENT_WRITE || event->kind == EVENT_CREATE ||
	       event->kind == EVENT_REMOVE;
}

static struct bytes text_bytes(const char *text)
{
	return (struct bytes){text, strlen(text)};
}

static bool holds(struct bytes content, const char *text)
{
	return content.size && text && memmem(content.data, content.size, text, strlen(text));
}

static void add_output(struct gathering *work, int kind, const char *path, struct bytes content)
{
	if (kind == OUTPUT_FILE && (work->log->traits & STEP_WRITES_TEXT) &&
	    is_temporary(&work->names, path) && names_can_hide(content)) {
		kind = OUTPUT_TEXT;
		content = text_bytes(names_hide(&work->names, content.data));
	}
	work->shows_names |= names_occur(&work->names, content);
	if (work->log->traits & STEP_ANY_FOLDER)
		work->shows_folder |=
			holds(content, path_absolute(".")) || holds(content, getenv("PWD"));
	for (size_t i = 0; i < work->folders.count; i++)
		if (holds(content, work->folders.items[i]))
			work->needed |= UINT64_C(1) << i;
	record_add(work->outputs, kind, names_hide(&work->names, path), content);
}

static bool is_program(const struct step_log *log, int copy)
{
	TABLE_EACH (output, log->outputs)
		if (output->fd == copy)
			return output->is_program;
	return false;
}

static bool gather_file(struct gathering *work, const struct event *event)
{
	const char *path = event->subject;
	struct bytes content = {"", 0};
	int copy = outputs_find(work->log, path);

	if (equal(path, "/dev/null"))
		return true;
	if (copy < 0) {
		if (event->kind != EVENT_CREATE)
			add_output(work, OUTPUT_GONE, path, content);
		return true;
	}
	if (!(content.data = fd_read_back(copy, INT_MAX, &content.size)))
		return log_unfit(work->log, "an output is too long");
	add_output(work, is_program(work->log, copy) ? OUTPUT_PROGRAM : OUTPUT_FILE, path, content);
	return true;
}

/* They are files in memory, unless they are terminals or closed. */
static bool gather_streams(struct gathering *work)
{
	struct stat before = {0}, status;
	bool has_written = false;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		struct bytes content;

		if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
		    status.st_ino == before.st_ino)
			continue;
		if (!(content.data = fd_read_back(fd, INT_MAX, &content.size)))
			return log_unfit(work->log, "its output is too long");
		add_output(work, OUTPUT_STREAM, format("%d", fd), content);
		before = status;
		has_written = true;
	}
	if (has_written)
		log_add(work->log, EVENT_STREAMS, "", NULL);
	return true;
}

static bool gather_outputs(struct gathering *work)
{
	LOG_EACH (event, work->log) {
		if (!is_change(event) || text_in(&work->written, event->subject))
			continue;
		list_add(&work->written, event->subject);
		if (!gather_file(work, event))
			return false;
	}
	return gather_streams(work);
}

/* A file system stamps files by a clock that ticks, at worst every two seconds. One that was
 * changed in the step's first tick may have been changed again with no trace. */
static bool is_too_new(const struct timespec *changed, const struct timespec *began)
{
	if (!changed->tv_nsec)
		return changed->tv_sec + 2 >= began->tv_sec;
	if (changed->tv_sec != began->tv_sec)
		return changed->tv_sec > began->tv_sec;
	return changed->tv_nsec >= began->tv_nsec;
}

static bool is_older_than_step(const struct timespec *seen, const struct timespec *now,
			       const struct timespec *began)
{
	return memcmp(seen, now, sizeof(*now)) == 0 && (!began || !is_too_new(now, began));
}

/* Views share the store's files by hard links, so any run that makes or removes one moves their
 * time of change. No step can write them: they are read-only, or an overlay first makes a copy,
 * which is younger than the box. */
static bool is_in_store(const struct step_log *log, const char *path)
{
	const unsigned wanted = STATX_MNT_ID | STATX_BTIME | STATX_NLINK;
	const char *real = path_absolute(path), *top = path_absolute(log->root);
	struct statx file, root, table;

	if (access("/", W_OK) < 0 && errno == EROFS)
		return access(real, W_OK) < 0 && errno == EROFS;
	return statx(AT_FDCWD, real, 0, wanted, &file) == 0 &&
	       statx(AT_FDCWD, top, 0, wanted, &root) == 0 &&
	       statx(AT_FDCWD, path_join(top, TOOLS_TABLE), 0, wanted, &table) == 0 &&
	       (file.stx_mask & table.stx_mask & wanted) == wanted && file.stx_nlink > 1 &&
	       file.stx_mnt_id == root.stx_mnt_id &&
	       file.stx_btime.tv_sec <= table.stx_btime.tv_sec && path_below(real, top);
}

/* Whether the answer is still the one that the twin got. */
static bool is_unchanged(const struct gathering *work, const struct event *event,
			 const struct answer *answer)
{
	const struct file_identity *file = &event->file;
	const struct stat *status = &answer->status;

	if (event->kind == EVENT_VARIABLE)
		return true;
	if (event->error || answer->error)
		return event->error == answer->error;
	if (event->kind == EVENT_LINK || event->kind == EVENT_REAL_PATH)
		return equal(answer->text + 1,
			     names_hide(&work->names, strchr(event->subject, '\0') + 1));
	if (!S_ISREG(status->st_mode) && event->kind != EVENT_LIST)
		return true;
	if (status->st_dev != file->device || status->st_ino != file->inode ||
	    (uint64_t)status->st_size != file->size)
		return false;

	const struct timespec *began =
		is_temporary(&work->names, event->subject) ? NULL : &work->log->began;

	return is_older_than_step(&file->changed, &status->st_ctim, began) ||
	       (is_older_than_step(&file->modified, &status->st_mtim, began) &&
		is_in_store(work->log, event->subject));
}

static bool check_input(const struct gathering *work, const struct event *event,
			const struct answer *answer)
{
	struct step_log *log = work->log;
	mode_t mode = answer->status.st_mode;

	if (!is_unchanged(work, event, answer))
		return log_unfit(log, CHANGED);
	if (event->kind != EVENT_READ || answer->error || S_ISDIR(mode) ||
	    equal(event->subject, "/dev/null"))
		return true;
	if (!S_ISREG(mode) || answer->content.size != (size_t)answer->status.st_size)
		return log_unfit(log, "an input is not a plain file");
	/* The observer cannot see what becomes of the date in a tool that always asks for it. */
	if (file_times_are_compared(answer->content) ||
	    ((log->traits & STEP_ANY_TIME) &&
	     (holds(answer->content, "__DATE__") || holds(answer->content, "__TIME"))))
		return log_unfit(log, USES_TIME);
	return true;
}

static bool is_event(const struct event *event, enum event_kind kind, const char *subject)
{
	return event->kind == (char)kind && equal(event->subject, subject);
}

static size_t count_events(const struct step_log *log, enum event_kind kind, const char *subject)
{
	size_t count = 0;

	LOG_EACH (event, log)
		count += is_event(event, kind, subject);
	return count;
}

/* gcc and LLVM take $PWD for the working folder, once they have seen that the two are one. A second
 * look at either has another purpose. */
static bool asks_for_folder(const struct step_log *log, const struct event *event)
{
	const char *named = getenv("PWD");

	if (event->kind == EVENT_FOLDER || is_event(event, EVENT_VARIABLE, "PWD"))
		return true;
	return named && (is_event(event, EVENT_STAT, ".") || is_event(event, EVENT_STAT, named)) &&
	       count_events(log, EVENT_VARIABLE, "PWD") &&
	       count_events(log, EVENT_STAT, ".") == 1 && count_events(log, EVENT_STAT, named) == 1;
}

/* The key's view stands for those files. */
static bool is_twins_own(const struct step_log *log, const char *path)
{
	return *path == '/' && strstr(path, TOOLS_LAYERS "/") &&
	       (path_below(path_clean(path), path_clean(path_join(log->root, TOOLS_LAYERS))) ||
		path_below(path_clean(path), path_clean(path_join(log->root, TOOLS_PAIRS))));
}

static bool is_excused(const struct gathering *work, const struct event *event)
{
	const char *subject = event->subject + (event->kind == EVENT_ACCESS);
	unsigned traits = work->log->traits;

	if (asks_for_folder(work->log, event))
		return (traits & STEP_ANY_FOLDER) && !work->shows_folder;
	switch (event->kind) {
	case EVENT_KEY:
	case EVENT_SOURCE:
	case EVENT_SEARCHED:
		return true;
	case EVENT_NAME:
		return !work->shows_names;
	case EVENT_VARIABLE:
		return false;
	default:
		return text_in(&work->written, subject) || is_twins_own(work->log, subject) ||
		       ((traits & STEP_ANY_SEED) && equal(subject, "/dev/urandom")) ||
		       ((traits & STEP_ANY_TIME) && text_matches(subject, MACHINE_FACTS));
	}
}

static int compare_texts(const void *one, const void *other)
{
	return strcmp(one, other);
}

static bool is_new(struct gathering *work, const struct event *event)
{
	const char *question = format("%c%d %llu %s", event->kind, event->error,
				      (unsigned long long)event->file.inode,
				      event->kind == EVENT_NAME ? "" : event->subject);
	const char **found = tsearch(question, &work->asked, compare_texts);

	return !found || *found == question;
}

/* The answer to each of these questions is the folder's name. */
static void gather_folders(struct gathering *work)
{
	for (size_t i = 0; i < work->folders.count; i++) {
		const char *folder = work->folders.items[i];

		if (!search_found_nothing(work->log, folder))
			work->needed |= UINT64_C(1) << i;
		if (work->needed >> i & 1)
			record_add(work->questions, EVENT_SEARCHED,
				   search_hide(&work->folders, i, folder),
				   text_bytes(answer_question(&work->asker, EVENT_SEARCHED, folder)
						      .text));
	}
}

/* A file that is missing below a folder may have been looked for through any folder above it, so
 * that question stays as it is too. Another answer depends on the questions before it. */
static void add_question(struct gathering *work, const struct event *event, const char *subject,
			 const struct answer *answer)
{
	for (size_t i = 0; i < work->folders.count; i++) {
		const char *hidden =
			work->needed >> i & 1 ? NULL : search_hide(&work->folders, i, subject);

		if (!hidden)
			continue;
		record_add(work->questions, event->kind, hidden, text_bytes(answer->text));
		if (!answer->error)
			return;
	}
	record_add(work->questions, event->kind, names_hide(&work->names, subject),
		   text_bytes(answer->text));
}

static bool gather_questions(struct gathering *work)
{
	struct list changed = {0};

	gather_folders(work);
	LOG_EACH (event, work->log) {
		const char *subject = event->kind == EVENT_NAME ? "" : event->subject;

		if (is_change(event))
			list_add(&changed, subject);
		if (event->kind == EVENT_READ && text_in(&work->written, subject) &&
		    !text_in(&changed, subject) && !event->error && !equal(subject, "/dev/null"))
			return log_unfit(work->log, "it overwrites one of its inputs");
		if (event->kind == EVENT_KEY && file_times_are_compared(text_bytes(subject)))
			return log_unfit(work->log, USES_TIME);
		if (!names_can_hide(text_bytes(subject)))
			return log_unfit(work->log, "a name has a control character");
		if (is_excused(work, event) || !is_new(work, event))
			continue;

		struct answer answer = answer_question(&work->asker, event->kind, subject);

		if (!check_input(work, event, &answer))
			return false;
		add_question(work, event, subject, &answer);
	}
	return true;
}

bool result_gather(struct step_log *log, struct list *questions, struct list *outputs)
{
	struct gathering work = {log, names_of(log), .questions = questions, .outputs = outputs};

	work.asker.names = &work.names;
	work.folders = search_folders(log);
	return gather_outputs(&work) && gather_questions(&work) && !*log->unfit;
}
