/* `manylinux-interpreters`, which cibuildwheel asks for each Python before it builds. */
#include "wrappers/dispatch/dispatch.h"

#define PYTHONS "/opt/python"

static int ensure(const char *name, struct error *err)
{
	const char *abi = strchr(name, '-') ? strchr(name, '-') + 1 : name;
	const char *build = after_prefix(name, "cp") ? abi : text_before(name, "-");
	struct list present = tree_names(AT_FDCWD, PYTHONS);

	if (text_in(&present, name))
		return 0;
	return fail_with(
		err, 1,
		"this box has no Python %s; it has %s\n"
		"have cibuildwheel leave it out: add %s-%s* to CIBW_SKIP, or to `skip` in its settings",
		name, text_join(&present, ", "), build,
		getenv("AUDITWHEEL_POLICY") ? text_before(getenv("AUDITWHEEL_POLICY"), "_") : "");
}

int interpreters_serve(char **argv, struct error *err)
{
	if (equal(*argv, "list")) {
		struct list present = tree_names(AT_FDCWD, PYTHONS);

		return puts(text_join(&present, "\n")) < 0;
	}
	if (!equal(*argv, "ensure")) {
		puts("Usage: manylinux-interpreters list | ensure NAME...");
		return *argv && text_matches(*argv, "-h|--help") ? 0 : 2;
	}
	while (*++argv)
		if (ensure(*argv, err) < 0)
			return -1;
	return 0;
}
