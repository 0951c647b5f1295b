/* A package is built in a folder with a long name, which installing replaces by the real one. */
#include "sources/conda/conda.h"

/* Returns the end of what it wrote. `to` may be `from`, if `new` is no longer than `old`. */
static char *copy_replacing(char *to, const char *from, size_t size, const char *old,
			    const char *new)
{
	const char *end = from + size, *found;

	while ((found = memmem(from, (size_t)(end - from), old, strlen(old)))) {
		memmove(to, from, (size_t)(found - from));
		to = mempcpy(to + (found - from), new, strlen(new));
		from = found + strlen(old);
	}
	memmove(to, from, (size_t)(end - from));
	return to + (end - from);
}

void prefix_replace_binary(char *data, size_t size, const char *old, const char *new)
{
	char *end = data + size, *found;

	while ((found = memmem(data, (size_t)(end - data), old, strlen(old)))) {
		data = memchr(found, '\0', (size_t)(end - found));
		if (!data)
			return;

		char *rest = copy_replacing(found, found, (size_t)(data - found), old, new);

		memset(rest, 0, (size_t)(data - rest));
	}
}

const char *prefix_replace_text(const char *data, size_t *size, const char *old, const char *new)
{
	char *text = allocate(*size + *size / strlen(old) * strlen(new) + 1);

	*size = (size_t)(copy_replacing(text, data, *size, old, new) - text);
	return text;
}
