/* The settings files of conda and mamba. */
#include <yaml.h>

#include "sources/conda/conda.h"

/* The deepest that we read is a map of lists. An alias may lead back to its own anchor. */
enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 3 };

/* A later one outranks an earlier. */
static const char *const folders[] = {"/etc/conda",
				      "/var/lib/conda",
				      "$CONDA_ROOT",
				      "$MAMBA_ROOT_PREFIX",
				      "$XDG_CONFIG_HOME/conda",
				      "$HOME/.config/conda",
				      "$HOME/.conda",
				      "$HOME",
				      "$CONDA_PREFIX"};
static const struct {
	const char *name, *key;
	bool is_list;
} variables[] = {
	{"CONDA_CHANNELS", "channels", true},
	{"CONDA_CHANNEL_ALIAS", "channel_alias", false},
	{"CONDA_SSL_VERIFY", "ssl_verify", false},
};

/* As conda does it: a variable that is not set stays as it is written. */
static const char *expand(const char *text)
{
	struct list pieces = {0};

	for (const char *sign; (sign = strchr(text, '$'));) {
		bool has_brace = sign[1] == '{';
		const char *name = sign + 1 + has_brace, *end = name + strspn(name, WORD_LETTERS);
		const char *value = has_brace && *end != '}'
					    ? NULL
					    : getenv(text_copy(name, (size_t)(end - name)));

		LIST_ADD(&pieces, text_copy(text, (size_t)((value ? sign : end) - text)), value);
		text = end + (value && has_brace);
	}
	list_add(&pieces, text);
	return text_join(&pieces, "");
}

struct list condarc_texts(const json_t *value)
{
	struct list written = json_texts(value), texts = {0};

	if (json_is_string(value))
		list_add(&written, format("%s", json_string_value(value)));
	LIST_EACH (const char, text, written)
		list_add(&texts, expand(text));
	return texts;
}

static json_t *convert(yaml_document_t *document, int index, int depth)
{
	const yaml_node_t *node = yaml_document_get_node(document, index);

	if (!node || depth > MOST_DEPTH)
		return json_null();
	if (node->type == YAML_SCALAR_NODE) {
		const char *text = (const char *)node->data.scalar.value;

		return text_matches(text, "|~|null") || !*text ? json_null() : json_string(text);
	}

	json_t *result = node->type == YAML_SEQUENCE_NODE ? json_array() : json_object();

	if (node->type == YAML_SEQUENCE_NODE) {
		for (const yaml_node_item_t *item = node->data.sequence.items.start;
		     item < node->data.sequence.items.top; item++)
			json_array_append_new(result, convert(document, *item, depth + 1));
		return result;
	}
	for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	     pair < node->data.mapping.pairs.top; pair++) {
		json_auto_t *key = convert(document, pair->key, MOST_DEPTH);

		json_object_set_new(result, json_string_value(key),
				    convert(document, pair->value, depth + 1));
	}
	return result;
}

/* Lists and maps add up, with the later file's items first. */
static void merge(json_t *settings, const char *key, json_t *value)
{
	json_t *old = json_object_get(settings, key);

	if (json_is_array(value) && json_is_array(old))
		json_array_extend(value, old);
	if (json_is_object(value) && json_is_object(old))
		json_object_update_missing(value, old);
	if (!json_is_null(value))
		json_object_set(settings, key, value);
}

static int add_file(json_t *settings, const char *path, struct error *err)
{
	size_t size;
	const char *data = *path == '$' ? NULL : file_read(AT_FDCWD, path, MOST_BYTES, &size), *key;
	yaml_parser_t parser;
	yaml_document_t document;
	json_t *value;

	if (!data)
		return 0;
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, (const unsigned char *)data, size);
	if (!yaml_parser_load(&parser, &document)) {
		error_set(err, 0, "%s:%zu: conda's settings cannot be read: %s\ncorrect the file",
			  path, parser.problem_mark.line + 1, parser.problem);
		yaml_parser_delete(&parser);
		return -1;
	}

	json_auto_t *top = convert(&document, 1, 0);

	json_object_foreach (top, key, value)
		merge(settings, key, value);
	yaml_document_delete(&document);
	yaml_parser_delete(&parser);
	return 0;
}

static struct list files(void)
{
	struct list paths = {0};

	TABLE_EACH (pattern, folders) {
		const char *folder = expand(*pattern), *more = path_join(folder, "condarc.d");

		LIST_ADD(&paths, path_join(folder, ".condarc"), path_join(folder, "condarc"));
		LIST_EACH (const char, name, tree_names(AT_FDCWD, more))
			if (text_matches(name, "*.yml|*.yaml"))
				list_add(&paths, path_join(more, name));
		list_add(&paths, path_join(folder, ".mambarc"));
	}
	LIST_ADD(&paths, expand("$CONDARC"), expand("$MAMBARC"));
	return paths;
}

static void add_variables(json_t *settings)
{
	TABLE_EACH (variable, variables) {
		const char *text = getenv(variable->name);

		if (!text || !*text)
			continue;

		struct list words = text_split(text, ", ");
		json_auto_t *value =
			variable->is_list ? json_any_texts(&words) : json_any_text(text);

		merge(settings, variable->key, value);
	}
}

int condarc_read(const json_t **settings, struct error *err)
{
	json_t *all = json_object();

	*settings = all;
	LIST_EACH (const char, path, files())
		if (add_file(all, path, err) < 0)
			return -1;
	add_variables(all);
	return 0;
}
