#include "wrappers/rules/gcc/lto.h"

#include "base/base.h"
#include "wrappers/protocol/tools.h"

#define SECTION "\n\t.section\t.gnu.lto_"

const char *lto_renumber(const char *assembly, const char *salt)
{
	const char *number = strstr(assembly, SECTION ".lto.");

	if (!number)
		return NULL;
	number += strlen(SECTION ".lto");

	/* The sections' contents are in escaped strings, where no bare quote stands. */
	const char *old = format("%.*s,\"e\"", (int)strcspn(number, ","), number);
	const char *without = text_replace(assembly, old, "");
	uint64_t hash = hash_of(without, strlen(without)) + hash_of(salt, strlen(salt));

	return text_replace(assembly, old, format(".%llx,\"e\"", (unsigned long long)hash));
}
