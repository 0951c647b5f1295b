/* A record is three lines: the view, the layers, and the box. */
#include "box/shipped.h"
#include "store/store.h"

static const char *name_of(const char *box)
{
	struct list facts = LIST_OF(box);

	return store_name_for(&facts);
}

static const char *format_record(const struct record *record)
{
	return format("%s\n%s\n%s", record->view_name, text_join(&record->layers, " "),
		      record->box);
}

bool record_read(const char *name, struct record *record)
{
	char *rest = file_read_text(path_join(store_path(STORE_BOXES), name), 1 << 20);
	const char *view = strsep(&rest, "\n"), *layers = strsep(&rest, "\n");

	if (!rest || !equal(name, name_of(rest)))
		return false;
	*record =
		(struct record){.box = rest, .view_name = view, .layers = text_split(layers, " ")};
	return true;
}

int record_write(const struct box *box, const char *view_name, struct error *err)
{
	const char *name = name_of(box->name), *path = path_join(store_path(STORE_BOXES), name);
	struct record old = {.box = "", .view_name = ""};
	struct record new = {.box = box->name, .view_name = view_name};

	record_read(name, &old);
	LIST_EACH (const struct layer, layer, box->layers) {
		if (layer->is_from_command_line)
			new.view_name = old.view_name;
		else
			LIST_EACH (const char, ending, LIST_OF("", TWINS_ENDING, INSTALLED_ENDING))
				list_append(&new.layers,
					    view_layers(view_name,
							format("%s%s", layer->name, ending)));
	}

	const char *text = format_record(&new);

	if (equal(text, format_record(&old)) || file_replace(path, text, strlen(text), 0644) == 0)
		return 0;
	return fail_errno(err, "cannot write %s", path);
}

bool record_is_live(const struct record *record)
{
	if (record->box[0] != '/')
		return box_is_shipped(record->box);
	/* In a shared store the file may lie in a folder that we cannot read, and is still in use.
	 */
	return path_exists(record->box) || errno == EACCES;
}
