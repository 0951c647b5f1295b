/* dpkg's database, where dpkg has not written it: for packages that are only unpacked, and for
 * those that a layer leaves out or covers. */
#include <jansson.h>

#include "sources/apt/apt.h"

#define STAND_IN "crossbox-stand-in"

static const char *control_of(const struct task *task, const struct pinned_file *file,
			      const char **name)
{
	const char *control = deb_control_file(task, file, "control");

	*name = control ? control_field(control, "Package") : NULL;
	return *name && !strchr(*name, '/') ? control : NULL;
}

static void set_paragraph(json_t *paragraphs, const char *name, const char *text)
{
	struct list lines = text_split(text, "\n");

	json_object_set_new_nocheck(paragraphs, name,
				    json_string_nocheck(format("%s\n\n", text_join(&lines, "\n"))));
}

const char *dpkg_stem(const char *control)
{
	const char *name = control_field(control, "Package");

	return equal(control_field(control, "Multi-Arch"), "same")
		       ? format("%s:%s", name, control_field(control, "Architecture"))
		       : name;
}

static int add_package(const struct task *task, const struct pinned_file *file, const char *control,
		       const struct editor *tree, json_t *paragraphs, struct error *err)
{
	set_paragraph(paragraphs, control_field(control, "Package"),
		      format("%s\nStatus: install ok installed", control));
	LIST_EACH (const char, kind, LIST_OF("list", "md5sums", "shlibs", "symbols")) {
		const char *text = deb_control_file(task, file, kind);
		const char *path = format(DPKG_DATABASE "/info/%s.%s", dpkg_stem(control), kind);

		if (text && edit_text(tree, path, text, err) < 0)
			return -1;
	}
	return 0;
}

/* An image below the layers may have a database of its own. */
static void read_status(const struct editor *tree, json_t *paragraphs)
{
	for (const char *at = edit_read(tree, DPKG_DATABASE "/status");
	     at && *(at += strspn(at, "\n"));) {
		const char *end = strstr(at, "\n\n");
		const char *paragraph = text_copy(at, end ? (size_t)(end - at) : strlen(at));
		const char *name = control_field(paragraph, "Package");

		if (name)
			set_paragraph(paragraphs, name, paragraph);
		at += strlen(paragraph);
	}
}

int dpkg_write(const struct editor *tree, const char *status, const char *arch, struct error *err)
{
	static const char *const folders[] = {DPKG_DATABASE "/updates",
					      DPKG_DATABASE "/alternatives",
					      DPKG_DATABASE "/triggers", "var/log"};

	TABLE_EACH (folder, folders)
		if (edit_folder(tree, *folder, err) < 0)
			return -1;
	if (edit_default(tree, DPKG_DATABASE "/arch", format("%s\n", arch), err) < 0 ||
	    edit_default(tree, DPKG_DATABASE "/info/format", "1\n", err) < 0 ||
	    edit_default(tree, DPKG_DATABASE "/available", "", err) < 0)
		return -1;
	return edit_text(tree, DPKG_DATABASE "/status", status, err);
}

struct database {
	const struct editor *tree;
	json_t *paragraphs;
	json_t *controls;      /* of the packages of whole layers, by name */
	struct list promised;  /* what other packages may depend on, and is not there as such */
	struct list stand_ins; /* the packages that are there instead */
};

static void promise(struct database *database, const char *control)
{
	const char *provided = control_field(control, "Provides");

	text_add_once(&database->promised, format("%s (= %s)", control_field(control, "Package"),
						  control_field(control, "Version")));
	if (provided)
		text_add_once(&database->promised, provided);
}

static int add_whole(struct database *database, const struct task *task, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const char *name, *control = control_of(task, file, &name);

		if (control && deb_is_omitted(task, file))
			promise(database, control);
		if (!control || deb_is_omitted(task, file))
			continue;
		json_object_set_new_nocheck(database->controls, name, json_string_nocheck(control));
		if (!task->is_installed &&
		    add_package(task, file, control, database->tree, database->paragraphs, err) < 0)
			return -1;
	}
	return 0;
}

static const char *without_fields(const char *paragraph, const char *patterns)
{
	struct list kept = {0};

	LIST_EACH (const char, line, text_split(paragraph, "\n"))
		if (!text_matches(text_before(line, ":"), patterns))
			list_add(&kept, line);
	return text_join(&kept, "\n");
}

/* The relations of either version would not hold, and apt then refuses to work. */
#define RELATIONS "Depends|Pre-Depends|Breaks|Conflicts|Recommends"

static void change_version(struct database *database, const char *name, const char *version)
{
	const char *paragraph = json_string_value(json_object_get(database->paragraphs, name));
	const char *control = json_string_value(json_object_get(database->controls, name));

	if (!paragraph || !control || equal(control_field(control, "Version"), version))
		return;
	promise(database, control);
	set_paragraph(database->paragraphs, name,
		      format("%s\nVersion: %s", without_fields(paragraph, "Version|" RELATIONS),
			     version));
}

/* A layer with a runtime of its own has programs from another suite, which run in place of the
 * system's. Its libraries are no part of the system. */
static int add_covering(struct database *database, const struct task *task, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const char *name, *source, *version, *control = control_of(task, file, &name);

		if (!control || after_prefix(name, "lib"))
			continue;
		control_origin(control, &source, &version);
		change_version(database, source, version);
		if (json_object_get(database->controls, name)) {
			change_version(database, name, control_field(control, "Version"));
			continue;
		}
		list_add(&database->stand_ins, name);
		if (add_package(task, file, without_fields(control, RELATIONS), database->tree,
				database->paragraphs, err) < 0)
			return -1;
	}
	return 0;
}

static int add_stand_in(const struct database *database, const char *arch, struct error *err)
{
	if (!database->promised.count)
		return 0;
	set_paragraph(database->paragraphs, STAND_IN,
		      format("Package: " STAND_IN "\nStatus: install ok installed\nVersion: 1\n"
			     "Architecture: %s\nMaintainer: crossbox\nProvides: %s\n%s%s\n"
			     "Description: the packages whose place other layers of this box take",
			     arch, text_join(&database->promised, ", "),
			     database->stand_ins.count ? "Depends: " : "",
			     text_join(&database->stand_ins, ", ")));
	if (edit_text(database->tree, DPKG_DATABASE "/info/" STAND_IN ".md5sums", "", err) < 0)
		return -1;
	return edit_text(database->tree, DPKG_DATABASE "/info/" STAND_IN ".list", "", err);
}

int dpkg_configure(const struct list *tasks, const struct editor *tree, struct error *err)
{
	json_auto_t *paragraphs = json_object(), *controls = json_object();
	struct database database = {tree, paragraphs, .controls = controls};
	const struct arch *arch = NULL;
	struct list status = {0};
	const char *name;
	json_t *paragraph;

	read_status(tree, paragraphs);
	LIST_EACH (const struct task, task, *tasks) {
		bool is_whole =
			layer_is_whole(task->layer) && layer_flag(task->layer, "depends", true);

		if (arch && arch != task->layer->arch)
			continue;
		if (is_whole)
			arch = task->layer->arch;
		if (is_whole ? add_whole(&database, task, err) < 0
			     : arch && layer_text(task->layer, "runtime") &&
				       add_covering(&database, task, err) < 0)
			return -1;
	}
	if (!arch)
		return 0;
	if (add_stand_in(&database, arch->debian, err) < 0)
		return -1;
	json_object_foreach (paragraphs, name, paragraph)
		list_add(&status, json_string_value(paragraph));
	return dpkg_write(tree, text_join(&status, ""), arch->debian, err);
}
