#include "box/boxfile.h"

#include "box/keys.h"

#define SECTIONS "[box], [layer NAME], [env] or [run]"

enum { MOST_NAME = 40, MOST_KEY = 150 };

struct parser {
	const char *file, *confined_to;
	struct box *box;
	enum section section;
	struct list *settings;
};

static int begin_layer(struct parser *parser, const char *name, int number, struct error *err)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789._+-";
	const struct layer *earlier = box_layer(parser->box, name);
	struct layer *layer = NEW(struct layer);

	if (!isalnum((unsigned char)*name) || name[strspn(name, allowed)] ||
	    strlen(name) > MOST_NAME)
		return fail(err,
			    "%s:%d: '%s' is not a layer's name\n"
			    "use up to %d letters, digits and . _ + -",
			    parser->file, number, name, MOST_NAME);
	if (earlier)
		return fail(err,
			    "%s:%d: layer '%s' is already defined on line %d\n"
			    "rename one, or join them",
			    parser->file, number, name, earlier->line);
	if (parser->box->layers.count == BOX_MOST_LAYERS)
		return fail(err, "%s:%d: more than %d layers\njoin some of them", parser->file,
			    number, BOX_MOST_LAYERS);
	*layer = (struct layer){.name = name, .file = parser->file, .line = number};
	list_add(&parser->box->layers, layer);
	parser->section = SECTION_LAYER;
	parser->settings = &layer->settings;
	return 0;
}

static int read_header(struct parser *parser, const struct line *line, struct error *err)
{
	if (!has_suffix(line->text, "]"))
		return fail(err,
			    "%s:%d: this section's header does not end with ']'\n"
			    "write " SECTIONS " on a line of its own",
			    parser->file, line->number);

	char *inside = lower_case(text_copy(line->text + 1, strlen(line->text) - 2));
	struct list words = text_split(inside, " \t\"'"),
		    kinds = text_split("box layer env run", " ");
	const char *kind = words.count ? words.items[0] : "";

	if (equal(kind, "layer") && words.count == 2)
		return begin_layer(parser, words.items[1], line->number, err);
	if (words.count != 1 || !text_matches(kind, "box|env|run"))
		return fail(err, "%s:%d: unknown section %s\n%s", parser->file, line->number,
			    line->text,
			    text_in(&kinds, kind) ? "write " SECTIONS : text_suggest(kind, &kinds));
	if (equal(kind, "box")) {
		parser->section = SECTION_BOX;
		parser->settings = &parser->box->settings;
	} else if (equal(kind, "env")) {
		parser->section = SECTION_ENV;
		parser->settings = &parser->box->env;
	} else {
		parser->section = SECTION_RUN;
		parser->settings = &parser->box->run;
	}
	return 0;
}

/* A variable may be set, and extended at each end. */
static const struct setting *find_earlier(const struct list *settings, const struct setting *later)
{
	LIST_EACH (const struct setting, setting, *settings)
		if (equal(setting->key, later->key) &&
		    (setting->change == later->change || later->change == CHANGE_REPLACE))
			return setting;
	return NULL;
}

static int read_setting(struct parser *parser, const struct line *line, struct error *err)
{
	size_t length = strcspn(line->text, "=:");
	struct setting *setting = NEW(struct setting);
	char *key = text_copy(line->text, length);

	if (!line->text[length] || length > MOST_KEY ||
	    (strchr(key, ';') && text_matches(key, "*[[:space:]];*")))
		return fail(err,
			    "%s:%d: this line is neither a section nor 'key = value'\n"
			    "indent a line that continues a value; begin a comment with #",
			    parser->file, line->number);

	const char *value = line->text + length + 1;
	int change = CHANGE_REPLACE;

	if (parser->section == SECTION_ENV && value[-1] == '=' && text_matches(key, "*[+^]")) {
		change = key[--length] == '+' ? CHANGE_APPEND : CHANGE_PREPEND;
		key[length] = '\0';
	}
	while (length && isspace((unsigned char)key[length - 1]))
		key[--length] = '\0';
	if (parser->section != SECTION_ENV)
		key = lower_case(key);
	*setting = (struct setting){.key = key,
				    .value = value + strspn(value, " \t"),
				    .file = parser->file,
				    .line = line->number,
				    .confined_to = parser->confined_to,
				    .change = change};
	if (!parser->settings)
		return fail(err, "%s: '%s' comes before any section\nput [box] on the line above",
			    setting_where(setting), key);

	const struct setting *earlier = find_earlier(parser->settings, setting);

	if (earlier)
		return fail(err, "%s: '%s' is already set on line %d\nkeep one of the two",
			    setting_where(setting), key, earlier->line);
	if (parser->settings->count == BOX_MOST_VARIABLES)
		return fail(err, "%s: more than %d variables\nremove some", setting_where(setting),
			    BOX_MOST_VARIABLES);
	/* Checked first: a later format may have keys that this release does not know. */
	if (parser->section == SECTION_BOX && equal(key, "format") &&
	    !text_matches(setting->value, format("%d|[\"']%d[\"']", BOX_FORMAT, BOX_FORMAT)))
		return fail(err,
			    "%s: this crossbox reads box files of format %d, not '%s'\n"
			    "upgrade crossbox, or correct the line",
			    setting_where(setting), BOX_FORMAT, setting->value);
	list_add(parser->settings, setting);
	return key_check(parser->section, setting, err);
}

/* Word processors and web pages put these in place of plain ones, and nobody sees it. */
static int check_characters(const char *file, const struct line *line, struct error *err)
{
	if (!text_matches(line->text, "*\u201c*|*\u201d*|*\u00a0*|*\u200b*|*\x1a*") ||
	    after_prefix(line->text, "description"))
		return 0;
	return fail(
		err,
		"%s:%d: this line has a curly quote, a no-break space or an invisible character\n"
		"type it again with plain quotes and spaces",
		file, line->number);
}

int boxfile_parse(const char *file, const char *data, size_t size, const char *confined_to,
		  struct box *box, struct error *err)
{
	struct parser parser = {.file = file, .confined_to = confined_to, .box = box};
	struct list lines = {0};

	if (lines_read(file, data, size, &lines, err) < 0)
		return -1;
	LIST_EACH (const struct line, line, lines)
		if (check_characters(file, line, err) < 0 ||
		    (line->text[0] == '[' ? read_header : read_setting)(&parser, line, err) < 0)
			return -1;
	if (!box_text(box, "format"))
		return fail(err,
			    "%s:1: the box file does not say its format\n"
			    "begin it with the lines '[box]' and 'format = %d'",
			    file, BOX_FORMAT);
	return 0;
}
