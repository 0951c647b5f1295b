#include "twins/catalogue.h"

#include "box/boxfile.h"
#include "sources/source.h"

static int add_line(struct catalogue *catalogue, const char *file, const struct line *line,
		    struct error *err)
{
	struct list *rows = &catalogue->rows;
	const char *sign = strchr(line->text, '=');

	if (*line->text == '[') {
		list_add(rows, NEW(struct catalogue_row));
		return 0;
	}
	if (!sign || !rows->count)
		return fail(err, "%s:%d: this is no line of the catalogue\nrun `crossbox lock`",
			    file, line->number);
	list_add(&((struct catalogue_row *)rows->items[rows->count - 1])->settings,
		 MAKE(struct setting, text_before(line->text, " ="),
		      sign + 1 + strspn(sign + 1, " "), .file = file, .line = line->number));
	return 0;
}

int catalogue_parse(const struct shipped_text *text, struct catalogue *catalogue, struct error *err)
{
	struct list lines = {0};

	*catalogue = (struct catalogue){0};
	if (!text->data)
		return fail(err,
			    "cannot read the catalogue of twins\ninstall the whole of crossbox");
	if (lines_read(text->file, text->data, strlen(text->data), &lines, err) < 0)
		return -1;
	LIST_EACH (const struct line, line, lines)
		if (add_line(catalogue, text->file, line, err) < 0)
			return -1;
	return 0;
}

const char *catalogue_text(const struct catalogue_row *row, const char *key)
{
	const struct setting *setting = setting_find(&row->settings, key);

	return setting ? setting->value : NULL;
}

struct list catalogue_words(const struct catalogue_row *row, const char *key)
{
	return text_split(catalogue_text(row, key), " \t\n");
}

static bool matches(const struct catalogue_row *row, const char *key, const char *text)
{
	struct list patterns = catalogue_words(row, key);

	return text_matches(text, text_join(&patterns, "|"));
}

static const char *stem_of(const struct catalogue_row *row, const char *package)
{
	LIST_EACH (const char, key, LIST_OF("ending", "also")) {
		const char *ending = catalogue_text(row, key);

		if (ending && has_suffix(package, ending))
			return text_copy(package, strlen(package) - strlen(ending));
	}
	return package;
}

const struct catalogue_row *catalogue_find(const struct catalogue *catalogue, const char *source,
					   const char *package)
{
	if (!package)
		return NULL;
	if (text_matches(source, "wheel|redist"))
		package = package_plain_name(package);
	LIST_EACH (const struct catalogue_row, row, catalogue->rows)
		if (matches(row, "source", source) &&
		    matches(row, "packages", stem_of(row, package)))
			return row;
	return NULL;
}

const char *catalogue_counterpart(const struct catalogue_row *row, const char *package)
{
	const char *ending = catalogue_text(row, "ending");

	return format("%s%s", stem_of(row, package), ending ? ending : "");
}
