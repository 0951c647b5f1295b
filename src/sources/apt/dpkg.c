/* dpkg's database, so that `dpkg -i` and `apt-get install` work inside a box. */
#include <jansson.h>

#include "sources/apt/apt.h"

#define DATABASE "var/lib/dpkg"

static int add_package(const struct task *task, const struct pinned_file *file,
		       const struct editor *tree, json_t *paragraphs, struct error *err)
{
	const char *control = deb_control_file(task, file, "control");
	const char *name = control ? control_field(control, "Package") : NULL;

	if (!name || strchr(name, '/'))
		return 0;

	struct list lines = text_split(control, "\n");
	const char *stem = equal(control_field(control, "Multi-Arch"), "same")
				   ? format("%s:%s", name, task->layer->arch->debian)
				   : name;

	LIST_ADD(&lines, "Status: install ok installed", "\n");
	json_object_set_new_nocheck(paragraphs, name, json_string_nocheck(text_join(&lines, "\n")));
	LIST_EACH (const char, kind, LIST_OF("list", "md5sums", "shlibs", "symbols")) {
		const char *text = deb_control_file(task, file, kind);

		if (text &&
		    edit_text(tree, format(DATABASE "/info/%s.%s", stem, kind), text, err) < 0)
			return -1;
	}
	return 0;
}

/* An image below the layers may have a database of its own. */
static void read_status(const struct editor *tree, json_t *paragraphs)
{
	for (const char *at = edit_read(tree, DATABASE "/status");
	     at && *(at += strspn(at, "\n"));) {
		const char *end = strstr(at, "\n\n");
		const char *paragraph = text_copy(at, end ? (size_t)(end - at) : strlen(at));
		const char *name = control_field(paragraph, "Package");

		if (name)
			json_object_set_new_nocheck(
				paragraphs, name, json_string_nocheck(format("%s\n\n", paragraph)));
		at += strlen(paragraph);
	}
}

static int write_database(const struct editor *tree, json_t *paragraphs, const char *arch,
			  struct error *err)
{
	static const char *const folders[] = {DATABASE "/updates", DATABASE "/alternatives",
					      DATABASE "/triggers", "var/log"};
	struct list status = {0};
	const char *name;
	json_t *paragraph;

	json_object_foreach (paragraphs, name, paragraph)
		list_add(&status, json_string_value(paragraph));
	TABLE_EACH (folder, folders)
		if (edit_folder(tree, *folder, err) < 0)
			return -1;
	if (edit_default(tree, DATABASE "/arch", format("%s\n", arch), err) < 0 ||
	    edit_default(tree, DATABASE "/info/format", "1\n", err) < 0 ||
	    edit_default(tree, DATABASE "/available", "", err) < 0)
		return -1;
	return edit_text(tree, DATABASE "/status", text_join(&status, ""), err);
}

int dpkg_configure(const struct list *tasks, const struct editor *tree, struct error *err)
{
	json_auto_t *paragraphs = json_object();
	const struct arch *arch = NULL;

	read_status(tree, paragraphs);
	LIST_EACH (const struct task, task, *tasks) {
		/* apt refuses to work while an installed package lacks something. */
		if (!layer_is_whole(task->layer) || !layer_flag(task->layer, "depends", true) ||
		    (arch && arch != task->layer->arch))
			continue;
		arch = task->layer->arch;
		LIST_EACH (const struct pinned_file, file, task->pin.files)
			if (add_package(task, file, tree, paragraphs, err) < 0)
				return -1;
	}
	return arch ? write_database(tree, paragraphs, arch->debian, err) : 0;
}
