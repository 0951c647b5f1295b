/* `overlay_probe`: whether a folder can keep the changes to an overlay of a root. It makes the
 * run that `sandbox --persist` would, with itself as the command. */
#include "compat/compat.h"

#define INSIDE "/.probe-program"
#define USAGE "overlay_probe [--verbose] [--userxattr] [--tmpfs] [--uid N] [--gid N] ROOTFS DIR"

struct probe {
	const char *rootfs, *folder;
	uint64_t uid, gid;
	bool verbose, on_tmpfs, userxattr;
};

static const struct option_row options[] = {
	{"--verbose", &option_flag, .offset = offsetof(struct probe, verbose)},
	{"--userxattr", &option_flag, .offset = offsetof(struct probe, userxattr)},
	{"--tmpfs", &option_flag, .offset = offsetof(struct probe, on_tmpfs)},
	{"--uid", &option_number, .offset = offsetof(struct probe, uid)},
	{"--gid", &option_number, .offset = offsetof(struct probe, gid)},
	{0},
};

/* dpkg does this, and some file systems refuse it below an overlay. */
static int rename_folder(struct error *err)
{
	char folder[] = "/.probe-XXXXXX";

	if (!mkdtemp(folder) || rename(folder, format("%s-renamed", folder)) < 0)
		return fail_errno(err, "cannot rename a folder in the overlay");
	return 0;
}

static int parse(char **argv, struct probe *probe, struct error *err)
{
	const struct option_row *const tables[] = {options, NULL};
	struct option_parser parser = {tables, .whole_words_only = true};
	struct list operands = {0};

	if (options_parse(&parser, argv, probe, &operands, err) != OPTIONS_OK ||
	    operands.count != 2)
		return fail(err, "`overlay_probe` does not take these arguments\nusage: " USAGE);
	probe->rootfs = operands.items[0];
	probe->folder = operands.items[1];
	return 0;
}

static int try_overlay(const struct probe *probe, const char *changes, struct error *err)
{
	struct outcome outcome;
	struct plan plan;

	if (translate_root(probe->rootfs, &plan, err) < 0 ||
	    (!probe->on_tmpfs && changes_keep(changes, &plan.upper, &plan.mounts, err) < 0))
		return -1;
	plan.uid = (uid_t)probe->uid;
	plan.gid = (gid_t)probe->gid;
	plan_mount(&plan, MOUNT_READ_ONLY, path_absolute("/proc/self/exe"), INSIDE);
	list_add(&plan.argv, INSIDE);
	if (sandbox_run(&plan, &outcome, err) < 0)
		return -1;
	if (outcome.status || !outcome.modes.overlay)
		return fail(err, "%s cannot keep the changes to an overlay of %s", probe->folder,
			    probe->rootfs);
	return 0;
}

static int run(char **argv, struct error *err)
{
	struct probe probe = {0};

	if (equal(argv[0], INSIDE))
		return rename_folder(err);
	if (equal(argv[1], "--help"))
		return puts("Usage: " USAGE "\nExit 0 if DIR can keep changes to ROOTFS, else 1.");
	if (parse(argv + 1, &probe, err) < 0 || caller_drop_sudo(err) < 0)
		return -1;

	/* A name of its own, since several callers may probe one folder at once. */
	char *changes = path_join(probe.folder, ".probe-XXXXXX");

	if (!mkdtemp(changes))
		return fail_errno(err, "cannot write to %s", probe.folder);

	int result = try_overlay(&probe, changes, err);

	tree_remove(AT_FDCWD, changes, IGNORED);
	if (result == 0 && probe.verbose)
		notice("%s can keep the changes to an overlay of %s", probe.folder, probe.rootfs);
	return result;
}

int main(int argc, char **argv)
{
	struct error err = {0};

	if (argc > 0 && run(argv, &err) >= 0)
		return EXIT_SUCCESS;
	error_report(&err);
	return EXIT_FAILURE;
}
