#include "base/json.h"

json_t *json_any_text(const char *text)
{
	return text ? json_string(utf8_sanitise(text, strlen(text), 0)) : json_null();
}

json_t *json_any_texts(const struct list *texts)
{
	json_t *array = json_array();

	LIST_EACH (const char, text, *texts)
		json_array_append_new(array, json_any_text(text));
	return array;
}

void json_print(json_t *value)
{
	json_dumpf(value, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(value);
}

const char *json_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text_copy(text, strlen(text)) : NULL;
}

struct list json_texts(const json_t *array)
{
	struct list texts = {0};

	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			list_add(&texts, format("%s", json_string_value(json_array_get(array, i))));
	return texts;
}

const char *json_format(const json_t *value, size_t flags)
{
	size_t size = json_dumpb(value, NULL, 0, flags);
	char *text = allocate(size + 1);

	json_dumpb(value, text, size, flags);
	return text;
}
