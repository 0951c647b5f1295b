/* A verb's command line: the options that several share, reading it, --help, and completion. */
#include "cli/verb.h"

static const struct option_type option_box = {1, option_read_text, box_shipped_names};

const struct option_row box_options[] = {
	{"--box", &option_box, AT(request.choice.name), "NAME|FILE",
	 "default: CROSSBOX_BOX, else the nearest " BOX_FILE_NAME ", else " DEFAULT_BOX},
	{"--root", &option_text, AT(request.choice.root), "DIR",
	 "any unpacked root instead of a box"},
	{0},
};

const struct option_row layer_options[] = {
	{"--with", &option_list, AT(request.choice.with), "NAME",
	 "add a Debian package, cuda:PART, conda:SPEC or twin:TOOL"},
	{"--layer", &option_pairs, AT(request.choice.layers), "DIR GUEST", "one more layer"},
	{"--offline", &option_flag, AT(request.choice.offline), NULL,
	 "use only what the store holds"},
	{0},
};

/* The rows that --help shows, its own included. */
static struct list shown_options(const struct verb *verb)
{
	static const struct option_row help = {"--help", &option_flag, .help = "show this text"};
	struct list rows = {0};

	for (const struct option_row *const *table = verb->options; *table; table++)
		for (const struct option_row *row = *table; row->name; row++)
			if (row->help)
				list_add(&rows, row);
	list_add(&rows, &help);
	return rows;
}

void complete_offer(const char *typed, const char *candidate, const char *description)
{
	if (after_prefix(candidate, typed))
		printf("%s\t%s\n", candidate, description);
}

static void offer_each(const char *typed, const char *prefix, struct list names)
{
	LIST_EACH (const char, name, names)
		complete_offer(typed, format("%s%s", prefix, name), "");
}

static void offer_values(const char *typed, const char *prefix, const struct option_row *row)
{
	if (row && row->type == &option_choice)
		offer_each(typed, prefix, text_split(row->values, "|"));
	else if (row && row->type->candidates)
		offer_each(typed, prefix, row->type->candidates());
}

static void offer_options(const char *typed, const struct verb *verb)
{
	const char *name = text_before(typed, "=");

	if (!equal(name, typed)) {
		offer_values(typed, format("%s=", name), option_find(verb->options, name));
		return;
	}
	LIST_EACH (const struct option_row, row, shown_options(verb))
		complete_offer(typed, row->name, row->help);
}

static void complete_arguments(const struct verb *verb, char **words)
{
	const struct option_row *row = NULL;
	size_t values_left = 0;

	for (; words[0] && words[1]; words++) {
		if (values_left)
			values_left--;
		else if (equal(*words, "--") || (**words != '-' && verb->takes_command))
			return;
		else if ((row = option_find(verb->options, *words)))
			values_left = row->type->value_count;
	}

	const char *typed = *words ? *words : "";

	if (values_left)
		offer_values(typed, "", row);
	else if (*typed == '-')
		offer_options(typed, verb);
	else if (verb->takes_boxes)
		offer_each(typed, "", box_shipped_names());
}

static int print_help(const struct verb *verb)
{
	printf("Usage: crossbox %s [OPTION...]%s%s\n%s.\n\nOptions:\n", verb->name,
	       *verb->operands ? " " : "", verb->operands, verb->summary);
	LIST_EACH (const struct option_row, row, shown_options(verb)) {
		const char *joint = row->type == &option_choice ? "=" : " ";
		const char *usage =
			row->values ? format("%s%s%s", row->name, joint, row->values) : row->name;

		printf("  %-22s%s%s\n", usage,
		       strlen(usage) > 20 ? "\n                        " : "", row->help);
	}
	printf("\nExamples:\n  %s\n", text_replace(verb->examples, "\n", "\n  "));
	return 0;
}

static int refuse_option(const struct verb *verb, const char *name, struct error *err)
{
	struct list names = {0};

	LIST_EACH (const struct option_row, row, shown_options(verb))
		list_add(&names, row->name);
	error_set(err, 0, "unknown option '%s' for `crossbox %s`", name, verb->name);
	if (text_closest(name, &names))
		return advise(err, "%s", text_suggest(name, &names));
	return advise(err, "see `crossbox %s --help`", verb->name);
}

static int check_operands(const struct verb *verb, const struct list *operands, struct error *err)
{
	if (operands->count < verb->least)
		error_set(err, 0, "`crossbox %s` lacks an argument", verb->name);
	else if (operands->count > verb->most)
		error_set(err, 0, "unexpected argument '%s'", list_argv(operands)[verb->most]);
	else
		return 0;
	return advise(err, "usage: crossbox %s [OPTION...] %s", verb->name, verb->operands);
}

int verb_run(const struct verb *verb, char **argv, struct error *err)
{
	struct arguments *arguments =
		MAKE(struct arguments, .request = REQUEST_DEFAULTS, .words = argv);

	if (equal(argv[0], verb->form_option) && argv[1]) {
		verb = verb->form;
		argv += 2;
	}
	if (equal(argv[0], COMPLETE_OPTION)) {
		complete_arguments(verb, argv + 1);
		return 0;
	}

	struct option_parser parser = {verb->options, verb->takes_command, .dash_is_operand = true,
				       .dashes_are_no_value = true,
				       .takes_truth = verb->takes_truth};
	enum option_result result =
		options_parse(&parser, argv, arguments, &arguments->operands, err);
	const char *name = parser.name;

	if (result == OPTIONS_UNKNOWN)
		return text_matches(name, "--help|-h") ? print_help(verb)
						       : refuse_option(verb, name, err);
	if (result == OPTIONS_SURPLUS_VALUE)
		return fail(err, "%s takes no value\nwrite it alone", name);
	if (result == OPTIONS_MISSING_VALUE)
		return fail(err, "%s lacks a value\nwrite %s %s", name, name, parser.row->values);
	if (result == OPTIONS_BAD_VALUE || check_operands(verb, &arguments->operands, err) < 0)
		return -1;
	return verb->run(arguments, err);
}
