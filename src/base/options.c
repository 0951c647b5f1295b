#include "base/options.h"

int option_read_text(const struct option_row *row, const char *value, void *field,
		     struct error *err)
{
	(void)row, (void)err;
	*(const char **)field = value;
	return 0;
}

int option_read_list(const struct option_row *row, const char *value, void *field,
		     struct error *err)
{
	(void)row, (void)err;
	list_add(field, value);
	return 0;
}

static int read_number(const struct option_row *row, const char *value, void *field,
		       struct error *err)
{
	if (parse_number(value, UINT32_MAX - 1, field))
		return 0;
	return fail(err, "%s does not take '%s'\ngive a whole number", row->name, value);
}

static int read_size(const struct option_row *row, const char *value, void *field,
		     struct error *err)
{
	if (parse_size(value, field) && *(uint64_t *)field)
		return 0;
	return fail(err, "%s does not take '%s'\ngive a size, such as 512M or 4G", row->name,
		    value);
}

static int read_choice(const struct option_row *row, const char *value, void *field,
		       struct error *err)
{
	struct list choices = text_split(row->values, "|");

	for (size_t i = 0; i < choices.count; i++) {
		if (equal(choices.items[i], value)) {
			*(int *)field = (int)i;
			return 0;
		}
	}
	return fail(err, "%s does not take '%s'\n%s", row->name, value,
		    text_suggest(value, &choices));
}

const struct option_type option_flag = {.value_count = 0};
const struct option_type option_text = {1, .read = option_read_text};
const struct option_type option_list = {1, .read = option_read_list};
const struct option_type option_pairs = {2, .read = option_read_list};
const struct option_type option_number = {1, .read = read_number};
const struct option_type option_size = {1, .read = read_size};
const struct option_type option_choice = {1, .read = read_choice};

const struct option_row *option_find(const struct option_row *const *tables, const char *name)
{
	for (; *tables; tables++)
		for (const struct option_row *row = *tables; row->name; row++)
			if (equal(row->name, name))
				return row;
	return NULL;
}

/* Stores the option in `parser`, whose values are `attached`, unless that is NULL, and *argv. */
static enum option_result store(const struct option_parser *parser, const char *attached,
				char ***argv, char *target, struct error *err)
{
	const struct option_row *row = parser->row;

	if (!row)
		return OPTIONS_UNKNOWN;
	if (!row->type->value_count) {
		const char *truth = attached && (parser->has_letters || parser->takes_truth)
					    ? lower_case(attached)
					    : "";
		bool is_off = text_matches(truth, "false|f|0");

		*(bool *)(target + row->offset) = !is_off;
		return !attached || is_off || text_matches(truth, "true|t|1")
			       ? OPTIONS_OK
			       : OPTIONS_SURPLUS_VALUE;
	}
	for (size_t i = 0; i < row->type->value_count; i++) {
		bool is_attached = attached && i == 0;
		const char *value = is_attached ? attached : *(*argv)++;

		if (!value || (!is_attached && parser->dashes_are_no_value && equal(value, "--")))
			return OPTIONS_MISSING_VALUE;
		if (row->type->read(row, value, target + row->offset, err) < 0)
			return OPTIONS_BAD_VALUE;
	}
	return OPTIONS_OK;
}

static enum option_result read_letters(struct option_parser *parser, const char *letters,
				       char ***argv, char *target, struct error *err)
{
	const struct option_row *row = *parser->tables;

	while (row->name && *row->values != *letters)
		row++;
	parser->row = row->name ? row : NULL;
	parser->name = row->name ? row->name : format("-%c", *letters);
	if (!row->name || row->type->value_count || !letters[1] || letters[1] == '=')
		return store(parser, letters[1] ? letters + 1 + (letters[1] == '=') : NULL, argv,
			     target, err);
	store(parser, NULL, argv, target, err);
	return read_letters(parser, letters + 1, argv, target, err);
}

/* Reads the option that *argv begins with, and moves past it and its values. */
static enum option_result read_option(struct option_parser *parser, char ***argv, char *target,
				      struct error *err)
{
	const char *word = parser->word = *(*argv)++;
	const char *equals = parser->whole_words_only ? NULL : strchr(word, '=');

	if (parser->has_letters && word[1] != '-')
		return read_letters(parser, word + 1, argv, target, err);
	parser->name = equals ? text_before(word, "=") : word;
	parser->row = option_find(parser->tables, parser->name);
	return store(parser, equals ? equals + 1 : NULL, argv, target, err);
}

enum option_result options_parse(struct option_parser *parser, char **argv, void *target,
				 struct list *operands, struct error *err)
{
	while (*argv) {
		bool is_option = equal(*argv, "-") ? !parser->dash_is_operand : **argv == '-';
		enum option_result result = OPTIONS_OK;

		if (equal(*argv, "--") && !parser->whole_words_only) {
			argv++;
			break;
		}
		if (is_option)
			result = read_option(parser, &argv, target, err);
		else if (parser->takes_command)
			break;
		else
			list_add(operands, *argv++);
		if (result != OPTIONS_OK)
			return result;
	}
	list_add_all(operands, (const char *const *)argv);
	return OPTIONS_OK;
}
