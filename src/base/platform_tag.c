#include "base/platform_tag.h"
#include "base/base.h"

#define DIGITS "0123456789"

static const struct {
	const char *old, *name;
} aliases[] = {{"manylinux1", "manylinux_2_5"},
	       {"manylinux2010", "manylinux_2_12"},
	       {"manylinux2014", "manylinux_2_17"}};

struct platform_tag platform_tag_parse(const char *text)
{
	TABLE_EACH (alias, aliases)
		if (after_prefix(text, alias->old) && strchr("_", text[strlen(alias->old)]))
			text = format("%s%s", alias->name, text + strlen(alias->old));
	if (!text_matches(text, "manylinux_2_[0-9]*|musllinux_1_[0-9]*"))
		return (struct platform_tag){.machine = after_prefix(text, "linux_")};

	const char *major = strchr(text, '_') + 1, *end = major + 2 + strspn(major + 2, DIGITS);

	if (!strchr("_", *end))
		return (struct platform_tag){0};
	return (struct platform_tag){
		.libc = after_prefix(text, "musl") ? LIBC_MUSL : LIBC_GLIBC,
		.version = text_replace(text_copy(major, (size_t)(end - major)), "_", "."),
		.name = text_copy(text, (size_t)(end - text)),
		.machine = end + !!*end};
}
