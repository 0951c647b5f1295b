/* With -flto, gcc ends the names of its sections in a random number, which keeps the units apart
 * when `ld -r` joins them. -frandom-seed would fix it, but no seed that is known in advance tells
 * two units apart as surely. So the number is replaced afterwards, by a hash of the whole unit. */
#include "wrappers/rules/gcc/gcc.h"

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
