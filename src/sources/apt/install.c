/* Having dpkg install the packages of apt layers, with their own scripts.
 *
 * A system cannot unpack itself, and dpkg is slow at it under qemu. So the packages of the first
 * layers are entered in the database as unpacked, and dpkg only configures them. Those of a later
 * layer are installed by apt, on a root that lacks them, as a user would. */
#include <nettle/md5.h>

#include "sources/apt/apt.h"

#define SETTINGS                                                                                   \
	"export DEBIAN_FRONTEND=noninteractive DEBCONF_NONINTERACTIVE_SEEN=true\n"                 \
	"printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d\n"

/* base-files needs awk before mawk's turn may have come. twins/bytecode.c compiles Python's files
 * many times faster than py3compile. */
static const char first_script[] =
	SETTINGS "cp -R var / && ln -s mawk /usr/bin/awk || exit\n"
		 "mkdir /tmp/bin; ln -s /usr/bin/true /tmp/bin/py3compile; PATH=/tmp/bin:$PATH\n"
		 "while read -r name stem; do\n"
		 "	DPKG_MAINTSCRIPT_PACKAGE=$name DPKG_MAINTSCRIPT_NAME=preinst \\\n"
		 "		/" DPKG_DATABASE "/info/$stem.preinst install </dev/null || exit\n"
		 "done <preinsts\n"
		 "dpkg --force-depends --force-unsafe-io --configure --pending || exit 100\n";

static const char later_script[] = SETTINGS
	"before=$(cksum /" DPKG_DATABASE "/status)\n"
	"apt-get --quiet --yes --no-remove --no-install-recommends --allow-downgrades \\\n"
	"	-o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dpkg::Use-Pty=0 \\\n"
	"	-o Dpkg::Options::=--force-unsafe-io -o Dpkg::Options::=--force-confnew \\\n"
	"	install \"$PWD\"/*.deb && exit\n"
	"[ \"$before\" != \"$(cksum /" DPKG_DATABASE "/status)\" ] || exit 1\n"
	"exit 100\n";

struct database {
	const struct editor *tree;
	int root; /* the layers, merged */
	struct list status, file_triggers, preinsts;
};

struct package {
	struct database *database;
	const char *name, *stem;
	struct list conffiles;
};

static int add_interests(const struct package *package, const char *triggers, struct error *err)
{
	const struct editor *tree = package->database->tree;

	LIST_EACH (const char, line, text_split(triggers, "\n")) {
		struct list words = text_split(line, " \t");

		if (words.count != 2 || !after_prefix(words.items[0], "interest"))
			continue;

		const char *who = format("%s%s\n", package->stem,
					 has_suffix(words.items[0], "-noawait") ? "/noawait" : "");
		const char *file = format(DPKG_DATABASE "/triggers/%s", (char *)words.items[1]);
		const char *others = edit_read(tree, file);

		if (*(char *)words.items[1] == '/')
			list_add(&package->database->file_triggers,
				 format("%s %s", (char *)words.items[1], who));
		else if (edit_text(tree, file, format("%s%s", others ? others : "", who), err) < 0)
			return -1;
	}
	return 0;
}

static const char *md5_of(const char *data, size_t size)
{
	uint8_t sum[MD5_DIGEST_SIZE];
	struct md5_ctx state;
	struct list digits = {0};

	md5_init(&state);
	md5_update(&state, size, (const uint8_t *)data);
	md5_digest(&state, sizeof(sum), sum);
	TABLE_EACH (byte, sum)
		list_add(&digits, format("%02x", *byte));
	return text_join(&digits, "");
}

static void add_conffiles(struct package *package, const char *paths)
{
	LIST_EACH (const char, path, text_split(paths, "\n")) {
		AUTO_CLOSE int fd = inroot_open(package->database->root, path, O_RDONLY);
		size_t size;
		const char *data = *path == '/' && fd >= 0 ? fd_read(fd, 1 << 26, &size) : NULL;

		if (data)
			list_add(&package->conffiles, format(" %s %s\n", path, md5_of(data, size)));
	}
}

