#include "base/text.h"
#include "wrappers/rules/family.h"

static const struct family *const families[] = {&gcc_family, &binutils_family, &cuda_family,
						&system_family, &ccache_family};

const struct rule *family_rule(const char *name)
{
	static const struct rule none;

	TABLE_EACH (family, families)
		for (const struct rule *rule = (*family)->rules; rule->names; rule++)
			if (text_matches(name, rule->names))
				return rule;
	return &none;
}

const char *family_foreign_path(const char *twin)
{
	TABLE_EACH (family, families)
		if ((*family)->foreign_path)
			twin = (*family)->foreign_path(twin);
	return twin;
}

const char *family_built_from(const char *package)
{
	const char *source = NULL;

	TABLE_EACH (family, families)
		if (!source && (*family)->built_from)
			source = (*family)->built_from(package);
	return source;
}
