/* Build tools and core tools. */
#include <stdlib.h>

#include "base/text.h"
#include "wrappers/rules.h"

/* Where the target is not at the root, find_path and its kin would search another system. */
static int search_sysroot(struct job *job, struct error *err)
{
	(void)err;
	if (*job->sysroot)
		setenv("CMAKE_TOOLCHAIN_FILE", format("%s" TOOLS_CMAKE, job->root), 0);
	return 0;
}

const struct rule rule_cmake = {.names = "cmake", .prepare = search_sysroot};

static int search_sysroot_modules(struct job *job, struct error *err)
{
	const char *folders = format("@/usr/local/lib/pkgconfig:@/usr/lib/%s/pkgconfig:"
				     "@/usr/lib/pkgconfig:@/usr/share/pkgconfig",
				     job->program.arch ? job->program.arch->triplet : "");

	(void)err;
	if (*job->sysroot)
		setenv("PKG_CONFIG_LIBDIR", text_replace(folders, "@", job->sysroot), 0);
	return 0;
}

const struct rule rule_pkg_config = {.names = "pkgconf|pkg-config",
				     .prepare = search_sysroot_modules};

static const char *against_sort(const struct job *job)
{
	return job_find_word(job, "-g*|-[!-]*g*|--g*|--sort*|--key=*g*|[0-9]*g*")
		       ? "sort -g compares in long double"
		       : NULL;
}

const struct rule rule_sort = {.names = "sort", .against_twin = against_sort};
