#include "box/allow.h"

#include "cli/verb.h"

static const struct option_row allow_options[] = {
	{"--revoke", &option_flag, AT(revoke), NULL, "take the allowance back"},
	{0},
};

#ifndef BUILDING_HELPER
/* By the path under which a run would find it. */
static int choose_file(const char *named, const char **file, struct error *err)
{
	if (!named) {
		*file = box_find_file();
		if (*file)
			return 0;
		return fail(err, "there is no " BOX_FILE_NAME " here or in a folder above\n"
				 "name the file, or change to its folder");
	}
	if (path_exists(path_join(named, ".")))
		named = path_join(named, BOX_FILE_NAME);
	if (!equal(path_base(named), BOX_FILE_NAME))
		return fail(err,
			    "%s needs no allowance: only a file named " BOX_FILE_NAME " is found\n"
			    "name it with --box, or allow the " BOX_FILE_NAME
			    " that inherits from it",
			    named);
	*file = path_join(path_absolute(path_folder(named)), BOX_FILE_NAME);
	return 0;
}

static int take_back(const char *file, struct error *err)
{
	int had = allow_revoke(file, err);

	if (had < 0)
		return -1;
	notice("%s %s allowed", file, had ? "is no longer" : "was not");
	return 0;
}

static int grant(const char *file, struct error *err)
{
	struct list lines = {0};
	struct box box;

	if (box_load_found(file, &box, err) < 0 || request_check_defaults(&box, err) < 0)
		return -1;
	LIST_EACH (const struct setting, setting, box.run)
		if (allow_is_needed(setting))
			list_add(&lines, allow_describe(setting));
	if (!lines.count) {
		notice("%s needs no allowance: nothing in its [run] reaches the host", file);
		return 0;
	}
	if (allow_grant(&box, err) < 0)
		return -1;
	notice("%s is allowed, until it changes", file);
	/* One by one, so that a long line cannot push another out of the message. */
	LIST_EACH (const char, line, lines)
		notice("  %s", line);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *file;

	if (choose_file(list_argv(&arguments->operands)[0], &file, err) < 0)
		return -1;
	return arguments->revoke ? take_back(file, err) : grant(file, err);
}
#endif

VERB(.name = "allow", .rank = 45, .run = IN_RUNNER(run), .options = {allow_options},
     .operands = "[FILE]", .most = 1,
     .summary = "Let a found box file's [run] reach the host, until the file changes",
     .examples = "crossbox allow\ncrossbox allow --revoke ~/project/crossbox.ini");
