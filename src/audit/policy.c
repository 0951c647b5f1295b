#include "audit/policy.h"

int policy_load(struct policy *policy, const char *root, struct platform_tag tag,
		const struct arch *arch, struct error *err)
{
	const char *file = format("%s/" POLICY_FOLDER "/%s-policy.json", root,
				  tag.libc == LIBC_MUSL ? "musllinux" : "manylinux");
	const char *chosen = "";
	json_error_t fault;
	json_t *rows = json_load_file(file, 0, &fault), *row;
	size_t i;

	if (!rows)
		return fail(err, "cannot read auditwheel's policies: %s\npull the box again",
			    fault.text);
	*policy = (struct policy){tag, arch, .root = root};
	json_array_foreach (rows, i, row) {
		const char *name = json_text(row, "name");
		json_t *versions =
			json_object_get(json_object_get(row, "symbol_versions"), arch->machine);

		if (!name || !versions || strverscmp(name, tag.name) > 0 ||
		    strverscmp(name, chosen) < 0)
			continue;
		chosen = name;
		policy->versions = versions;
		policy->libraries = json_object_get(row, "lib_whitelist");
		policy->refused_symbols = json_object_get(row, "blacklist");
	}
	if (!*chosen)
		return fail(err, "auditwheel has no policy as old as %s for %s\ntake a newer tag",
			    tag.name, arch->machine);
	return 0;
}

static bool has_text(const json_t *array, const char *text)
{
	struct list texts = json_texts(array);

	return text_in(&texts, text);
}

const char *policy_against_version(const struct policy *policy, const char *version)
{
	const char *family = text_before(version, "_");
	const char *number = version + strlen(family) + !!version[strlen(family)];
	const json_t *allowed = json_object_get(policy->versions, family);
	const char *newest = equal(family, "GLIBC") ? policy->tag.version : "";
	struct list numbers = json_texts(allowed);
	bool is_numbered = isdigit((unsigned char)*number);

	if (!allowed || text_in(&numbers, number) ||
	    (is_numbered && *newest && strverscmp(number, newest) <= 0))
		return NULL;
	LIST_EACH (const char, each, numbers)
		if (isdigit((unsigned char)*each) && strverscmp(each, newest) > 0)
			newest = each;
	if (!is_numbered || strverscmp(number, newest) < 0 || !*newest)
		return "no such version";
	return format("up to %s_%s", family, newest);
}

bool policy_has_library(const struct policy *policy, const char *soname)
{
	if (policy->tag.libc == LIBC_MUSL &&
	    text_matches(soname, "libc.musl-*.so.1|ld-musl-*.so.1"))
		return true;
	return text_matches(soname, "ld-linux*.so.?|ld64.so.?") ||
	       has_text(policy->libraries, soname);
}

bool policy_refuses_symbol(const struct policy *policy, const char *soname, const char *symbol)
{
	return has_text(json_object_get(policy->refused_symbols, soname), symbol);
}
