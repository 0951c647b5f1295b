/* Putting a step's questions to its surroundings. The same code answers when a result is kept and
 * when it is looked for. */
#include "base/digest.h"
#include "wrappers/cache/cacher/cacher.h"

struct seen_file {
	dev_t device;
	ino_t inode;
	time_t modified;
	const char *digest; /* "" if it was not read */
};

bool is_temporary(const struct list *names, const char *path)
{
	return names_hide(names, path) != path;
}

/* gcc drops a folder that is one with an earlier one, and `#pragma once` takes two files for one if
 * their contents and times are equal. So an answer says which earlier file is such a double. */
static const char *describe_file(struct asker *asker, const struct stat *status, const char *digest)
{
	const struct seen_file *file =
		MAKE(struct seen_file, status->st_dev, status->st_ino, status->st_mtime, digest);
	size_t same = 0, alike = 0, number = 0;

	LIST_EACH (const struct seen_file, other, asker->files) {
		number++;
		if (!same && other->inode == file->inode && other->device == file->device)
			same = number;
		if (!alike && *digest && *digest == *other->digest &&
		    other->modified == file->modified && equal(other->digest, digest))
			alike = number;
	}
	list_add(&asker->files, file);
	return format("%o %zu %zu %s", status->st_mode & S_IFMT, same, alike, digest);
}

/* Into one buffer, which keeps the cacher's memory at the size of the largest file. */
static int read_content(const char *path, struct answer *answer)
{
	static char *buffer;
	static size_t capacity;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	size_t size = 0, wanted = (size_t)answer->status.st_size + 2;
	ssize_t count = 0;

	if (fd < 0)
		return -1;
	if (!buffer || wanted > capacity)
		buffer = allocate(capacity = wanted * 2);
	while (size < wanted - 1 && (count = read(fd, buffer + size, wanted - 1 - size)) > 0)
		size += (size_t)count;
	buffer[size] = '\0';
	answer->content = (struct bytes){buffer, size};
	/* Afterwards, so that a change during the read shows. */
	return count < 0 ? -1 : fstat(fd, &answer->status);
}

static const char *digest_content(const struct asker *asker, const char *path, struct bytes content)
{
	if (!is_temporary(asker->names, path) || !names_can_hide(content))
		return digest_of(content.data, content.size);

	const char *hidden = names_hide(asker->names, content.data);

	return format("%s+", digest_of(hidden, strlen(hidden)));
}

/* The status is taken afterwards, so that a change during the read shows. */
static const char *digest_names(const char *folder, struct stat *status)
{
	struct list names = tree_names(AT_FDCWD, folder);
	const char *text = text_join(&names, "/");

	return stat(folder, status) < 0 ? NULL : digest_of(text, strlen(text));
}

static const char *ask_file(struct asker *asker, enum event_kind kind, const char *path,
			    struct answer *answer)
{
	struct stat *status = &answer->status;

	if (fstatat(AT_FDCWD, path, status, kind == EVENT_LSTAT ? AT_SYMLINK_NOFOLLOW : 0) < 0)
		return NULL;
	if (!S_ISREG(status->st_mode))
		return describe_file(asker, status, "");
	if (kind != EVENT_READ)
		return format("%s%lld", describe_file(asker, status, ""),
			      is_temporary(asker->names, path) ? 0 : (long long)status->st_size);
	if (read_content(path, answer) < 0)
		return NULL;
	return describe_file(asker, status, digest_content(asker, path, answer->content));
}

static const char *ask_streams(void)
{
	struct stat out = {0}, errors = {0};

	fstat(STDOUT_FILENO, &out);
	fstat(STDERR_FILENO, &errors);
	return format("%d %d %d", isatty(STDOUT_FILENO), isatty(STDERR_FILENO),
		      out.st_ino == errors.st_ino && out.st_dev == errors.st_dev);
}

/* NULL with errno for an error. */
static const char *ask(struct asker *asker, enum event_kind kind, const char *subject,
		       struct answer *answer)
{
	char path[PATH_MAX];

	switch (kind) {
	case EVENT_READ:
	case EVENT_STAT:
	case EVENT_LSTAT:
		return ask_file(asker, kind, subject, answer);
	case EVENT_LIST:
		return digest_names(subject, &answer->status);
	case EVENT_ACCESS:
		return *subject && access(subject + 1, *subject - '0') == 0 ? "" : NULL;
	case EVENT_LINK:
		return link_read(AT_FDCWD, subject);
	case EVENT_REAL_PATH:
		return realpath(subject, path) ? text_copy(path, strlen(path)) : NULL;
	case EVENT_FOLDER:
		return getcwd(path, sizeof(path)) ? text_copy(path, strlen(path)) : NULL;
	case EVENT_SEARCHED:
		return subject;
	case EVENT_VARIABLE:
		errno = ENOENT;
		return getenv(subject);
	case EVENT_STREAMS:
		return ask_streams();
	default:
		errno = EINVAL;
		return NULL;
	}
}

struct answer answer_question(struct asker *asker, enum event_kind kind, const char *subject)
{
	struct answer answer = {0};

	if (kind == EVENT_NAME) {
		answer.text = text_join(asker->names, "\n");
		return answer;
	}

	const char *text = ask(asker, kind, subject, &answer);

	answer.error = text ? 0 : errno;
	answer.text =
		text ? format("=%s", names_hide(asker->names, text)) : format("!%d", answer.error);
	return answer;
}
