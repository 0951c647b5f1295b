/* What /proc says of the process. qemu's `stat` is mostly zeros, and the kernel's files count a
 * thread and signal handlers that are qemu's own. So these are the kernel's, with those parts
 * changed. */
#include "wrappers/qemu/guest/calls.h"

enum { THREADS = 20, CODE_START = 26, STACK_START = 28, DATA_START = 45, VARIABLES_END = 51 };
enum { SIGNALS = 64, IGNORED = 1 };

struct text {
	size_t size;
	char data[PAGE];
};

static bool read_text(long folder, const char *path, struct text *text)
{
	long fd = call(OPENAT, folder, (long)path, CLOSE_ON_EXEC, 0);
	long size = call(READ, fd, (long)text->data, sizeof(text->data), 0);

	call(CLOSE, fd, 0, 0, 0);
	if (size <= 0 || size == sizeof(text->data))
		return false;
	text->size = (size_t)size;
	text->data[size] = '\0';
	return true;
}

static void add(struct text *text, const char *start, const char *end)
{
	for (; start != end && *start && text->size < sizeof(text->data); start++)
		text->data[text->size++] = *start;
}

static const char *end_of(const char *at, char separator)
{
	while (*at && *at != separator && *at != '\n')
		at++;
	return at;
}

static void add_one_less(struct text *text, const char *digits)
{
	unsigned long number = take_number(&digits);
	char room[DECIMAL_SIZE];

	add(text, decimal(number > 1 ? number - 1 : 1, room), NULL);
}

/* The addresses are qemu's answers, or else 0. */
static bool mend_stat(const char *kernels, struct text *text)
{
	struct text emulated;

	if (!read_text(WORKING_FOLDER, "/proc/self/stat", &emulated))
		return false;

	const char *at = after_last(kernels, ')'), *other = after_last(emulated.data, ')');

	add(text, kernels, at);
	for (int field = 3; *at == ' '; field++, at = end_of(at + 1, ' ')) {
		const char *start = other;

		other = *other == ' ' ? end_of(other + 1, ' ') : other;
		if (field == THREADS) {
			add(text, " ", NULL);
			add_one_less(text, at + 1);
		} else if (field >= CODE_START && field <= STACK_START) {
			add(text, start, other);
		} else if (field >= DATA_START && field <= VARIABLES_END) {
			add(text, " 0", NULL);
		} else {
			add(text, at, end_of(at + 1, ' '));
		}
	}
	add(text, at, NULL);
	return true;
}

static void add_signals(struct text *text, bool are_ignored)
{
	unsigned long set = 0, action[4];

	for (int number = 1; number <= SIGNALS; number++) {
		action[0] = 0;
		call(SIGACTION, number, 0, (long)action, sizeof(set));
		if (are_ignored ? action[0] == IGNORED : action[0] > IGNORED)
			set |= 1UL << (number - 1);
	}
	for (int shift = SIGNALS - 4; shift >= 0; shift -= 4) {
		const char *digit = &"0123456789abcdef"[set >> shift & 15];

		add(text, digit, digit + 1);
	}
}

static bool mend_status(const char *line, struct text *text)
{
	for (const char *end, *value; *line; line = end + 1) {
		end = end_of(line, '\n');
		if (!*end)
			return false;
		if ((value = after(line, "Threads:\t"))) {
			add(text, line, value);
			add_one_less(text, value);
		} else if ((value = after(line, "SigIgn:\t")) ||
			   (value = after(line, "SigCgt:\t"))) {
			add(text, line, value);
			add_signals(text, after(line, "SigIgn"));
		} else {
			add(text, line, end);
		}
		add(text, "\n", NULL);
	}
	return true;
}

bool own_file_write(enum own_file kind, int fd)
{
	struct text kernels, mended;
	/* From a descriptor, a path gets past qemu. */
	long folder = call(OPENAT, WORKING_FOLDER, (long)"/proc/self/fd", CLOSE_ON_EXEC, 0);
	bool is_read = read_text(folder, kind == OWN_STAT ? "../stat" : "../status", &kernels);

	call(CLOSE, folder, 0, 0, 0);
	mended.size = 0;
	return is_read && (kind == OWN_STAT ? mend_stat : mend_status)(kernels.data, &mended) &&
	       mended.size < sizeof(mended.data) &&
	       call(PWRITE, fd, (long)mended.data, (long)mended.size, 0) == (long)mended.size &&
	       call(FTRUNCATE, fd, (long)mended.size, 0, 0) == 0;
}
