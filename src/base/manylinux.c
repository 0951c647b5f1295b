#include "base/manylinux.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define LIBRARIES                                                                                  \
	"ld-linux*.so.?|ld64.so.?|libc.so.6|libm.so.6|libmvec.so.1|libanl.so.1|libdl.so.2|"        \
	"librt.so.1|libnsl.so.1|libutil.so.1|libpthread.so.0|libresolv.so.2|libatomic.so.1|"       \
	"libgcc_s.so.1|libstdc++.so.6|libz.so.1|libexpat.so.1|libX11.so.6|libXext.so.6|"           \
	"libXrender.so.1|libICE.so.6|libSM.so.6|libGL.so.1|libgobject-2.0.so.0|"                   \
	"libgthread-2.0.so.0|libglib-2.0.so.0"

static const char *const families[] = {"GLIBCXX_", "CXXABI_", "GCC_", "ZLIB_"};

/* The last row that fits counts. Where architectures differ, the others get x86_64's. */
static const struct limits {
	unsigned glibc;
	const char *arch, *newest[COUNT_OF(families)];
} limits[] = {
	{5, "*", {"3.4.8", "1.3.1", "4.2.0", "0"}},
	{12, "*", {"3.4.13", "1.3.3", "4.3.0", "1.2.2.4"}},
	{17, "*", {"3.4.19", "1.3.7", "4.8.0", "1.2.5.2"}},
	{24, "*", {"3.4.22", "1.3.10", "4.8.0", "1.2.5.2"}},
	{26, "aarch64", {"3.4.24", "1.3.11", "7.0.0", "1.2.5.2"}},
	{27, "*", {"3.4.24", "1.3.11", "7.0.0", "1.2.9"}},
	{31, "*", {"3.4.28", "1.3.12", "7.0.0", "1.2.9"}},
	{34, "*", {"3.4.29", "1.3.13", "7.0.0", "1.2.9"}},
	{34, "aarch64", {"3.4.29", "1.3.13", "11.0", "1.2.9"}},
	{35, "*", {"3.4.30", "1.3.13", "12.0.0", "1.2.9"}},
	{37, "*", {"3.4.30", "1.3.13", "12.0.0", "1.2.12"}},
	{39, "*", {"3.4.33", "1.3.15", "14.0.0", "1.2.12"}},
};

static const struct {
	const char *name;
	unsigned glibc;
} old_names[] = {{"manylinux1", 5}, {"manylinux2010", 12}, {"manylinux2014", 17}};

bool policy_parse(const char *tag, struct policy *policy)
{
	const char *number = after_prefix(tag, "manylinux_2_"), *rest = NULL;

	if (number && isdigit((unsigned char)*number) && strspn(number, "0123456789") < 4) {
		policy->glibc = (unsigned)strtoul(number, NULL, 10);
		rest = number + strspn(number, "0123456789");
	}
	TABLE_EACH (old, old_names) {
		if (after_prefix(tag, old->name)) {
			policy->glibc = old->glibc;
			rest = after_prefix(tag, old->name);
		}
	}
	if (!rest || policy->glibc < limits[0].glibc ||
	    (*rest && (*rest != '_' || !arch_named(rest + 1))))
		return false;
	if (*rest)
		policy->arch = arch_named(rest + 1);
	policy->name = format("manylinux_2_%u", policy->glibc);
	return true;
}

static const char *newest_of(const struct policy *policy, const char *family)
{
	const struct limits *row = limits;

	if (equal(family, "GLIBC_"))
		return format("2.%u", policy->glibc);
	TABLE_EACH (each, limits)
		if (each->glibc <= policy->glibc && text_matches(policy->arch->name, each->arch))
			row = each;
	for (size_t i = 0; i < COUNT_OF(families); i++)
		if (equal(family, families[i]))
			return row->newest[i];
	return NULL;
}

const char *policy_exceeded(const struct policy *policy, const char *version)
{
	const char *family = text_copy(version, strcspn(version, "0123456789"));
	const char *newest = newest_of(policy, family);

	/* The loader has understood packed relocations since 2.36. */
	if (equal(version, "GLIBC_ABI_DT_RELR"))
		return policy->glibc < 36 ? format("GLIBC_2.%u", policy->glibc) : NULL;
	if (!newest || strverscmp(version + strlen(family), newest) <= 0)
		return NULL;
	return format("%s%s", family, newest);
}

bool policy_has_library(const struct policy *policy, const char *soname)
{
	return text_matches(soname, LIBRARIES) &&
	       (policy->glibc >= 24 || !equal(soname, "libmvec.so.1"));
}
