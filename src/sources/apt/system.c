/* The files in /etc that Debian's installer and its base packages' scripts write. */
#include "sources/apt/apt.h"
#include "sources/apt/settings.h"

#define CERTIFICATES "usr/share/ca-certificates"

static const struct {
	const char *path, *model, *text; /* the text serves if no package has the model */
} files[] = {
	{"etc/passwd", "usr/share/base-passwd/passwd.master", "root:*:0:0:root:/root:/bin/sh\n"},
	{"etc/group", "usr/share/base-passwd/group.master", "root:*:0:\n"},
	{"etc/nsswitch.conf", "usr/share/libc-bin/nsswitch.conf",
	 "passwd: files\ngroup: files\nhosts: files dns\n"},
	{"etc/hosts", NULL, "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n"},
};

static int add_certificate(const struct tree_entry *entry, void *bundle, struct error *err)
{
	const char *text = S_ISREG(entry->status.st_mode) && has_suffix(entry->name, ".crt")
				   ? file_read(entry->dir, entry->name, 1 << 20, NULL)
				   : NULL;

	(void)err;
	if (text)
		list_add(bundle, has_suffix(text, "\n") ? text : format("%s\n", text));
	return 0;
}

static int bundle_certificates(const struct editor *tree, struct error *err)
{
	AUTO_CLOSE int folder =
		inroot_open(tree->root, path_join(tree->place, CERTIFICATES), O_PATH | O_DIRECTORY);
	struct list bundle = {0};

	if (folder < 0)
		return 0;
	if (tree_walk(folder, ".", add_certificate, &bundle, err) < 0)
		return -1;
	return edit_default(tree, "etc/ssl/certs/ca-certificates.crt", text_join(&bundle, ""), err);
}

/* Only Debian's own archive: the box has its keys. */
static const char *sources_of(const struct list *tasks)
{
	struct list lines = {0};

	LIST_EACH (const struct task, task, *tasks) {
		if (!task->pin.mirror || !layer_is_whole(task->layer) ||
		    !layer_flag(task->layer, "depends", true) || debian_setting(task, "keyring"))
			continue;

		const char *line = debian_source_lines(task, "deb", task->pin.mirror);

		text_add_once(&lines, line);
	}
	return text_join(&lines, "");
}

static int configure_apt(const struct list *tasks, const struct editor *tree, struct error *err)
{
	if (!edit_exists(tree, "usr/bin/apt-get"))
		return 0;
	if (edit_folder(tree, "var/lib/apt/lists/partial", err) < 0 ||
	    edit_folder(tree, "var/cache/apt/archives/partial", err) < 0 ||
	    apt_write_settings(
		    tree,
		    host_apt_settings(((struct task *)tasks->items[0])->store, "Acquire::Check-*"),
		    err) < 0)
		return -1;
	return edit_default(tree, "etc/apt/sources.list", sources_of(tasks), err);
}

int system_configure(const struct list *tasks, const struct editor *tree, struct error *err)
{
	TABLE_EACH (file, files) {
		const char *model = file->model ? edit_read(tree, file->model) : NULL;

		if (edit_default(tree, file->path, model ? model : file->text, err) < 0)
			return -1;
	}
	if (edit_folder(tree, "run", err) < 0 ||
	    (!edit_exists(tree, "var/run") && edit_link(tree, "var/run", "run", err) < 0) ||
	    bundle_certificates(tree, err) < 0)
		return -1;
	return configure_apt(tasks, tree, err);
}
