#include "wrappers/rules/family.h"

static const struct family *const families[] = {&gcc_family,	&binutils_family, &cuda_family,
						&system_family, &ccache_family,	  &python_family,
						&llvm_family};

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

const char *family_stamp(const char *path)
{
	struct elf_file file;
	const char *stamp = NULL;
	bool is_open = elf_file_open(&file, path);

	TABLE_EACH (family, families) {
		const char *start = is_open && !stamp ? (*family)->stamp : NULL;
		const char *found =
			start ? elf_file_text(&file, elf_file_find(&file, start, strlen(start), 0))
			      : NULL;

		if (found && after_prefix(found, start))
			stamp = text_before(found, "\n");
	}
	elf_file_close(&file);
	return stamp;
}
