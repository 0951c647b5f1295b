#include "wrappers/rules/family.h"

static const struct rule *const families[] = {
	gcc_rules,  binutils_rules, cuda_rules,	    system_rules,   ccache_rules,  python_rules,
	llvm_rules, wheels_rules,   debugger_rules, ldconfig_rules, package_rules, perl_rules,
	text_rules, go_rules,	    rust_rules,	    installer_rules};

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

const char *stamp_in(const char *path, const char *start, const char *pattern)
{
	struct elf_file file;
	const char *stamp = NULL;

	if (!elf_file_open(&file, path))
		return NULL;
	for (uint64_t at = 0; !stamp && (at = elf_file_find(&file, start, strlen(start), at));) {
		const char *text = elf_file_text(&file, at);

		if (text && text_matches(text, pattern))
			stamp = format("%s", text);
	}
	elf_file_close(&file);
	return stamp;
}
