#include "cli/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "box/box.h"
#include "cli/complete.h"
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

static const struct option_row help_option = {.name = "--help", .help = "show this text"};

struct list options_shown(const struct option_group *groups)
{
	struct list rows = {0};

	for (; groups->rows; groups++)
		for (const struct option_row *row = groups->rows; row->name; row++)
			if (row->help)
				list_add(&rows, row);
	list_add(&rows, &help_option);
	return rows;
}

const struct option_row *option_find(const struct option_group *groups, const char *name,
				     void **target)
{
	for (; groups->rows; groups++) {
		if (target)
			*target = groups->target;
		for (const struct option_row *row = groups->rows; row->name; row++)
			if (equal(row->name, name))
				return row;
	}
	return NULL;
}

static _Noreturn void exit_after_output(void)
{
	struct error err;

	if (fflush(stdout) == 0)
		exit(0);
	error_set(&err, errno, "cannot write to standard output");
	exit(error_report(&err));
}

static void print_help(const struct verb *verb, const struct option_group *groups)
{
	struct list rows = options_shown(groups);

	printf("Usage: crossbox %s [OPTION...]%s%s\n%s.\n\nOptions:\n", verb->name,
	       *verb->operands ? " " : "", verb->operands, verb->summary);
	LIST_EACH (const struct option_row, row, &rows) {
		const char *joint = row->kind == OPTION_CHOICE ? "=" : " ";
		const char *usage =
			row->values ? format("%s%s%s", row->name, joint, row->values) : row->name;

		printf("  %-22s%s%s\n", usage,
		       strlen(usage) > 20 ? "\n                        " : "", row->help);
	}
	printf("\nExamples:\n  %s\n", text_replace(verb->examples, "\n", "\n  "));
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

static int refuse_option(const struct verb *verb, const struct option_group *groups,
			 const char *name, struct error *err)
{
	struct list rows = options_shown(groups), names = {0};

	LIST_EACH (const struct option_row, row, &rows)
		list_add(&names, row->name);

	const char *hint = text_suggest(name, &names);

	return fail(err, "unknown option '%s' for `crossbox %s`\n%s", name, verb->name,
		    has_suffix(hint, "?") ? hint : format("see `crossbox %s --help`", verb->name));
}

static int read_option(const struct verb *verb, const struct option_group *groups, char ***argv,
		       struct error *err)
{
	const char *word = *(*argv)++, *equals = strchr(word, '=');
	const char *name = equals ? text_copy(word, (size_t)(equals - word)) : word;
	void *target = NULL;
	const struct option_row *row = option_find(groups, name, &target);

	if (equal(name, help_option.name) || equal(name, "-h")) {
		print_help(verb, groups);
		exit_after_output();
	}
	if (!row)
		return refuse_option(verb, groups, name, err);
	return read_values(row, target, equals ? equals + 1 : NULL, argv, err);
}

int options_parse(const struct verb *verb, char **argv, const struct option_group *groups,
		  struct list *operands, struct error *err)
{
	if (equal(*argv, COMPLETE_OPTION)) {
		complete_arguments(verb, groups, argv + 1);
		exit_after_output();
	}
	while (*argv && !equal(*argv, "--")) {
		if (argv[0][0] == '-' && argv[0][1]) {
			if (read_option(verb, groups, &argv, err) < 0)
				return -1;
		} else if (verb_takes_command(verb)) {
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
