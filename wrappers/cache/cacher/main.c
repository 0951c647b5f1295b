/* The cacher: `get|put LOG-DESCRIPTOR KEEPER-DESCRIPTOR`. It is a program of its own so that the
 * dispatcher, which runs at every exec, holds neither SHA-256 nor zstd. Its standard streams are
 * the step's, so it says nothing itself. */

#include "base/digest.h"
#include "base/packet.h"
#include "wrappers/cache/cacher/cacher.h"
#include "wrappers/protocol/cache.h"
#include "wrappers/protocol/step_outputs.h"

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
	struct digest digest = digest_start();

	LOG_EACH (event, log) {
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

	LIST_EACH (const struct record, question, *questions) {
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

	bool exists = lstat(path, &status) == 0;

	if (exists && (!S_ISREG(status.st_mode) || status.st_nlink > 1))
		return false;
	if (output->kind == OUTPUT_GONE)
		return unlink(path) == 0 || errno == ENOENT;
	if (output->kind == OUTPUT_TEXT) {
		content.data = names_show(names, content.data);
		content.size = strlen(content.data);
	}
	/* The old one may be running. A linker leaves an empty one in its place, with its mode. */
	if (output->kind == OUTPUT_PROGRAM && exists && (!status.st_size || unlink(path) < 0))
		return false;

	int fd = output->kind == OUTPUT_PROGRAM
			 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777)
			 : outputs_open_real(path);
	bool is_written = fd >= 0 && fd_write(fd, content.data, content.size) == 0;

	return close(fd) == 0 && is_written;
}

/* Returns the keeper's answer. `entry` may be -1. */
static int ask_keeper(int keeper, enum keeper_verb verb, const struct step_log *log, int slot,
		      int entry)
{
	struct keeper_request request = {verb, .slot = slot};
	int ends[2], answer = -EPIPE;

	memcpy(request.key, log->key, sizeof(request.key));
	if (pipe(ends) < 0)
		return -errno;

	AUTO_CLOSE int reply = ends[0];

	packet_send(keeper, &request, sizeof(request), (int[]){ends[1], entry}, entry < 0 ? 1 : 2);
	close(ends[1]);
	return read(reply, &answer, sizeof(answer)) == sizeof(answer) ? answer : -EPIPE;
}

/* Reads the first entry from *slot on, and moves that to it. */
static bool fetch(int keeper, const struct step_log *log, int *slot, struct bytes *entry)
{
	AUTO_CLOSE int fd = memfd_create("entry", MFD_CLOEXEC);

	*slot = ask_keeper(keeper, KEEPER_GET, log, *slot, fd);
	return *slot >= 0 && (entry->data = fd_read_back(fd, INT_MAX, &entry->size));
}

/* If an output cannot be written, the step runs, and says why in its own words. */
static int get(struct step_log *log, int keeper)
{
	struct list names = names_of(log), folders = search_folders(log);
	struct bytes entry;

	make_key(log, &names, &folders);
	for (int slot = 0; !*log->unfit && fetch(keeper, log, &slot, &entry); slot++) {
		struct list questions = {0}, outputs = {0};

		if (!entry_questions(log->key, &entry, &questions)) {
			ask_keeper(keeper, KEEPER_DROP, log, slot, -1);
			continue;
		}
		if (!answers_hold(&names, &folders, &questions) ||
		    !entry_next_frame(&entry, &outputs))
			continue;
		LIST_EACH (const struct record, output, outputs)
			if (!replay_output(&names, output))
				return CACHER_DECLINED;
		ask_keeper(keeper, KEEPER_USED, log, slot, -1);
		return CACHER_DONE;
	}
	return CACHER_DECLINED;
}

static int put(struct step_log *log, int keeper)
{
	struct list questions = {0}, outputs = {0};

	if (!*log->key || !result_gather(log, &questions, &outputs))
		return CACHER_DECLINED;

	struct bytes entry = entry_pack(log->key, &questions, &outputs);
	AUTO_CLOSE int fd = memfd_create("entry", MFD_CLOEXEC);

	if (!entry.data || fd_write(fd, entry.data, entry.size) < 0)
		return CACHER_CANNOT_WRITE;

	int answer = ask_keeper(keeper, KEEPER_PUT, log, 0, fd);

	if (answer == -EFBIG)
		log_unfit(log, "its result is larger than the whole cache");
	return answer < 0 ? CACHER_CANNOT_WRITE : CACHER_DONE;
}

int main(int argc, char **argv)
{
	uint64_t fd, keeper;

	if (argc != 4 || !parse_number(argv[2], INT_MAX, &fd) ||
	    !parse_number(argv[3], INT_MAX, &keeper))
		return CACHER_DECLINED;

	struct step_log *log =
		mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);

	if (log == MAP_FAILED)
		return CACHER_DECLINED;
	return equal(argv[1], "get") ? get(log, (int)keeper) : put(log, (int)keeper);
}
