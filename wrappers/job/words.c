#include "wrappers/job/words.h"

enum { MOST_FILE_BYTES = 1 << 26, MOST_FILES = 2000 };

struct scan {
	const struct syntax *syntax;
	struct words words;
	struct list left; /* the arguments still to read, last first */
	int files;
};

/* What follows `name` in its entry of `list`, or NULL. */
static const char *find_listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = list; at && (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ' ') && strchr(" =", at[length]))
			return at + length;
	return NULL;
}

static void put_back(struct scan *scan, const struct list *arguments, size_t first)
{
	for (size_t i = arguments->count; i > first; i--)
		list_add(&scan->left, arguments->items[i - 1]);
}

/* At spaces, outside quotes and unless a backslash comes before. */
static void put_back_text(struct scan *scan, const char *text)
{
	struct list arguments = {0};

	for (char *to = allocate(strlen(text) + 1); *(text += strspn(text, " \t\n\r\f\v")); to++) {
		list_add(&arguments, to);
		for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
			if (*text == '\\' && text[1])
				*to++ = *++text;
			else if (*text == quote)
				quote = 0;
			else if (!quote && strchr("'\"", *text))
				quote = *text;
			else
				*to++ = *text;
		}
	}
	put_back(scan, &arguments, 0);
}

/* Only a regular file: what we read from a pipe, the program would miss. */
static bool put_back_file(struct scan *scan, const char *path)
{
	struct stat status;
	const char *text = NULL;

	if (stat(path, &status) < 0)
		return false;
	if (S_ISREG(status.st_mode) && ++scan->files <= MOST_FILES)
		text = file_read_text(path, MOST_FILE_BYTES);
	if (text)
		put_back_text(scan, text);
	else
		scan->words.unreadable = path;
	return text != NULL;
}

static const char *next_argument(struct scan *scan)
{
	while (scan->left.count) {
		const char *text = scan->left.items[--scan->left.count];

		if (*text != '@' || !equal(scan->syntax->file, "@") ||
		    !put_back_file(scan, text + 1))
			return text;
	}
	return NULL;
}

/* The length of the option's name in `text`. */
static size_t name_length(const struct syntax *syntax, const char *text)
{
	if (syntax->bundles && text[1] != '-')
		return 2;
	for (const char *at = syntax->joined; at && *at; at += strspn(at, " ")) {
		size_t length = strcspn(at, " ");

		if (strncmp(text, at, length) == 0)
			return length;
		at += length;
	}
	return strcspn(text, "=");
}

static void read_option(struct scan *scan, const char *text, struct word *word)
{
	const struct syntax *syntax = scan->syntax;

	text += syntax->one_dash && text[1] == '-';

	size_t length = name_length(syntax, text);
	const char *name = text_copy(text, length), *rest = text + length;
	const char *usual = find_listed(syntax->aliases, name);
	bool is_letter = syntax->bundles && text[1] != '-';

	word->option = usual ? text_before(usual + 1, " ") : name;

	bool takes_value = find_listed(syntax->separate, word->option) ||
			   find_listed(syntax->joined, word->option);

	if (*rest && is_letter && !takes_value) {
		word->texts[0] = name;
		list_add(&scan->left, format("-%s", rest));
	} else if (*rest) {
		word->value = is_letter || find_listed(syntax->joined, name) ? rest : rest + 1;
	} else if (takes_value) {
		word->value = word->texts[1] = next_argument(scan);
	}
}

struct words words_read(const struct syntax *syntax, const struct list *argv)
{
	struct scan scan = {.syntax = syntax};
	struct list variables = text_split(syntax->variables, " ");
	bool has_ended = false;

	put_back(&scan, argv, 1);
	LIST_EACH (const char, variable, variables) {
		const char *value = getenv(variable);

		put_back_text(&scan, value ? value : "");
	}
	for (const char *text; (text = next_argument(&scan));) {
		struct word *word = MAKE(struct word, .texts = {text});

		if (has_ended || text[0] != '-' || !text[1])
			word->value = text;
		else
			read_option(&scan, text, word);
		has_ended |= syntax->bundles && equal(text, "--");
		if (!word->value || !equal(word->option, syntax->file)) {
			list_add(&scan.words.list, word);
			continue;
		}

		struct list files = text_split(word->value, ",");

		while (files.count)
			if (!put_back_file(&scan, files.items[--files.count]))
				scan.words.unreadable = word->value;
	}
	return scan.words;
}

struct word *words_find(const struct words *words, const char *options, const char *values)
{
	for (size_t i = words->list.count; i--;) {
		struct word *word = words->list.items[i];

		if (word->option && text_matches(word->option, options) &&
		    (!values || (word->value && text_matches(word->value, values))))
			return word;
	}
	return NULL;
}

const char *words_value(const struct words *words, const char *options)
{
	const struct word *word = words_find(words, options, NULL);

	return word ? word->value : NULL;
}

struct list words_inputs(const struct words *words, const char *patterns)
{
	struct list inputs = {0};

	LIST_EACH (const struct word, word, words->list)
		if (!word->option && text_matches(word->value, patterns))
			list_add(&inputs, word);
	return inputs;
}

void word_set_value(struct word *word, const char *value)
{
	const char **text = &word->texts[word->texts[1] != NULL];

	*text = format("%.*s%s", (int)(strlen(*text) - strlen(word->value)), *text, value);
	word->value = value;
}

void words_write(const struct words *words, struct list *argv)
{
	LIST_EACH (const struct word, word, words->list)
		if (word->texts[0])
			LIST_ADD(argv, word->texts[0], word->texts[1]);
}
