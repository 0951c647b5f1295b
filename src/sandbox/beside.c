/* Output that is written beside the working folder. In a box the folders above it belong to the
 * throw-away root, so ../dist/out.whl is written without error and then lost. Builds also keep
 * scratch files there, so the write is allowed, and reported once the command has ended. */
#include <fcntl.h>
#include <unistd.h>

#include "base/tree.h"
#include "sandbox/internal.h"

#define REMEDY "--top shows the box your whole project, and --bind any other folder"
#define USUAL_FOLDERS "/|/tmp|/var|/var/tmp|/usr|/dev/shm"
#define PRODUCTS "dist|wheelhouse|*.whl|*.deb|*.rpm|*.conda"

/* Which new entries of a folder count as output. */
enum suspicion {
	ALL,		    /* nothing else has a reason to write there */
	PRODUCTS_AND_NAMED, /* the parent is /tmp or the home */
	NAMED,		    /* as ../NAME on the command line; a folder of the box, further up */
};

struct watched {
	const char *folder;
	struct list before;
	enum suspicion suspicion;
};

struct lost {
	const char *top, *first;
	size_t count;
};

static bool is_mounted(const struct plan *plan, const char *path)
{
	LIST_EACH (const struct mount, mount, &plan->mounts)
		if (path_below(path, mount->guest))
			return true;
	return false;
}

static bool leads_to_mount(const struct plan *plan, const char *path)
{
	LIST_EACH (const struct mount, mount, &plan->mounts)
		if (path_below(mount->guest, path))
			return true;
	return false;
}

static bool is_scratch(const struct plan *plan, const char *folder)
{
	return text_matches(folder, "/tmp|/var/tmp|/dev/shm") || equal(folder, plan_home(plan)) ||
	       equal(folder, env_get(&plan->env, "HOME")) ||
	       equal(folder, env_get(&plan->env, "TMPDIR"));
}

static void watch(struct list *all, const struct plan *plan, const char *folder, bool is_parent)
{
	struct watched *watched = NEW(struct watched);
	struct list others = {0};

	*watched = (struct watched){folder, tree_names(AT_FDCWD, folder), ALL};
	list_add(all, watched);
	if (is_scratch(plan, folder)) {
		watched->suspicion = is_parent ? PRODUCTS_AND_NAMED : NAMED;
		return;
	}
	LIST_EACH (const char, name, &watched->before) {
		const char *path = path_join(folder, name);

		if (!leads_to_mount(plan, path))
			watched->suspicion = is_parent ? ALL : NAMED;
		else if (!is_mounted(plan, path))
			list_add(&others, path);
	}
	/* Folders that were made on the way to a bind are no more lasting. */
	LIST_EACH (const char, path, &others) {
		bool is_known = false;

		LIST_EACH (const struct watched, known, all)
			is_known |= equal(known->folder, path);
		if (!is_known && watched->suspicion == ALL && !equal(folder, "/"))
			watch(all, plan, path, false);
	}
}

static bool is_named(const struct plan *plan, const char *text)
{
	LIST_EACH (const char, word, &plan->argv)
		if (strstr(word, text))
			return true;
	return false;
}

struct list beside_watch(const struct sandbox *sandbox, const char *here)
{
	const struct plan *plan = sandbox->plan;
	struct list all = {0};

	if (!sandbox->modes.namespaces || plan->is_quiet || !is_mounted(plan, here))
		return all;
	for (const char *folder = here; !equal(folder, "/");) {
		folder = path_folder(folder);
		if (is_mounted(plan, folder))
			continue;
		/* From there up only what is named counts, and listing an overlay slows the start.
		 */
		if (all.count && text_matches(folder, USUAL_FOLDERS) && !is_named(plan, "../"))
			break;
		watch(&all, plan, folder, !all.count);
	}
	return all;
}

static bool is_output(const struct plan *plan, const struct watched *watched, const char *name)
{
	if (text_in(&watched->before, name))
		return false;
	if (watched->suspicion == ALL || is_named(plan, format("../%s", name)))
		return true;
	return watched->suspicion == PRODUCTS_AND_NAMED && text_matches(name, PRODUCTS) &&
	       !is_named(plan, path_join(watched->folder, name));
}

static int count_file(const struct tree_entry *entry, void *context, struct error *err)
{
	struct lost *lost = context;

	(void)err;
	if (!S_ISDIR(entry->status.st_mode) && !lost->count++)
		lost->first = path_join(lost->top, entry->path);
	return 0;
}

static void count_files(struct lost *lost, const char *path)
{
	struct error ignored;
	struct stat status;

	lost->top = path;
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
		tree_walk(AT_FDCWD, path, count_file, lost, &ignored);
	else if (!lost->count++)
		lost->first = path;
}

static const char *seen_from(const char *folder, const char *path)
{
	const char *below = path_below(path, folder);

	return below ? below : format("../%s", seen_from(path_folder(folder), path));
}

void beside_report(const struct plan *plan, const struct list *all, const char *here)
{
	struct lost lost = {0};

	LIST_EACH (const struct watched, watched, all) {
		struct list names = tree_names(AT_FDCWD, watched->folder);

		LIST_EACH (const char, name, &names)
			if (is_output(plan, watched, name))
				count_files(&lost, path_join(watched->folder, name));
	}
	if (!lost.count)
		return;
	notice("warning: %s%s written outside the working folder, and did not reach the host\n" REMEDY,
	       seen_from(here, lost.first),
	       lost.count == 1 ? " was" : format(" and %zu more were", lost.count - 1));
}

/* Landlock refuses such a write, and the command's own message says only "Permission denied". */
void beside_explain_failure(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;

	if (sandbox->modes.namespaces || plan->is_quiet || plan->is_unconfined ||
	    !landlock_version())
		return;
	LIST_EACH (const char, word, &plan->argv) {
		for (const char *at = word; (at = strstr(at, "../"));) {
			const char *named = text_copy(at, strcspn(at, " \t\n;&|<>()'\"$*?"));
			const char *path = path_clean(path_join(plan->folder, named));

			at += strlen(named);
			if (is_mounted(plan, path) || path_exists(path))
				continue;
			notice("%s lies outside the working folder, where the command cannot write\n" REMEDY,
			       named);
			return;
		}
	}
}
