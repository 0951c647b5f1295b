/* `manylinux-interpreters`, which cibuildwheel asks for each Python before it builds. */
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/protocol/pairs.h"

static int copy_entry(const struct tree_entry *entry, void *to, struct error *err)
{
	return tree_copy_entry(entry, *(int *)to, entry->path, err);
}

/* A copy, since builds install into it. */
static int install(const char *from, const char *name, struct error *err)
{
	const char *place = path_join(PYTHONS_FOLDER, name);
	char *fresh = format("%s", PYTHONS_FOLDER "/.XXXXXX");
	AUTO_CLOSE int to = mkdtemp(fresh) ? open(fresh, O_PATH | O_CLOEXEC) : -1;

	if (to < 0 || chmod(fresh, 0755) < 0)
		return fail_errno(err, "cannot write in " PYTHONS_FOLDER
				       "\nthat needs namespaces; see `crossbox doctor`");
	if (tree_walk(AT_FDCWD, path_join(from, name), copy_entry, &to, err) < 0)
		return -1;
	if (rename(fresh, place) < 0)
		return fail_errno(err, "cannot make %s", place);
	LIST_EACH (const char, file, tree_names(AT_FDCWD, path_join(place, "bin")))
		if (text_matches(file, has_suffix(name, "t") ? "python3.*t" : "python3.*[0-9]") &&
		    symlink(format("%s/bin/%s", place, file), path_join("/usr/local/bin", file)) <
			    0)
			continue;
	return 0;
}

static int ensure(const struct job *box, const char *policy, const char *name, struct error *err)
{
	const struct claim claim = {PYTHON_DATABASE, .package = format("%s-%s", policy, name)};
	const char *kept = format("%s/" PAIRS_PYTHONS "/%s", job_pairs(box), claim.package);
	const char *build =
		text_matches(name, "cp*-*") ? strchr(name, '-') + 1 : text_before(name, "-");
	struct list present = tree_names(AT_FDCWD, PYTHONS_FOLDER);
	bool lasts;

	if (text_in(&present, name))
		return 0;
	if (!path_exists(kept) && box->settings->may_ask)
		claims_send(box, claim_line(&claim));
	if (path_exists(kept) && !strchr(name, '/'))
		return install(kept, name, err);

	const char *why = "could not be built; see above";

	if (equal(claim_answer(job_pairs(box), &claim, &lasts), PYTHON_UNKNOWN))
		why = "cannot be had from Debian or conda-forge";
	else if (!box->settings->may_ask)
		why = "is not in the store, and only a run with a network builds one";
	return fail_with(
		err, 1,
		"the Python %s %s\n"
		"to leave it out, add %s-%s* to CIBW_SKIP, or to `skip` in cibuildwheel's settings",
		name, why, build, text_before(policy, "_"));
}

int interpreters_serve(struct job *box, struct error *err)
{
	char **argv = list_argv(&box->argv);
	const char *policy = *argv++;

	if (equal(*argv, "list")) {
		struct list present = tree_names(AT_FDCWD, PYTHONS_FOLDER);

		return puts(text_join(&present, "\n")) < 0;
	}
	if (!equal(*argv, "ensure")) {
		puts("Usage: manylinux-interpreters list | ensure NAME...");
		return *argv && text_matches(*argv, "-h|--help") ? 0 : 2;
	}
	while (*++argv)
		if (ensure(box, policy, *argv, err) < 0)
			return -1;
	return 0;
}
