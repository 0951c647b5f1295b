/* Reading the settings of a loaded box. */
#include "box/keys.h"
#include "wrappers/protocol/tools.h"

const struct setting *setting_find(const struct list *settings, const char *key)
{
	LIST_EACH (const struct setting, setting, *settings)
		if (equal(setting->key, key))
			return setting;
	return NULL;
}

static const char *value_of(const struct list *settings, const char *key)
{
	const struct setting *setting = setting_find(settings, key);

	return setting ? setting->value : NULL;
}

const char *box_text(const struct box *box, const char *key)
{
	return value_of(&box->settings, key);
}

const char *layer_text(const struct layer *layer, const char *key)
{
	return value_of(&layer->settings, key);
}

bool layer_flag(const struct layer *layer, const char *key, bool otherwise)
{
	const char *value = layer_text(layer, key);

	return value ? text_matches(value, KEY_TRUE) : otherwise;
}

bool layer_is_whole(const struct layer *layer)
{
	return !layer_text(layer, "include") && !layer_text(layer, "subdir");
}

struct list setting_words(const struct setting *setting)
{
	static const char separators[] = " \t\n,";
	struct list words = {0};
	char *word = allocate(strlen(setting->value) + 1);

	for (const char *at = setting->value; *(at += strspn(at, separators)); word++) {
		char quote = '\0';

		list_add(&words, word);
		for (; *at && (quote || !strchr(separators, *at)); at++) {
			if (quote ? *at == quote : *at == '"' || *at == '\'')
				quote = (char)(quote ? '\0' : *at);
			else
				*word++ = *at;
		}
	}
	return words;
}

struct list layer_words(const struct layer *layer, const char *key)
{
	const struct setting *setting = setting_find(&layer->settings, key);

	return setting ? setting_words(setting) : (struct list){0};
}

const char *setting_path(const struct setting *setting)
{
	if (setting->value[0] == '/' || !setting->file)
		return path_absolute(setting->value);
	return path_absolute(path_join(path_folder(setting->file), setting->value));
}

const char *layer_path(const struct layer *layer, const char *key)
{
	const struct setting *setting = setting_find(&layer->settings, key);

	return setting ? setting_path(setting) : NULL;
}

const struct layer *box_layer(const struct box *box, const char *name)
{
	LIST_EACH (const struct layer, layer, box->layers)
		if (equal(layer->name, name))
			return layer;
	return NULL;
}

const char *layer_place(const struct layer *layer)
{
	return layer->is_private ? path_join(TOOLS_LAYERS, layer->name) : layer->mount;
}

static const char *where(const char *file, int line)
{
	return file ? format("%s:%d", file, line) : "the command line";
}

const char *setting_where(const struct setting *setting)
{
	return where(setting->file, setting->line);
}

const char *layer_where(const struct layer *layer, const char *key)
{
	const struct setting *setting = setting_find(&layer->settings, key);

	return setting ? setting_where(setting) : where(layer->file, layer->line);
}

int environment_number(const char *variable, uint64_t *value, struct error *err)
{
	const char *text = getenv(variable);

	if (!text || !*text || parse_size(text, value))
		return 0;
	return fail(err, "%s is '%s', which is not a number\nset it to one, or unset it", variable,
		    text);
}

const struct layer *box_layer_in_role(const struct box *box, const char *role)
{
	const struct layer *found = NULL;

	LIST_EACH (const struct layer, layer, box->layers)
		if (equal(layer_text(layer, "role"), role))
			found = layer;
	return found;
}
