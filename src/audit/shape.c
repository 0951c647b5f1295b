#include "audit/internal.h"

/* Folders where software is installed. Any other absolute path is the build machine's. */
#define INSTALLED "/usr|/usr/*|/opt/*|/lib|/lib/*|/lib64|/lib64/*"
#define LARGE_PAGE_ARCHES "aarch64|ppc64le"

/* The real libraries are several megabytes. */
enum { LARGEST_STUB = 1 << 19 };

bool is_driver_stub(const struct binary *binary)
{
	return binary->size < LARGEST_STUB && binary->soname &&
	       text_matches(binary->soname, "libcuda[.-]*|libnvidia-ml[.-]*") &&
	       (binary_exports_prefix(binary, "cuInit") ||
		binary_exports_prefix(binary, "nvmlInit"));
}

static const char *foreign_libc(const struct binary *binary, const struct target *target)
{
	LIST_EACH (const char, name, binary->needed) {
		if (equal(name, "libc.so.6") && target->musl && !target->glibc)
			return "is linked against glibc, and the target has musl";
		if (text_matches(name, "libc.so|libc.musl-*") && !target->musl)
			return "is linked against musl, which the target lacks";
	}
	return NULL;
}

static void check_folder(const struct binary *binary, const char *folder)
{
	if (equal(path_base(path_clean(folder)), "stubs"))
		binary_blame(binary, PROBLEM_STUB,
			     format("has %s in its run path, so it would load a stub in place of "
				    "the driver; link with -L or -rpath-link there, not -rpath",
				    folder));
	else if (folder[0] != '/' && !after_origin(folder))
		binary_blame(binary, PROBLEM_RUN_PATH,
			     format("has '%s' in its run path, which depends on the working folder",
				    folder));
	else if (folder[0] == '/' && !text_matches(path_clean(folder), INSTALLED))
		binary_blame(
			binary, PROBLEM_RUN_PATH,
			format("has the build folder %s in its run path; use $ORIGIN", folder));
}

static void check_run_path(const struct binary *binary)
{
	const char *run_path = binary->runpath ? binary->runpath : binary->rpath;

	if (!run_path || !*run_path)
		return;
	/* Empty folders count: they mean the working folder. */
	for (char *rest = format("%s", run_path); rest;)
		check_folder(binary, strsep(&rest, ":"));
}

/* Python imports NAME.cpython-311-aarch64-linux-gnu.so only on the machine that it names. */
static void check_module_name(const struct binary *binary, const struct arch *arch)
{
	const char *name = path_base(binary->path);

	if (text_matches(name, "*.cpython-*-*-linux-*.so") &&
	    !strstr(name, format("-%s-linux-", text_before(arch->triplet, "-"))))
		binary_blame(
			binary, PROBLEM_ARCHITECTURE,
			format("is named for another machine, so Python on %s will not find it",
			       arch->name));
}

static bool check_libc(const struct binary *binary, struct target *target)
{
	const char *reason = foreign_libc(binary, target);

	if (!reason && binary->interpreter &&
	    !target_load(target, HOME_TARGET, binary->interpreter))
		reason = format("needs the loader %s, which the target lacks", binary->interpreter);
	if (reason)
		binary_blame(binary, PROBLEM_LIBC, reason);
	return !reason;
}

static void check_loadable(const struct binary *binary, const struct arch *arch)
{
	if (binary->page_size < LARGE_PAGE && text_matches(arch->name, LARGE_PAGE_ARCHES))
		binary_blame(binary, PROBLEM_PAGE_SIZE,
			     format("has segments aligned to %s, which fail on 64 KiB pages; "
				    "link with -Wl,-z,max-page-size=65536",
				    text_replace(format_size(binary->page_size), ".0", "")));
	if (is_driver_stub(binary))
		binary_blame(
			binary, PROBLEM_STUB,
			"is a stub of the driver, which serves only for linking; leave it out");
	if (binary->is_dynamic && !binary->has_sections)
		binary_blame(binary, PROBLEM_UNCHECKED,
			     "has no section table, so its libraries and symbols are not checked");
	check_run_path(binary);
	check_module_name(binary, arch);
}

bool check_shape(const struct binary *binary, struct target *target)
{
	if (binary->damage) {
		binary_blame(binary, PROBLEM_DAMAGED, format("is damaged: %s", binary->damage));
		return false;
	}
	if (binary->machine == EM_CUDA)
		return false;
	if (!binary_is_for(binary, target->arch)) {
		binary_blame(binary, PROBLEM_ARCHITECTURE,
			     format("is for %s, and the target is %s", binary_architecture(binary),
				    target->arch->name));
		return false;
	}
	if (!binary_is_loadable(binary)) {
		if (binary->type != ET_REL)
			binary_blame(binary, PROBLEM_DAMAGED, "is no program, library or object");
		return false;
	}
	check_loadable(binary, target->arch);
	return check_libc(binary, target);
}
