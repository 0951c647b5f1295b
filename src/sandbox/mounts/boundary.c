/* Where the project ends. The folders around it look like the host's, and are the box's own. A
 * build must not take them for the host's with status 0: by going on without an input that lies
 * there, or by leaving an output there.
 *
 * Those that only lead to the project are read-only. /tmp and the like cannot be, and are looked at
 * once the command has ended, as are the paths of its command line. */
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <time.h>

#include "sandbox/mounts/mounts.h"

enum { ONLY_CACHED = 0x20 };

/* Tools look for their hidden files in each folder above them, and for these at the root. */
#define NOT_INPUTS ".*|lib|lib??|libx32|boot|snap|sw|lost+found"
#define NOT_OUTPUTS ".*|go"

static bool is_scratch(const struct plan *plan, const char *folder)
{
	return text_matches(folder, "/|/tmp|/var/tmp|/dev/shm") || equal(folder, plan_home(plan)) ||
	       equal(folder, env_get(&plan->env, "HOME")) ||
	       equal(folder, env_get(&plan->env, "TMPDIR"));
}

static bool is_excused(const struct plan *plan, const char *path)
{
	LIST_EACH (const char, scratch, plan->scratch_paths)
		if (path_below(path, scratch))
			return true;
	return plan_mount_at(plan, path);
}

static bool is_in_box(const struct sandbox *sandbox, const char *path)
{
	AUTO_CLOSE int root = open(root_source(sandbox), O_PATH | O_CLOEXEC);

	return inroot_exists(root, path);
}

void boundary_find(struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;
	struct boundary *boundary = &sandbox->boundary;

	/* A container's /host is no folder of the host, and outlives its commands. */
	const struct mount *project = plan->project ? plan_mount_at(plan, plan->project) : NULL;
	bool is_watched = project && !plan->outlives_caller;

	for (const char *folder = plan->project; project && !equal(folder, "/");) {
		folder = path_folder(folder);
		if (is_excused(plan, folder))
			break;

		bool is_own = is_scratch(plan, folder) || path_below(plan_home(plan), folder) ||
			      is_in_box(sandbox, folder);

		if (is_watched && (!is_own || !boundary->fence))
			list_add(&boundary->watched,
				 MAKE(struct watched, folder, open(folder, O_PATH | O_CLOEXEC),
				      .is_writable = is_own));
		if (is_own)
			break;
		boundary->fence = folder;
	}
}

static bool look_at(const struct sandbox *sandbox, const char *guest, struct stat *status)
{
	const char *reached = map_reach(sandbox, guest);

	return reached && stat(reached, status) == 0;
}

static bool is_in_sight(const struct sandbox *sandbox, const char *guest)
{
	if (!sandbox->boundary.fence || !path_below(guest, sandbox->boundary.fence))
		return look_at(sandbox, guest, &(struct stat){0});
	LIST_EACH (const struct mount, mount, sandbox->plan->mounts)
		if (path_below(mount->guest, guest))
			return true;
	return false;
}

static const char *bind_of(const char *option, const char *host)
{
	return format("%s %s %s", option, text_quote(host), text_quote(host));
}

static const char *hidden_text(const char *written, const char *host, const char *guest)
{
	return format(
		"%s is on the host, and the box does not show it\n"
		"add %s, or --bind to write it too\nif the box's own is meant, add --scratch %s",
		written, bind_of("--ro-bind", host), text_quote(guest));
}

/* /tmp and the like are too wide to recommend. */
static const char *discarded_text(const struct plan *plan, const char *written, const char *guest)
{
	const char *folder = path_folder(guest);

	return format(
		"%s was written outside the working folder, and is gone with the box\n"
		"write it inside the working folder, or %sadd %s\nif it is not to be kept, add --scratch %s",
		written, is_scratch(plan, folder) ? "in a folder of its own, and " : "",
		is_scratch(plan, folder) ? "--bind for that" : bind_of("--bind", folder),
		text_quote(guest));
}

int boundary_check_start(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	struct boundary *boundary = &sandbox->boundary;

	LIST_EACH (struct watched, watched, boundary->watched) {
		if (watched->is_writable)
			watched->before = tree_names(AT_FDCWD, map_reach(sandbox, watched->folder));
		/* What is left there counts as output, so tools get another place for their own. */
		if (equal(watched->folder, "/tmp") && !env_get(&plan->env, "TMPDIR") &&
		    mkdir(map_reach(sandbox, "/tmp/.tmp"), 0700) == 0 &&
		    chmod(map_reach(sandbox, "/tmp/.tmp"), 01777) == 0)
			list_add(&sandbox->environment.variables, "TMPDIR=/tmp/.tmp");
	}
	LIST_EACH (const struct named_path, named, plan->named_paths) {
		if (is_excused(plan, named->guest))
			continue;

		/* A look of our own would count as the command's. */
		bool is_there = (named->is_word || *named->written == '/') &&
				is_in_sight(sandbox, named->guest);

		if (!is_there && named->is_on_host && named->is_word)
			return fail(err, "%s",
				    hidden_text(named->written, named->host, named->guest));
		if (!is_there || named->is_install_place)
			list_add(&boundary->named, named);
		if (is_there && named->is_install_place)
			clock_gettime(CLOCK_REALTIME, &boundary->began);
	}
	return 0;
}

