/* The paths that a command line names outside the binds. sandbox/mounts/boundary.c judges them. */
#include "run/planning.h"

/* The host's are not meant: a box has its own. */
#define SYSTEM_PATHS                                                                               \
	"/|/usr|/usr/*|/etc|/etc/*|/lib*|/bin|/bin/*|/sbin*|/proc*|/sys*|/dev|/dev/*|/run|/run/*|" \
	"/boot*|/var|/var/[!t]*|/host|/host/*"
#define SHARED_MEMORY "/dev/shm/*"
#define SEARCH_VARIABLES                                                                           \
	"C*FLAGS|LDFLAGS|NVCC*FLAGS|FFLAGS|CPATH|*_INCLUDE_PATH|*LIBRARY_PATH|PKG_CONFIG_PATH|PYTHONPATH|CMAKE_ARGS|CMAKE_*_PATH|CMAKE_TOOLCHAIN_FILE"
#define INSTALL_SETTINGS                                                                                  \
	"DESTDIR|INSTALL_ROOT|INSTALL_PREFIX|PREFIX|prefix|--prefix|--install-prefix|--destdir|--target|" \
	"--root|-DCMAKE_INSTALL_PREFIX*|CMAKE_INSTALL_PREFIX"
#define OUTPUT_SETTINGS ">|-o|-w|-B|--out*|--wheel-dir|--dist-dir|--dest|of|tee|zip|c*f|-c*f"
#define COPYING_COMMANDS "cp|mv|install|rsync"
/* These only write a path into the output. */
#define NAMING_OPTIONS "-*-prefix-map=*|*rpath*|*RPATH*|-Wl,-R*|*--dynamic-linker*"

static const char *nearest_on_host(const char *path)
{
	while (!equal(path, "/") && !path_exists(path))
		path = path_folder(path);
	return path;
}

/* `setting` is the word or the option before it. */
static void add_path(struct plan *plan, const char *text, const char *setting, bool is_word,
		     bool is_copied)
{
	const struct mount *here = plan_mount_at(plan, plan->folder);
	struct named_path *named = NEW(struct named_path);
	struct stat status;

	if (*text != '/' &&
	    (!here || !equal(here->host, here->guest) ||
	     (!strstr(text, "..") &&
	      (lstat(path_join(plan->folder, text_before(text, "/")), &status) < 0 ||
	       !S_ISLNK(status.st_mode)))))
		return;

	const char *whole = *text == '/' ? text : path_join(plan->folder, text);
	const char *guest = *text == '/' ? path_clean(whole) : path_absolute(whole);
	bool is_install_place = text_matches(setting, INSTALL_SETTINGS);

	if (plan_mount_at(plan, guest))
		return;
	/* A script may use what it has made, and the last use tells. */
	LIST_EACH (struct named_path, earlier, plan->named_paths)
		if (!is_word && !earlier->is_word &&
		    (path_below(guest, earlier->guest) || path_below(earlier->guest, guest)))
			earlier->is_output = false;
	*named = (struct named_path){text, guest, nearest_on_host(path_absolute(whole)),
				     .is_word = is_word};
	named->is_on_host = (is_word || *text == '/') && path_exists(whole) &&
			    !text_matches(guest, SYSTEM_PATHS);
	named->is_install_place = is_install_place && is_word;
	named->is_output =
		is_word ||
		((!text_matches(guest, SYSTEM_PATHS) || text_matches(guest, SHARED_MEMORY)) &&
		 (is_install_place || is_copied || text_matches(setting, OUTPUT_SETTINGS)));
	list_add(&plan->named_paths, named);
}

/* As in -I../include, @file, --prefix=/opt/x or -Wl,-Map,/tmp/map. */
static void add_word(struct plan *plan, const char *word, const char *before, bool is_word,
		     bool is_copied)
{
	struct list parts = text_split(word, strstr(word, "://")	    ? ""
					     : *word == '/' || *word == '.' ? ":"
									    : "=,:;");

	if (text_matches(word, NAMING_OPTIONS) || text_matches(before, "*rpath"))
		return;
	LIST_EACH (const char, part, parts) {
		size_t option =
			*part == '-'
				? strspn(part + 1,
					 "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") +
					  1
				: *part == '@';

		if (text_matches(part, "-[IL]?*"))
			option = 2;
		if (part[option] && strlen(part) < PATH_MAX && !strpbrk(part, "$*?`{["))
			add_path(plan, part + option, option ? text_copy(part, option) : before,
				 is_word, is_copied);
		before = part;
	}
}

/* As in CFLAGS=-O2 -I../include. */
static void add_argument(struct plan *plan, const char *argument, const char *before)
{
	LIST_EACH (const char, word, text_split(argument, strstr(argument, " -") ? " " : "")) {
		add_word(plan, word, before, true, false);
		before = word;
	}
}

/* A copy into a folder that the box has too, such as /tmp, leaves a file that no word names. */
static void add_copies(struct plan *plan, const struct list *words, bool is_word)
{
	const char *folder = words->count > 2 ? words->items[words->count - 1] : NULL;

	if (!folder || !text_matches(words->items[0], COPYING_COMMANDS) ||
	    !path_exists(path_join(folder, ".")))
		return;
	for (size_t i = 1; i + 1 < words->count; i++)
		if (*(char *)words->items[i] != '-')
			add_word(plan, path_join(folder, path_base(words->items[i])), "", is_word,
				 true);
}

static void add_script(struct plan *plan, const char *script)
{
	LIST_EACH (const char, command, text_split(text_replace(script, ">", " > "), ";&|()\n")) {
		struct list words = text_split(command, " \t'\"<");

		for (size_t i = 0; i < words.count; i++)
			add_word(plan, words.items[i], i ? words.items[i - 1] : "", false,
				 i && i + 1 == words.count &&
					 text_matches(words.items[0], COPYING_COMMANDS));
		add_copies(plan, &words, false);
	}
}

int named_paths_find(struct plan *plan, struct error *err)
{
	const char *before = "";

	if (!plan->project)
		return 0;

	const char *parent = path_folder(plan->folder);
	const struct mount *parent_mount = plan_mount_at(plan, parent);

	if (plan->argv.count &&
	    text_matches(path_base(plan->argv.items[0]), "dpkg-buildpackage|debuild") &&
	    (!parent_mount || parent_mount->kind != MOUNT_WRITABLE))
		return fail(
			err,
			"%s writes its packages beside the working folder, where the box keeps nothing\nadd --bind %s %s",
			(char *)plan->argv.items[0], text_quote(parent), text_quote(parent));
	LIST_EACH (const char, word, plan->argv) {
		if (text_matches(before, "-c|-[a-z]c|-[a-z][a-z]c|-c[a-z]") &&
		    strpbrk(word, " \t\n>"))
			add_script(plan, word);
		else
			add_argument(plan, word, before);
		before = word;
	}
	add_copies(plan, &plan->argv, true);
	LIST_EACH (const char, setting, plan->env)
		if (text_matches(text_before(setting, "="), INSTALL_SETTINGS "|" SEARCH_VARIABLES))
			add_argument(plan, setting, "");
	return 0;
}
