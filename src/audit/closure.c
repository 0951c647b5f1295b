/* The libraries that loading one binary brings in, found as the target's loader finds them. */
#include "audit/internal.h"

/* musl's loader takes these names to mean itself. */
#define MUSL_NAMES "libc.*|libpthread.*|librt.*|libm.*|libdl.*|libutil.*|libxnet.*|ld-musl-*"

static const struct {
	const char *name, *symbols;
} driver_libraries[] = {
	{"libcuda.so.1", "cu[A-Z]*|cudbg*"}, {"libnvidia-ml.so.1", "nvml*"},
	{"libnvcuvid.so.1", "cuvid*"},	     {"libnvidia-encode.so.1", "NvEnc*"},
	{"libnvoptix.so.1", "optix*"},
};

const char *after_origin(const char *folder)
{
	const char *rest = after_prefix(folder, "$ORIGIN");

	return rest ? rest : after_prefix(folder, "${ORIGIN}");
}

struct binary *report_find_library(const struct report *report, const char *name,
				   const struct arch *arch)
{
	LIST_EACH (struct binary, binary, report->binaries)
		if (binary->type == ET_DYN && binary_is_for(binary, arch) &&
		    (equal(binary->soname, name) || equal(path_base(binary->path), name)))
			return binary;
	return NULL;
}

/* Wheels are installed into one folder, so a path may lead from one into another. */
static struct binary *find_given_at(const struct closure *closure, enum home home, const char *path)
{
	LIST_EACH (const struct report, report, *closure->reports)
		LIST_EACH (struct binary, binary, report->binaries)
			if (binary->home == home && equal(binary->path, path) &&
			    binary_is_for(binary, closure->target->arch))
				return binary;
	return NULL;
}

/* A path that does not begin with $ORIGIN or a slash depends on the working folder. */
static struct binary *find_at(const struct closure *closure, const struct binary *owner,
			      const char *path)
{
	const char *rest = after_origin(path);

	if (!rest)
		return path[0] == '/' ? target_load(closure->target, HOME_TARGET, path) : NULL;
	path = format("%s%s", path_folder(owner->path), rest);
	if (owner->home == HOME_WHEEL)
		return find_given_at(closure, HOME_WHEEL, path_clean(path));

	struct binary *given = owner->home == HOME_HOST
				       ? find_given_at(closure, HOME_HOST, path_absolute(path))
				       : NULL;

	return given ? given : target_load(closure->target, owner->home, path);
}

static struct binary *find_on_path(const struct closure *closure, const struct binary *owner,
				   const char *run_path, const char *name)
{
	struct binary *found = NULL;

	LIST_EACH (const char, folder, text_split(run_path, ":"))
		if (!found)
			found = find_at(closure, owner, path_join(folder, name));
	return found;
}

/* With glibc, RUNPATH serves only its own binary, and hides every RPATH from it. RPATH serves
 * all that its binary brings in. musl treats both like RPATH. */
static struct binary *find_on_run_paths(const struct closure *closure,
					const struct dependency *parent, const char *name)
{
	struct binary *found = NULL;

	if (parent->binary->runpath && !closure->is_musl)
		return find_on_path(closure, parent->binary, parent->binary->runpath, name);
	for (; parent && !found; parent = parent->parent) {
		const struct binary *owner = parent->binary;

		if (closure->is_musl || !owner->runpath)
			found = find_on_path(closure, owner,
					     owner->runpath ? owner->runpath : owner->rpath, name);
	}
	return found;
}

static struct binary *find_loaded(const struct closure *closure, const char *name)
{
	LIST_EACH (const struct dependency, loaded, closure->scope)
		if (equal(loaded->name, name) || equal(loaded->binary->soname, name))
			return loaded->binary;
	return NULL;
}

/* Not in the needing binary's own wheel: there, only a run path leads to a library. */
static struct binary *find_given(const struct closure *closure, const struct binary *owner,
				 const char *name)
{
	struct binary *found = NULL;

	LIST_EACH (const struct report, report, *closure->reports)
		if (!found && report != owner->report)
			found = report_find_library(report, name, closure->target->arch);
	return found;
}

static void resolve(const struct closure *closure, struct dependency *dependency)
{
	const struct binary *owner = dependency->parent->binary;
	const char *name = dependency->name;

	if (closure->is_musl && text_matches(name, MUSL_NAMES)) {
		dependency->binary = closure->target->musl;
		return;
	}
	if (strchr(name, '/')) {
		dependency->binary = find_at(closure, owner, name);
		return;
	}
	dependency->binary = find_loaded(closure, name);
	if (!dependency->binary)
		dependency->binary = find_on_run_paths(closure, dependency->parent, name);
	if (dependency->binary)
		return;
	TABLE_EACH (library, driver_libraries)
		if (equal(library->name, name))
			dependency->driver_symbols = library->symbols;
	if (dependency->driver_symbols)
		return;
	dependency->binary = find_given(closure, owner, name);
	if (!dependency->binary)
		dependency->binary = target_find(closure->target, closure->is_musl, name);
}

static void add(struct closure *closure, const struct dependency *dependency)
{
	list_add(&closure->dependencies, dependency);
	LIST_EACH (const struct dependency, loaded, closure->scope)
		if (loaded->binary == dependency->binary)
			return;
	if (dependency->binary)
		list_add(&closure->scope, dependency);
}

static bool is_for_musl(const struct binary *binary, const struct target *target)
{
	LIST_EACH (const char, name, binary->needed)
		if (text_matches(name, "libc.so|libc.musl-*"))
			return true;
	return target->musl && !target->glibc;
}

struct closure closure_of(struct binary *top, struct target *target, const struct list *reports)
{
	struct closure closure = {top, target, reports, .is_musl = is_for_musl(top, target)};

	add(&closure, MAKE(struct dependency, .binary = top));
	/* Breadth first, as the loader goes. The scope grows meanwhile. */
	for (size_t i = 0; i < closure.scope.count; i++) {
		const struct dependency *parent = closure.scope.items[i];

		LIST_EACH (const char, name, parent->binary->needed) {
			struct dependency *dependency =
				MAKE(struct dependency, name, .parent = parent);

			resolve(&closure, dependency);
			add(&closure, dependency);
		}
	}
	return closure;
}
