/* The cacher: `get|put LOG-DESCRIPTOR FOLDER MOST-BYTES`. It is a program of its own so that the
 * dispatcher, which runs at every exec, holds neither SHA-256 nor zstd. Its standard streams are
 * the step's, so it says nothing itself. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "wrappers/cache/answers.h"
#include "wrappers/cache/folder.h"
#include "wrappers/cache/result.h"
#include "wrappers/cache/search.h"
#include "wrappers/cache/step.h"

static const char *hide_folder(const struct list *folders, const char *argument)
{
	for (size_t i = 0; i < folders->count; i++)
		if (equal(argument, folders->items[i]))
			return search_hide(folders, i, argument);
	return argument;
}

/* The sources are in the key only so that their versions need not share its few slots. */
static void make_key(struct step_log *log, const struct list *names, const struct list *folders)
{
	struct asker asker = {.names = names};
	struct digest digest;

	digest_start(&digest);
	LOG_EACH(event, log)
	{
		digest_add(&digest, &event->kind, 1);
		if (event->kind == EVENT_KEY)
			digest_add_text(&digest,
					names_hide(names, hide_folder(folders, event->subject)));
		if (event->kind == EVENT_SOURCE)
			digest_add_text(&digest,
					answer_question(&asker, EVENT_READ, event->subject).text);
	}
	stpncpy(log->key, digest_finish(&digest), sizeof(log->key) - 1);
}

static bool answers_hold(const struct list *names, const struct list *folders,
			 const struct list *questions)
{
	struct asker asker = {.names = names};

	LIST_EACH (const struct record, question, questions) {
		const char *subject = search_show(folders, names_show(names, question->subject));

		if (!equal(answer_question(&asker, question->kind, subject).text,
			   question->value.data))
			return false;
	}
	return true;
}

static bool replay_output(const struct list *names, const struct record *output)
{
	const char *path = names_show(names, output->subject);
	struct bytes content = output->value;
	struct stat status;

	if (output->kind == OUTPUT_STREAM)
		return fd_write(equal(path, "1") ? STDOUT_FILENO : STDERR_FILENO, content.data,
				content.size) == 0;
	if (lstat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_nlink > 1))
		return false;
	if (output->kind == OUTPUT_GONE)
		return unlink(path) == 0 || errno == ENOENT;
	if (output->kind == OUTPUT_TEXT) {
		content.data = names_show(names, content.data);
		content.size = strlen(content.data);
	}

	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	bool is_written = fd >= 0 && fd_write(fd, content.data, content.size) == 0;

	return close(fd) == 0 && is_written;
}

/* If an output cannot be written, the step runs, and says why in its own words. */
static int get(struct step_log *log, const char *cache)
{
	struct list names = names_of(log), folders = search_folders(log);

	make_key(log, &names, &folders);
	for (int slot = 0; slot < CACHE_SLOTS && !*log->unfit; slot++) {
		const char *path = cache_slot(cache, log->key, slot);
		struct list questions = {0}, outputs = {0};
		struct bytes entry;

		entry.data = file_read(AT_FDCWD, path, INT_MAX, &entry.size);
		if (!entry.data)
			continue;
		if (!entry_questions(log->key, &entry, &questions)) {
			unlink(path);
			continue;
		}
		if (!answers_hold(&names, &folders, &questions) || !entry_outputs(&entry, &outputs))
			continue;
		LIST_EACH (const struct record, output, &outputs)
			if (!replay_output(&names, output))
				return CACHER_DECLINED;
		utimensat(AT_FDCWD, path, NULL, 0);
		return CACHER_DONE;
	}
	return CACHER_DECLINED;
}

static int put(struct step_log *log, const char *cache, uint64_t most)
{
	struct list questions = {0}, outputs = {0};

	if (!*log->key || !result_gather(log, &questions, &outputs))
		return CACHER_DECLINED;

	struct bytes entry = entry_pack(log->key, &questions, &outputs);

	if (entry.data && cache_put(cache, log->key, entry.data, entry.size, most) == 0)
		return CACHER_DONE;
	if (errno == EFBIG)
		log_unfit(log, "its result is larger than the whole cache");
	return CACHER_CANNOT_WRITE;
}

int main(int argc, char **argv)
{
	uint64_t fd, most;

	if (argc != 5 || !parse_number(argv[2], INT_MAX, &fd) ||
	    !parse_number(argv[4], UINT64_MAX, &most))
		return CACHER_DECLINED;

	struct step_log *log =
		mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);

	if (log == MAP_FAILED)
		return CACHER_DECLINED;
	return equal(argv[1], "get") ? get(log, argv[3]) : put(log, argv[3], most);
}
