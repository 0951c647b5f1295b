#include "audit/internal.h"

#define PYTHON_SYMBOLS "Py[A-Z_]*|_Py*"

enum { MOST_SYMBOLS_NAMED = 20 };

/* A fault in a library is also the fault of the file that loads it. */
static void blame(const struct closure *closure, const struct binary *binary, enum problem problem,
		  const char *text)
{
	struct report *top = closure->top->report;

	if (binary->report)
		binary_blame(binary, problem, text);
	if (binary->report != top)
		report_add(top, problem, path_base(binary->path), text);
}

static const char *why_missing(const struct binary *owner, const char *name,
			       const struct arch *arch)
{
	const struct binary *inside =
		owner->report ? report_find_library(owner->report, name, arch) : NULL;

	if (inside && inside->member)
		return format("needs %s, and no run path leads to %s", name, inside->member);
	if (strchr(name, '/'))
		return format("needs %s by that path; give the library a SONAME", name);
	return format("needs %s, which the target lacks; ship it, and audit the two together",
		      name);
}

static bool defines_version(const struct binary *library, const char *name)
{
	bool has_versions = false;

	LIST_EACH (const struct version, version, library->versions) {
		if (!version->library && equal(version->name, name))
			return true;
		has_versions |= !version->library;
	}
	return !has_versions;
}

static void check_versions(const struct closure *closure, const struct dependency *dependency)
{
	const struct binary *owner = dependency->parent->binary;

	LIST_EACH (const struct version, version, owner->versions)
		if (equal(version->library, dependency->name) && !version->is_weak &&
		    !defines_version(dependency->binary, version->name))
			blame(closure, owner, PROBLEM_VERSION,
			      format("needs the version %s, which %s lacks", version->name,
				     dependency->name));
}

/* Returns whether the library's symbols are known. */
static bool check_dependency(const struct closure *closure, const struct dependency *dependency)
{
	const struct binary *owner = dependency->parent->binary, *library = dependency->binary;

	if (dependency->driver_symbols)
		return true;
	if (!library) {
		blame(closure, owner, PROBLEM_LIBRARY,
		      why_missing(owner, dependency->name, closure->target->arch));
		return false;
	}
	if (library->damage)
		blame(closure, owner, PROBLEM_LIBRARY,
		      format("needs %s, which is damaged", dependency->name));
	else if (is_driver_stub(library))
		blame(closure, owner, PROBLEM_STUB,
		      format("would load the stub %s in place of the driver", library->path));
	else if (!closure->is_musl)
		check_versions(closure, dependency);
	return !library->damage && library->has_sections;
}

struct list policy_breaches(const struct policy *policy, const struct binary *binary,
			    const char *library)
{
	struct list breaches = {0};

	/* The loader comes with its C library, so auditwheel passes over its versions. */
	LIST_EACH (const struct version, version, binary->versions) {
		const char *offered = policy_against_version(policy, version->name);

		if (offered && equal(version->library, library) &&
		    !after_prefix(library, "ld-linux"))
			list_add(&breaches,
				 format("needs the version %s of %s, and %s has %s", version->name,
					library, policy->tag.name, offered));
	}
	LIST_EACH (const struct symbol, symbol, binary->imports)
		if (policy_refuses_symbol(policy, library, symbol->name))
			list_add(&breaches,
				 format("needs the symbol %s of %s, which %s does not promise",
					symbol->name, library, policy->tag.name));
	return breaches;
}

/* What a policy asks beyond loading in the box, whose own libraries are newer. */
static void check_policy(const struct dependency *dependency, const struct policy *policy)
{
	const struct binary *owner = dependency->parent->binary, *library = dependency->binary;
	bool is_shipped = library && library->home != HOME_TARGET;

	if (!owner->report || is_shipped)
		return;
	if (library && !policy_has_library(policy, dependency->name)) {
		bool is_toolkit = strstr(library->path, "/cuda/");

		binary_blame(owner, is_toolkit ? PROBLEM_TOOLKIT : PROBLEM_POLICY,
			     format("needs %s, which is no part of %s; %s", dependency->name,
				    policy->tag.name,
				    is_toolkit ? "depend on NVIDIA's wheel of it, or bundle it"
					       : "bundle it, as `auditwheel repair` does"));
	}

	LIST_EACH (const char, breach, policy_breaches(policy, owner, dependency->name))
		binary_blame(owner, PROBLEM_POLICY, breach);
}