static int add_control_file(struct reader *reader, void *context, struct error *err)
{
	struct package *package = context;
	const struct editor *tree = package->database->tree;
	const char *path = format(DPKG_DATABASE "/info/%s.%s", package->stem, reader->path);
	mode_t mode = archive_entry_mode(reader->entry);
	size_t size;
	char *text;

	if (!S_ISREG(mode) || text_matches(reader->path, "control|*/*"))
		return 0;
	if (reader_text(reader, &text, &size, err) < 0 ||
	    edit_data(tree, path, text, size, err) < 0)
		return -1;
	if (mode & S_IXUSR)
		fchmodat(tree->root, path, 0755, 0);
	if (equal(reader->path, "preinst"))
		list_add(&package->database->preinsts,
			 format("%s %s\n", package->name, package->stem));
	if (equal(reader->path, "conffiles"))
		add_conffiles(package, text);
	return equal(reader->path, "triggers") ? add_interests(package, text, err) : 0;
}

static int add_unpacked(struct database *database, const struct task *task,
			const struct pinned_file *file, struct error *err)
{
	const struct archive_file archive = {
		.path = download_path(file->sha256), .name = file->name, .inner = "control.tar*"};
	const char *control = deb_control_file(task, file, "control");
	const char *name = control ? control_field(control, "Package") : NULL;
	struct list lines = text_split(control, "\n");

	if (!name || strchr(dpkg_stem(control), '/'))
		return fail(err, "%s is no Debian package: it has no plain name", file->name);

	struct package package = {database, name, .stem = dpkg_stem(control)};

	if (reader_each(&archive, add_control_file, &package, err) < 0)
		return -1;
	list_add(&database->status,
		 format("%s\nStatus: install ok unpacked\n%s%s\n", text_join(&lines, "\n"),
			package.conffiles.count ? "Conffiles:\n" : "",
			text_join(&package.conffiles, "")));
	return edit_text(database->tree, format(DPKG_DATABASE "/info/%s.list", package.stem),
			 deb_control_file(task, file, "list"), err);
}

static int prepare_first(const struct list *tasks, int root, const struct editor *folder,
			 struct error *err)
{
	struct database database = {folder, .root = root};
	const struct arch *arch = ((struct task *)tasks->items[0])->layer->arch;

	LIST_EACH (const struct task, task, *tasks)
		LIST_EACH (const struct pinned_file, file, task->pin.files)
			if (!deb_is_omitted(task, file) &&
			    add_unpacked(&database, task, file, err) < 0)
				return -1;
	if (dpkg_write(folder, text_join(&database.status, ""), arch->debian, err) < 0 ||
	    edit_text(folder, DPKG_DATABASE "/triggers/File",
		      text_join(&database.file_triggers, ""), err) < 0 ||
	    edit_text(folder, "preinsts", text_join(&database.preinsts, ""), err) < 0)
		return -1;
	return edit_text(folder, INSTALL_SCRIPT,
			 format("export DPKG_MAINTSCRIPT_ARCH=%s\n%s", arch->debian, first_script),
			 err);
}

static int prepare_later(const struct task *task, const struct editor *folder, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const char *path = download_path(file->sha256);
		struct tree_entry entry = {.dir = AT_FDCWD, .name = path, .path = path};

		/* A copy, since the scripts could write through a link. */
		if (stat(path, &entry.status) < 0)
			return fail_errno(err, "cannot read %s", path);
		if (tree_copy_entry(&entry, folder->root, format("%s.deb", file->sha256), err) < 0)
			return -1;
	}
	return edit_text(folder, INSTALL_SCRIPT, later_script, err);
}

int apt_prepare_install(const struct list *tasks, bool is_first, int root, int folder,
			struct error *err)
{
	const struct editor tree = {folder, "/", .stays_in_place = true};

	LIST_EACH (struct task, task, *tasks)
		LIST_EACH (struct pinned_file, file, task->pin.files)
			if (download_pinned(task, file, err) < 0)
				return -1;
	return is_first ? prepare_first(tasks, root, &tree, err)
			: prepare_later(tasks->items[0], &tree, err);
}

bool apt_is_complete(const struct list *tasks)
{
	struct list names = {0};

	LIST_EACH (const struct task, task, *tasks)
		LIST_EACH (const struct pinned_file, file, task->pin.files)
			if (file->package && !deb_is_omitted(task, file))
				list_add(&names, file->package);
	LIST_EACH (const char, name, text_split(INSTALL_NEEDS, " "))
		if (!text_in(&names, name))
			return false;
	return true;
}