/* An overlay remembers each name that was sought in it, and this open goes only by that memory. */
static bool was_sought(const struct sandbox *sandbox, size_t index, const char *path)
{
	const struct open_how how = {O_PATH | O_NOFOLLOW | O_CLOEXEC, .resolve = ONLY_CACHED};

	if (is_mapped(sandbox))
		return path_exists(format("%s/" RUN_MISSES "/%c%s", sandbox->run_folder,
					  (char)('a' + index), path_base(path))) &&
		       !look_at(sandbox, path, &(struct stat){0});

	AUTO_CLOSE int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));

	return fd < 0 && errno == ENOENT;
}

static bool is_named(const struct plan *plan, const char *path)
{
	LIST_EACH (const struct named_path, named, plan->named_paths)
		if (path_below(named->guest, path))
			return true;
	return false;
}

static const char *find_missed(const struct sandbox *sandbox)
{
	const struct list *all = &sandbox->boundary.watched;

	for (size_t i = 0; i < all->count; i++) {
		const struct watched *watched = all->items[i];

		LIST_EACH (const char, name, tree_names(watched->host, ".")) {
			const char *path = path_join(watched->folder, name);

			if (!text_matches(name, equal(watched->folder, "/") ? NOT_INPUTS : ".*") &&
			    !is_excused(sandbox->plan, path) && was_sought(sandbox, i, path))
				return hidden_text(format("the command looked for %s, which", path),
						   path, path);
		}
	}
	return NULL;
}

static int find_new_file(const struct tree_entry *entry, void *since, struct error *err)
{
	const struct timespec *began = since, *changed = &entry->status.st_ctim;

	if (S_ISDIR(entry->status.st_mode) || entry->status.st_nlink > 1 ||
	    changed->tv_sec < began->tv_sec ||
	    (changed->tv_sec == began->tv_sec && changed->tv_nsec < began->tv_nsec))
		return 0;
	return fail(err, "%s", "");
}

/* Whether it is a file, or a folder with one, that is going to be thrown away. */
static bool holds_output(const struct sandbox *sandbox, const char *guest, struct timespec since)
{
	struct error found = {.text = "?"};
	struct stat status;

	if (sandbox->plan->upper.changes && !path_below(guest, "/tmp") &&
	    !path_below(guest, "/dev"))
		return false;
	if (!look_at(sandbox, guest, &status))
		return false;
	if (!S_ISDIR(status.st_mode))
		return S_ISREG(status.st_mode);
	return tree_walk(AT_FDCWD, map_reach(sandbox, guest), find_new_file, &since, &found) < 0 &&
	       !*found.text;
}

static const char *find_discarded(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;

	LIST_EACH (const struct named_path, named, sandbox->boundary.named) {
		if (named->is_on_host && !look_at(sandbox, named->guest, &(struct stat){0}))
			return hidden_text(named->written, named->host, named->guest);
		if ((named->is_output || named->is_on_host) &&
		    holds_output(sandbox, named->guest,
				 named->is_install_place ? sandbox->boundary.began
							 : (struct timespec){0}))
			return discarded_text(plan, named->written, named->guest);
	}
	LIST_EACH (const struct watched, watched, sandbox->boundary.watched) {
		const char *folder =
			watched->is_writable ? map_reach(sandbox, watched->folder) : NULL;
		struct list names = folder ? tree_names(AT_FDCWD, folder) : (struct list){0};

		LIST_EACH (const char, name, names) {
			const char *path = path_join(watched->folder, name);

			if (!text_in(&watched->before, name) && !text_matches(name, NOT_OUTPUTS) &&
			    !is_excused(plan, path) && !is_named(plan, path) &&
			    holds_output(sandbox, path, (struct timespec){0}))
				return discarded_text(plan, path, path);
		}
	}
	return NULL;
}

/* The command's own message says only "Read-only file system". */
static const char *find_refused(const struct sandbox *sandbox)
{
	const char *fence = sandbox->boundary.fence;

	LIST_EACH (const struct named_path, named, sandbox->boundary.named)
		if (fence && path_below(named->guest, fence) && !named->is_on_host)
			return format(
				"%s lies outside the working folder, where the command cannot write\nadd %s",
				named->written, bind_of("--bind", named->host));
	return NULL;
}

bool boundary_report(const struct sandbox *sandbox, bool has_failed)
{
	const char *text = find_missed(sandbox);

	if (!text)
		text = has_failed ? find_refused(sandbox) : find_discarded(sandbox);
	if (text)
		notice("%s", text);
	return text;
}
