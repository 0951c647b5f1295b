#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "box/box.h"
#include "cli/verbs.h"

const struct option_row box_options[] = {
	{"--box", "NAME|FILE", OPTION_TEXT, offsetof(struct box_choice, name),
	 "default: CROSSBOX_BOX, else the nearest " BOX_FILE_NAME ", else " DEFAULT_BOX},
	{"--root", "DIR", OPTION_TEXT, offsetof(struct box_choice, root),
	 "any unpacked root instead of a box"},
	{"--layer", "DIR GUEST", OPTION_LIST, offsetof(struct box_choice, layers),
	 "one more layer"},
	{"--offline", NULL, OPTION_FLAG, offsetof(struct box_choice, offline),
	 "use only what the store holds"},
	{0},
};

static void print_help(const struct verb *verb, const struct option_group *groups)
{
	printf("Usage: crossbox %s [OPTION...]%s%s\n%s.\n\nOptions:\n", verb->name,
	       *verb->operands ? " " : "", verb->operands, verb->summary);
	for (; groups->rows; groups++) {
		for (const struct option_row *row = groups->rows; row->name; row++) {
			const char *usage = format("%s%s%s", row->name,
						   !row->values			? ""
						   : row->kind == OPTION_CHOICE ? "="
										: " ",
						   row->values ? row->values : "");

			printf("  %-22s%s%s\n", usage,
			       strlen(usage) > 21 ? "\n                        " : "", row->help);
		}
	}
	printf("  %-22s%s\n\nExamples:\n  %s\n", "--help", "show this text",
	       text_replace(verb->examples, "\n", "\n  "));
}

static int store_choice(const struct option_row *row, int *field, const char *value,
			struct error *err)
{
	struct list choices = text_split(row->values, "|");

	for (size_t i = 0; i < choices.count; i++) {
		if (equal(choices.items[i], value)) {
			*field = (int)i;
			return 0;
		}
	}
	return fail(err, "%s does not take '%s'\n%s", row->name, value,
		    text_suggest(value, &choices));
}

static int store(const struct option_row *row, void *field, const char *value, struct error *err)
{
	switch (row->kind) {
	case OPTION_CHOICE:
		return store_choice(row, field, value, err);
	case OPTION_LIST:
		list_add(field, value);
		return 0;
	case OPTION_NUMBER:
		if (parse_number(value, UINT32_MAX - 1, field))
			return 0;
		return fail(err, "%s does not take '%s'\ngive a whole number", row->name, value);
	case OPTION_SIZE:
		if (parse_size(value, field) && *(uint64_t *)field)
			return 0;
		return fail(err, "%s does not take '%s'\ngive a size, such as 512M or 4G",
			    row->name, value);
	default:
		*(const char **)field = value;
		return 0;
	}
}

/* `attached` is what followed '=' in the option's own word. */
static int read_values(const struct option_row *row, void *target, const char *attached,
		       char ***argv, struct error *err)
{
	void *field = (char *)target + row->offset;

	if (row->kind == OPTION_FLAG) {
		*(bool *)field = true;
		return attached ? fail(err, "%s takes no value\nwrite it alone", row->name) : 0;
	}
	for (size_t left = text_split(row->values, " ").count; left; left--, attached = NULL) {
		const char *value = attached ? attached : **argv;

		if (!value || (!attached && equal(value, "--")))
			return fail(err, "%s lacks a value\nwrite %s %s", row->name, row->name,
				    row->values);
		*argv += !attached;
		if (store(row, field, value, err) < 0)
			return -1;
	}
	return 0;
}

static int read_option(const struct verb *verb, const struct option_group *groups, char ***argv,
		       struct error *err)
{
	const char *word = *(*argv)++, *equals = strchr(word, '=');
	const char *name = equals ? text_copy(word, (size_t)(equals - word)) : word;
	struct list names = {0};

	if (equal(name, "--help") || equal(name, "-h")) {
		print_help(verb, groups);
		exit(0);
	}
	for (; groups->rows; groups++) {
		for (const struct option_row *row = groups->rows; row->name; row++) {
			if (equal(row->name, name))
				return read_values(row, groups->target, equals ? equals + 1 : NULL,
						   argv, err);
			list_add(&names, row->name);
		}
	}

	const char *hint = text_suggest(name, &names);

	return fail(err, "unknown option '%s' for `crossbox %s`\n%s", name, verb->name,
		    has_suffix(hint, "?") ? hint : format("see `crossbox %s --help`", verb->name));
}

int options_parse(const struct verb *verb, char **argv, const struct option_group *groups,
		  struct list *operands, struct error *err)
{
	bool takes_command = strstr(verb->operands, "COMMAND") != NULL;

	while (*argv && !equal(*argv, "--")) {
		if (argv[0][0] == '-' && argv[0][1]) {
			if (read_option(verb, groups, &argv, err) < 0)
				return -1;
		} else if (takes_command) {
			break;
		} else {
			list_add(operands, *argv++);
		}
	}
	list_add_all(operands, (const char *const *)argv + equal(*argv, "--"));
	if (operands->count < verb->least || operands->count > verb->most)
		return fail(err, "%s\nusage: crossbox %s [OPTION...] %s",
			    operands->count < verb->least
				    ? format("`crossbox %s` lacks an argument", verb->name)
				    : format("unexpected argument '%s'",
					     list_argv(operands)[verb->most]),
			    verb->name, verb->operands);
	return 0;
}
