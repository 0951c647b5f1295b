#include "base/json.h"
#include "cli/verb.h"
#include "view/open.h"

struct row {
	const char *name, *description;
	bool is_pulled, is_default;
	uint64_t size;
};

static const struct option_row list_options[] = {
	{"--json", &option_flag, AT(as_json), NULL, "print JSON"},
	{0},
};

#ifndef BUILDING_RUNNER
/* The box that a run would use here. */
static const char *default_name(void)
{
	struct box box;

	return box_load(&(struct box_choice){0}, &box, IGNORED) == 0 ? box.name : DEFAULT_BOX;
}

/* A record in the name of a lock keeps the packages of --with, and is no box. Nor is one of pairs.
 */
static struct list box_names(const char *chosen)
{
	struct list names = box_shipped_names(), files = {0};
	struct record record;

	LIST_EACH (const char, name, store_names(STORE_BOXES))
		if (record_read(name, &record) && !text_in(&names, record.box) &&
		    record_is_live(&record) && !path_below(record.box, store_path(STORE_LOCKS)) &&
		    !path_below(record.box, store_path(STORE_PAIRS)))
			list_add(&files, record.box);
	if (!text_in(&names, chosen))
		text_add_once(&files, chosen);
	text_sort(&files);
	list_append(&names, files);
	return names;
}

static struct row *examine(const char *name, const char *chosen)
{
	struct row *row = MAKE(struct row, name, "", .is_default = equal(name, chosen));
	struct box box;
	const char *key;

	if (box_load(&(struct box_choice){.name = name}, &box, IGNORED) < 0) {
		row->description = "(its box file does not load)";
		return row;
	}
	if (box_text(&box, "description"))
		row->description = box_text(&box, "description");
	row->is_pulled =
		view_name_of(&box, &key, IGNORED) == 0 && key && path_exists(view_path(key));
	row->size = row->is_pulled ? view_size(key) : 0;
	return row;
}

static void print_json(const struct list *rows)
{
	json_t *boxes = json_array();

	LIST_EACH (const struct row, row, *rows)
		json_array_append_new(
			boxes, json_pack("{so so sb sI sb}", "name", json_any_text(row->name),
					 "description", json_any_text(row->description), "pulled",
					 row->is_pulled, "size", (json_int_t)row->size, "default",
					 row->is_default));
	json_print(boxes);
}

static void print_table(const struct list *rows)
{
	int width = (int)strlen("BOX");

	LIST_EACH (const struct row, row, *rows)
		if ((int)strlen(row->name) > width)
			width = (int)strlen(row->name);
	printf("  %-*s  %10s  %s\n", width, "BOX", "SIZE", "DESCRIPTION");
	LIST_EACH (const struct row, row, *rows)
		printf("%c %-*s  %10s  %s\n", row->is_default ? '*' : ' ', width, row->name,
		       row->is_pulled ? format_size(row->size) : "not pulled", row->description);
	printf("\n* is the default here. Boxes share layers in %s\n", store_folder());
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *chosen = default_name();
	struct list rows = {0};

	(void)err;
	LIST_EACH (const char, name, box_names(chosen))
		list_add(&rows, examine(name, chosen));
	(arguments->as_json ? print_json : print_table)(&rows);
	return 0;
}
#endif

VERB(.name = "list", .rank = 50, .run = IN_HELPER(run), .options = {list_options}, .operands = "",
     .summary = "Show the boxes, and what the store holds",
     .examples = "crossbox list\ncrossbox list --json");
