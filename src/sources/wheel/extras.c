#include "sources/wheel/wheel.h"

#define ALWAYS "python_version > '0'"

static const json_t *metadata(const json_t *item, const char *key)
{
	return json_object_get(json_object_get(item, "metadata"), key);
}

static bool has_name(const struct list *names, const char *wanted)
{
	LIST_EACH (const char, name, *names)
		if (equal(package_plain_name(name), package_plain_name(wanted)))
			return true;
	return false;
}

void extras_note_requested(json_t *item, const struct list *requirements)
{
	const char *name = json_string_value(metadata(item, "name"));
	json_auto_t *requested = json_array();

	LIST_EACH (const char, requirement, *requirements) {
		const char *rest = requirement + strlen(requirement_name(requirement));

		rest += strspn(rest, " ");
		if (*rest != '[' || !name ||
		    !equal(package_plain_name(name),
			   package_plain_name(requirement_name(requirement))))
			continue;
		LIST_EACH (const char, extra, text_split(text_before(rest, "]"), "[, "))
			json_array_append_new(requested, json_string(extra));
	}
	if (json_array_size(requested) > json_array_size(json_object_get(item, "requested_extras")))
		json_object_set(item, "requested_extras", requested);
}

int extras_check(const struct task *task, const json_t *item, struct error *err)
{
	struct list offered = json_texts(metadata(item, "provides_extra"));

	LIST_EACH (const char, extra, json_texts(json_object_get(item, "requested_extras")))
		if (!has_name(&offered, extra))
			return fail(err, "%s: %s %s has no extra '%s'\n%s%s",
				    layer_where(task->layer, "packages"),
				    json_string_value(metadata(item, "name")),
				    json_string_value(metadata(item, "version")), extra,
				    offered.count ? "it has: " : "it has none; remove the brackets",
				    text_join(&offered, ", "));
	return 0;
}

/* The toolkit allows any later nvJitLink, as in <14,>=13.5.79. The least is its own. */
static const char *of_same_release(const char *requirement)
{
	const char *least = strstr(requirement, ">=");

	if (!least || (size_t)(least - requirement) > strcspn(requirement, ";"))
		return requirement;
	return format("%.*s==%s", (int)(least - requirement), requirement, least + strlen(">="));
}

void extras_add_requirements(const json_t *item, const struct list *named,
			     struct list *requirements)
{
	struct list extras = json_texts(json_object_get(item, "requested_extras"));
	bool is_toolkit = equal(json_string_value(metadata(item, "name")), TOOLKIT_PACKAGE);

	LIST_EACH (const char, written, json_texts(metadata(item, "requires_dist"))) {
		const char *plain = text_replace(written, "\"", "'"), *changed = plain;

		LIST_EACH (const char, extra, extras)
			changed = text_replace(changed, format("extra == '%s'", extra), ALWAYS);
		/* pip would take anything else for an option or an address. */
		if (equal(changed, plain) || !isalnum((unsigned char)*plain) ||
		    strchr(plain, '@') || has_name(named, requirement_name(plain)))
			continue;
		list_add(requirements, is_toolkit ? of_same_release(changed) : changed);
	}
}

const char *requirement_name(const char *requirement)
{
	return text_before(requirement, "[=<>!~ ;(");
}
