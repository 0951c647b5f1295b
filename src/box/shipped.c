#include "box/shipped.h"

#include "box/boxfile.h"
#include "box/places.h"

#define CATALOGUE_NAME "twins/catalogue"
#define DEFAULT_TEXT "[box]\nformat = 1\nfrom = " DEFAULT_BOX "\n"

static bool is_box_name(const char *name)
{
	return !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._-")];
}

static struct list index_lines(const char *folder)
{
	return text_split(file_read_text(path_join(folder, "templates/index"), BOX_MOST_BYTES),
			  "\n");
}

/* A row's first word: a box's name, or patterns for names. */
static const char *names_of(const char *line)
{
	return *line == '#' ? "" : text_before(line, " ");
}

/* The file NAME.ini, or else a template, filled in as a row of templates/index says. */
static struct shipped_text read_from(const char *folder, const char *name)
{
	struct shipped_text text = {name, .file = format("%s/%s.ini", folder, name)};
	const char *release = strstr(name, "cuda");

	text.data = file_read_text(text.file, BOX_MOST_BYTES);
	if (text.data)
		return text;
	LIST_EACH (const char, line, index_lines(folder)) {
		if (!text_matches(name, names_of(line)))
			continue;

		struct list words = text_split(line, " ");

		text.file = format("%s/templates/%s.ini", folder, (char *)words.items[1]);
		text.data = file_read_text(text.file, BOX_MOST_BYTES);
		list_add(&words, format("RELEASE=%s", release ? release + strlen("cuda") : ""));
		for (char **value = list_argv(&words) + 2; text.data && *value; value++)
			text.data =
				text_replace(text.data, format("@%s@", text_before(*value, "=")),
					     strchr(*value, '=') + 1);
		break;
	}
	return text;
}

/* The migration of format 1. Its locks name an edition of the shipped boxes in place of their
 * texts, so lock-1 keeps both as they were released. Edition 1 had no fragments. */
static struct shipped_text read_installed(json_int_t edition, const char *name)
{
	if (!edition && equal(name, "default"))
		return (struct shipped_text){name, name, .data = DEFAULT_TEXT};
	if (!edition)
		return read_from(installed_data("boxes"), name);
	return read_from(installed_data(format("boxes/lock-1/edition-%lld",
					       is_box_name(name) ? edition : 2)),
			 name);
}

json_t *lock_member(const char *data, size_t size, const char *name)
{
	const char *key = format("\"%s\"", name), *end = data + size;

	for (const char *at = data;
	     at && (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
		for (at += strlen(key); at < end && isspace((unsigned char)*at);)
			at++;
		if (at < end && *at++ == ':')
			return json_loadb(at, (size_t)(end - at),
					  JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
	}
	return NULL;
}

struct shipped *shipped_open(const char *lock)
{
	AUTO_CLOSE int fd = lock ? open(lock, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	struct shipped *shipped = MAKE(struct shipped, .lock = lock ? lock : "this installation");
	size_t size;
	char *data = fd_map(fd, &size); /* only its first pages are needed */
	json_auto_t *version = size > LOCK_MOST_BYTES ? NULL : lock_member(data, size, "format");

	if (json_integer_value(version) == LOCK_FORMAT)
		shipped->locked = lock_member(data, size, "boxes");
	if (json_integer_value(version) == 1) {
		json_auto_t *edition = lock_member(data, size, "edition");

		shipped->edition =
			json_integer_value(edition) > 1 ? json_integer_value(edition) : 1;
	}
	munmap(data, size);
	return shipped;
}

static struct shipped_text *find(const struct shipped *shipped, const char *name)
{
	struct shipped_text *text = NEW(struct shipped_text);
	const json_t *locked = json_object_get(shipped->locked, name);
	struct list lines = json_texts(locked);
	const char *data = lines.count ? format("%s\n", text_join(&lines, "\n")) : NULL;

	*text = read_installed(shipped->edition, name);
	if (locked && !equal(data, text->data))
		*text = (struct shipped_text){name, format("%s, box %s", shipped->lock, name), data,
					      true};
	return text;
}

const struct shipped_text *shipped_box(struct shipped *shipped, const char *name)
{
	if (!is_box_name(name))
		return NULL;

	const struct shipped_text *text = find(shipped, name);

	if (!text->data || (shipped->locked && !json_object_get(shipped->locked, name))) {
		shipped->lacks_box = (shipped->locked || shipped->edition) && box_is_shipped(name);
		return NULL;
	}
	list_add(&shipped->used, text);
	return text;
}

const struct shipped_text *shipped_fragment(struct shipped *shipped, const char *name,
					    bool is_for_lock)
{
	const struct shipped_text *text = find(shipped, path_join("with", name));

	if (is_for_lock)
		list_add(&shipped->used, text);
	return text;
}

bool shipped_locks_catalogue(const struct shipped *shipped)
{
	return json_object_get(shipped->locked, CATALOGUE_NAME) != NULL;
}

const struct shipped_text *shipped_catalogue(const struct shipped *shipped)
{
	return find(&(struct shipped){shipped->lock, .locked = shipped->locked}, CATALOGUE_NAME);
}

/* A lock may come from anywhere. Its texts get what a shipped box needs, and nothing of the host.
 */
static const char *reach_of(const struct box *box)
{
	if (box->run.count)
		return "[run]";
	LIST_EACH (const struct layer, layer, box->layers)
		LIST_EACH (const struct setting, setting, layer->settings)
			if (text_matches(setting->key, "path|keyring|image") ||
			    after_prefix(setting->value, "file:") ||
			    (equal(setting->key, "builder") && !box_is_shipped(setting->value)))
				return setting->key;
	return NULL;
}

int shipped_parse(const struct shipped_text *text, const char *data, struct box *box,
		  struct error *err)
{
	if (boxfile_parse(text->file, data, strlen(data), NULL, box, err) < 0)
		return -1;
	LIST_EACH (struct layer, layer, box->layers)
		layer->is_shipped = true;
	if (!text->is_from_lock || !reach_of(box))
		return 0;
	return fail(err,
		    "%s: its '%s' would reach the host, which no shipped box does\n"
		    "restore the lock, or run `crossbox lock`",
		    text->file, reach_of(box));
}

json_t *shipped_describe(const struct shipped *shipped)
{
	json_t *texts = json_object();

	LIST_EACH (const struct shipped_text, text, shipped->used) {
		json_t *lines = text->data ? json_array() : json_null();
		char *rest = format("%s", text->data ? text->data : "");

		while (rest && *rest)
			json_array_append_new(lines, json_any_text(strsep(&rest, "\n")));
		json_object_set_new(texts, text->name, lines);
	}
	return texts;
}

bool box_is_shipped(const char *name)
{
	return is_box_name(name) && read_installed(0, name).data;
}

struct list box_shipped_names(void)
{
	struct list files = tree_names(AT_FDCWD, installed_data("boxes")), names = {0};

	LIST_EACH (const char, file, files)
		if (has_suffix(file, ".ini"))
			list_add(&names, text_copy(file, strlen(file) - strlen(".ini")));
	LIST_EACH (const char, line, index_lines(installed_data("boxes")))
		if (*names_of(line) && !strchr(names_of(line), '['))
			list_add(&names, names_of(line));
	text_sort(&names);
	return names;
}
