/* A job's log: both of its streams, as they came. */
#include "matrix/matrix.h"

enum { MOST_LINE = 1024 };

/* Best first: a tool's own diagnosis, then a build system's word that a step failed. */
static const char *const error_lines[] = {
	"*[Ee]rror:*|*error #*:*|* error   :*|* fatal   :*|CMake Error*|*ERROR:*|"
	"*undefined reference to*|*: cannot find -l*",
	"FAIL*|*: \\*\\*\\* *|*: not found|*: command not found|crossbox: *",
};
/* These come with every failure, or without one. */
#define ASIDES "crossbox: warning: *|srun: error: *: task *|srun: job *"

const char *log_name(const char *box, struct list *taken)
{
	const char *base = path_base(box);
	int length = (int)strlen(base) - (has_suffix(base, ".ini") ? 4 : 0);
	const char *name = format("%.*s.log", length, base);

	for (int number = 2; text_in(taken, name); number++)
		name = format("%.*s-%d.log", length, base, number);
	list_add(taken, name);
	return name;
}

/* Takes out colour sequences and carriage returns, and returns the size that is left. */
static size_t strip_controls(char *text, size_t size)
{
	size_t kept = 0;

	for (size_t i = 0; i < size; i++) {
		if (text[i] == '\033' && text[i + 1] == '[')
			i += 2 + strspn(text + i + 2, "0123456789;?");
		else if (text[i] != '\r')
			text[kept++] = text[i];
	}
	text[kept] = '\0';
	return kept;
}

/* The start of the next line, without space at its end. */
static bool read_line(FILE *file, char *line)
{
	size_t length = 0;
	int byte;

	while ((byte = getc_unlocked(file)) != EOF && byte != '\n')
		if (length < MOST_LINE - 1 && byte && (length || !isspace(byte)))
			line[length++] = (char)byte;
	line[length] = '\0';
	length = strip_controls(line, length);
	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	return length || byte != EOF;
}

static size_t rank_of(const char *line)
{
	size_t rank = 0;

	while (rank < COUNT_OF(error_lines) && !text_matches(line, error_lines[rank]))
		rank++;
	return rank;
}

const char *log_first_error(const char *log)
{
	char line[MOST_LINE], best[MOST_LINE] = "";
	size_t best_rank = COUNT_OF(error_lines);
	FILE *file = fopen(log, "re");

	while (file && best_rank && read_line(file, line)) {
		size_t rank = rank_of(line);

		/* Of lines that are no known error, the last says most. */
		if (*line && (rank < best_rank || best_rank == COUNT_OF(error_lines)) &&
		    !text_matches(line, ASIDES)) {
			memcpy(best, line, sizeof(best));
			best_rank = rank;
		}
	}
	if (file)
		fclose(file);
	return *best ? utf8_sanitise(best, strlen(best), LOG_UNWANTED) : NULL;
}

const char *log_tail(const char *log, size_t most)
{
	AUTO_CLOSE int fd = open(log, O_RDONLY | O_CLOEXEC);
	bool is_cut = fd >= 0 && lseek(fd, -(off_t)most, SEEK_END) > 0;
	size_t size;
	char *text = fd < 0 ? NULL : fd_read(fd, most, &size);

	if (!text)
		return "";
	return format("%s%s", is_cut ? "[the start is only in the log file]\n" : "",
		      utf8_sanitise(text, strip_controls(text, size), LOG_UNWANTED));
}
