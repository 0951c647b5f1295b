/* Of Go's templates, those that only print: {{.Field.Field}}, {{json .Field}} and {{index .Field
 * "key"}}. */
#include "engine/internal.h"

static const char *as_go_prints(const json_t *value)
{
	struct list items = {0};

	if (json_is_string(value))
		return json_string_value(value);
	if (json_is_object(value)) {
		const char *key;
		json_t *member;

		json_object_foreach ((json_t *)value, key, member)
			list_add(&items, format("%s:%s", key, as_go_prints(member)));
		text_sort(&items);
		return format("map[%s]", text_join(&items, " "));
	}
	if (!json_is_array(value))
		return json_format(value, JSON_COMPACT | JSON_ENCODE_ANY);
	for (size_t i = 0; i < json_array_size(value); i++)
		list_add(&items, as_go_prints(json_array_get(value, i)));
	return format("[%s]", text_join(&items, " "));
}

/* NULL for what cannot be evaluated. */
static const char *evaluate(const char *action, const json_t *value)
{
	struct list words = text_split(action, " ");
	bool as_json = words.count == 2 && equal(words.items[0], "json");
	bool is_index = words.count == 3 && equal(words.items[0], "index");
	const char *path =
		words.count == 1 || as_json || is_index ? words.items[words.count > 1] : "";

	LIST_EACH (const char, field, text_split(path, "."))
		value = json_object_get(value, field);
	if (*path != '.' || !value)
		return NULL;
	if (is_index) {
		const char *key = text_replace(words.items[2], "\"", "");

		value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
					     : json_object_get(value, key);
		return value ? as_go_prints(value) : "";
	}
	return as_json ? json_format(value, JSON_COMPACT | JSON_ENCODE_ANY) : as_go_prints(value);
}

int template_print(const struct call *call, const json_t *value, struct error *err)
{
	const char *at = equal(call->flags.format, "json") ? "{{json .}}" : call->flags.format;
	struct list pieces = {0};

	if (!at)
		return puts(json_format(value, JSON_INDENT(4))) < 0;
	for (const char *start; (start = strstr(at, "{{"));) {
		const char *end = strstr(start, "}}");
		const char *action = end ? text_copy(start + 2, (size_t)(end - start - 2)) : start;
		const char *result = end ? evaluate(action, value) : NULL;

		if (!result)
			return fail(
				err,
				"%s: crossbox cannot evaluate '%s' in --format\n"
				"write {{.Field}} or {{json .Field}}; {{json .}} shows all fields",
				call->command, action);
		LIST_ADD(&pieces, text_copy(at, (size_t)(start - at)), result);
		at = end + 2;
	}
	return printf("%s%s\n", text_join(&pieces, ""), at) < 0;
}
