/* The entry point of the runner and of the helper. */
#include "box/places.h"
#include "cache/keeper.h"
#include "cli/verb.h"
#include "engine/engine.h"
#include "pairs/pairs.h"

/* The linker makes these two for the section that VERB fills. */
extern const struct verb *const verbs_begin[] __asm__("__start_verbs");
extern const struct verb *const verbs_end[] __asm__("__stop_verbs");

static int by_rank(const void *a, const void *b)
{
	return (*(struct verb *const *)a)->rank - (*(struct verb *const *)b)->rank;
}

static struct list verbs_in_order(void)
{
	struct list verbs = {0};

	for (const struct verb *const *verb = verbs_begin; verb < verbs_end; verb++)
		list_add(&verbs, *verb);
	list_sort(&verbs, by_rank);
	return verbs;
}

static int print_help(void)
{
	struct list verbs = verbs_in_order();
	const struct verb *first = (void *)list_argv(&verbs)[0];

	puts("Usage: crossbox VERB [OPTION...] [ARGUMENT...]\n"
	     "Run a foreign toolchain as if this machine were an Arm server.\n\nVerbs:");
	LIST_EACH (const struct verb, verb, verbs)
		printf("  %-8s%s\n", verb->name, verb->summary);
	printf("\nExamples:\n  %s\n\n`crossbox VERB --help` shows a verb's options.\n",
	       text_replace(first->examples, "\n", "\n  "));
	return 0;
}

static int complete_verb(const char *typed)
{
	LIST_EACH (const struct verb, verb, verbs_in_order())
		complete_offer(typed, verb->name, verb->summary);
	complete_offer(typed, "--help", "Show the verbs");
	complete_offer(typed, "--version", "Show the version");
	return 0;
}

static int hand_to_helper(char **argv, struct error *err)
{
	if (equal(path_base(argv[0]), HELPER_PROGRAM))
		return fail(err, "'%s' is not a verb of this helper\nrun `crossbox %s`", argv[1],
			    argv[1]);
	argv[0] = (char *)installed_program(HELPER_PROGRAM);
	execv(argv[0], argv);
	return fail_errno(err,
			  "cannot run %s\n`crossbox %s` needs it; install the whole of crossbox",
			  argv[0], argv[1]);
}

static int refuse_verb(const char *typed, struct error *err)
{
	struct list names = {0};

	if (*typed == '-')
		return fail(err,
			    "'%s' is not a verb\noptions follow the verb, as in: "
			    "crossbox run --box " DEFAULT_BOX " -- make",
			    typed);
	LIST_EACH (const struct verb, verb, verbs_in_order())
		list_add(&names, verb->name);
	return fail(err, "unknown verb '%s'\n%s", typed, text_suggest(typed, &names));
}

static int dispatch(char **argv, struct error *err)
{
#ifdef BUILDING_HELPER
	if (equal(argv[1], REDIS_OPTION) && argv[2])
		return redis_serve(argv[2], err);
	if (equal(argv[1], PAIRS_OPTION) && argv[2])
		return pairs_serve(argv[2], err);
#else
	if (docker_is_called(argv[0]))
		return docker_main(
			argv,
			(const struct option_row *const[]){layer_options, engine_options, NULL},
			err);
#endif
	if (!argv[1])
		return fail(err,
			    "no verb given\ntry `crossbox run -- uname -m`, or `crossbox --help`");
	if (equal(argv[1], "help") && argv[2] && !equal(argv[2], "help"))
		return dispatch((char *[]){argv[0], argv[2], "--help", NULL}, err);
	if (equal(argv[1], COMPLETE_OPTION))
		return complete_verb(argv[2] ? argv[2] : "");
	if (text_matches(argv[1], "--help|-h|help"))
		return print_help();
	if (equal(argv[1], "--version"))
		return printf("crossbox %s\n", build_version) < 0;
	for (const struct verb *const *verb = verbs_begin; verb < verbs_end; verb++)
		if (equal((*verb)->name, argv[1]))
			return (*verb)->run ? verb_run(*verb, argv + 2, err)
					    : hand_to_helper(argv, err);
	return refuse_verb(argv[1], err);
}

int main(int argc, char **argv)
{
	struct error err = {0};
	int status = argc > 0 ? dispatch(argv, &err) : fail(&err, "no arguments at all");

	if (status >= 0 && fflush(stdout) != 0)
		status = fail_errno(&err, "cannot write to standard output");
	return status < 0 ? error_report(&err) : status;
}