static bool is_python_module(const struct binary *binary)
{
	return binary_exports_prefix(binary, "PyInit") ||
	       binary_exports_prefix(binary, "PyModExport") ||
	       (binary->home == HOME_WHEEL && !binary->interpreter);
}

/* Where symbols may come from. */
struct providers {
	struct list libraries; /* of struct binary */
	struct list patterns;
	const struct policy *policy;
};

static struct providers providers_of(const struct closure *closure)
{
	struct target *target = closure->target;
	/* The process that loads a library has libc already, and in Python libm too. */
	const struct binary *libc =
		closure->is_musl ? target->musl : target_find(target, false, "libc.so.6");
	bool in_python = is_python_module(closure->top);
	const struct binary *libm =
		in_python && !closure->is_musl ? target_find(target, false, "libm.so.6") : NULL;
	struct providers providers = {.policy = target->policy};

	if (libc)
		list_add(&providers.libraries, libc);
	if (libm)
		list_add(&providers.libraries, libm);
	LIST_EACH (const struct dependency, loaded, closure->scope)
		list_add(&providers.libraries, loaded->binary);
	LIST_EACH (const struct dependency, dependency, closure->dependencies)
		if (dependency->driver_symbols)
			list_add(&providers.patterns, dependency->driver_symbols);
	if (in_python)
		list_add(&providers.patterns, PYTHON_SYMBOLS);
	return providers;
}

static bool is_provided(const struct providers *providers, const struct symbol *symbol)
{
	LIST_EACH (const struct binary, library, providers->libraries)
		if (binary_provides(library, symbol,
				    library->home == HOME_TARGET ? providers->policy : NULL))
			return true;
	LIST_EACH (const char, patterns, providers->patterns)
		if (text_matches(symbol->name, patterns))
			return true;
	return false;
}

static void check_symbols(const struct closure *closure, const struct binary *binary,
			  const struct providers *providers)
{
	size_t missing = 0;

	LIST_EACH (const struct symbol, import, binary->imports) {
		struct symbol symbol = {import->name,
					.version = closure->is_musl ? NULL : import->version};

		if (!import->is_weak && !is_provided(providers, &symbol) &&
		    ++missing <= MOST_SYMBOLS_NAMED)
			blame(closure, binary, PROBLEM_SYMBOL,
			      format("needs the symbol %s%s%s, which none of its libraries defines",
				     symbol.name, symbol.version ? "@" : "",
				     symbol.version ? symbol.version->name : ""));
	}
	if (missing > MOST_SYMBOLS_NAMED)
		blame(closure, binary, PROBLEM_SYMBOL,
		      format("needs %zu more symbols that none of its libraries defines",
			     missing - MOST_SYMBOLS_NAMED));
}

void check_linking(const struct closure *closure)
{
	const struct policy *policy = closure->target->policy;
	bool is_complete = true;

	LIST_EACH (const struct dependency, dependency, closure->dependencies)
		if (dependency->parent)
			is_complete &= check_dependency(closure, dependency);
	LIST_EACH (const struct dependency, dependency, closure->dependencies)
		if (policy && dependency->parent)
			check_policy(dependency, policy);
	/* Each symbol of a missing library would be reported too. */
	if (!is_complete)
		return;

	struct providers providers = providers_of(closure);

	LIST_EACH (const struct dependency, loaded, closure->scope)
		if (loaded->binary->home != HOME_TARGET)
			check_symbols(closure, loaded->binary, &providers);
}
