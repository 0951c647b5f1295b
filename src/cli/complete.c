#include "cli/complete.h"

#include <stdio.h>

#include "base/text.h"
#include "box/box.h"
#include "cli/verbs.h"

void complete_offer(const char *typed, const char *candidate, const char *description)
{
	if (after_prefix(candidate, typed))
		printf("%s\t%s\n", candidate, description);
}

static void offer_each(const char *typed, const char *prefix, struct list names)
{
	LIST_EACH (const char, name, &names)
		complete_offer(typed, format("%s%s", prefix, name), "");
}

static void offer_values(const char *typed, const char *prefix, const struct option_row *row)
{
	if (row && row->kind == OPTION_CHOICE)
		offer_each(typed, prefix, text_split(row->values, "|"));
	else if (row && equal(row->name, "--box"))
		offer_each(typed, prefix, box_shipped_names());
}

static void offer_options(const char *typed, const struct option_group *groups)
{
	const char *name = text_copy(typed, strcspn(typed, "="));
	struct list rows = options_shown(groups);

	if (!equal(name, typed)) {
		offer_values(typed, format("%s=", name), option_find(groups, name, NULL));
		return;
	}
	LIST_EACH (const struct option_row, row, &rows)
		complete_offer(typed, row->name, row->help);
}

void complete_arguments(const struct verb *verb, const struct option_group *groups, char **words)
{
	const struct option_row *row = NULL;
	size_t values_left = 0;

	for (; words[0] && words[1]; words++) {
		if (values_left)
			values_left--;
		else if (equal(*words, "--") || (**words != '-' && verb_takes_command(verb)))
			return;
		else if ((row = option_find(groups, *words, NULL)) && row->values)
			values_left = text_split(row->values, " ").count;
	}

	const char *typed = *words ? *words : "";

	if (values_left)
		offer_values(typed, "", row);
	else if (*typed == '-')
		offer_options(typed, groups);
	else if (strstr(verb->operands, "BOX"))
		offer_each(typed, "", box_shipped_names());
}
