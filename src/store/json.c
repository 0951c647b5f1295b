#include "store/json.h"

#include "base/text.h"

const char *json_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text_copy(text, strlen(text)) : NULL;
}

const char *json_format(const json_t *value, size_t flags)
{
	size_t size = json_dumpb(value, NULL, 0, flags);
	char *text = allocate(size + 1);

	json_dumpb(value, text, size, flags);
	return text;
}
