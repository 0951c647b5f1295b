#include "wrappers/rules/family.h"

static const struct rule *const families[] = {
	gcc_rules,     binutils_rules, cuda_rules,   system_rules,   ccache_rules,
	python_rules,  llvm_rules,     wheels_rules, debugger_rules, ldconfig_rules,
	package_rules, perl_rules,     text_rules,   go_rules,	     rust_rules};

const struct rule *family_rule(const char *name)
{
	static const struct rule none;

	TABLE_EACH (family, families)
		for (const struct rule *rule = *family; rule->names; rule++)
			if (text_matches(name, rule->names))
				return rule;
	return &none;
}

const char *family_foreign_path(const char *twin)
{
	return go_foreign_path(gcc_foreign_path(twin));
}
