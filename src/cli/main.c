/* The entry point of the runner and of the helper. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "box/places.h"
#include "cli/complete.h"
#include "cli/verbs.h"

#define ANY SIZE_MAX

static const struct verb verbs[] = {
	{"run", verb_run, "[--] COMMAND...", 1, ANY, "Run a command in a box",
	 "crossbox run -- nvcc -arch=sm_90 saxpy.cu -o saxpy\n"
	 "crossbox run -- ./saxpy\n"
	 "crossbox run --box musl-host --stats -- make -j2"},
	{"shell", verb_shell, "", 0, 0, "Open an interactive shell in a box",
	 "crossbox shell\ncrossbox shell --net --uid 0 --persist state"},
	{"pull", verb_pull, "[BOX...]", 0, ANY, "Download boxes into the store",
	 "crossbox pull\ncrossbox pull cuda12.4 musl-host\ncrossbox pull --check"},
	{"lock", verb_lock, "[BOX]", 0, 1, "Pin a box to the files that its sources offer now",
	 "crossbox lock\ncrossbox lock ci/arm.ini"},
	{"list", verb_list, "", 0, 0, "Show the boxes, and what the store holds",
	 "crossbox list\ncrossbox list --json"},
	{"gc", verb_gc, "", 0, 0, "Remove from the store what no box needs",
	 "crossbox gc\ncrossbox gc --all"},
	{"doctor", verb_doctor, "", 0, 0, "Say which modes work here, and what blocks the others",
	 "crossbox doctor\ncrossbox doctor --json"},
	{"which", verb_which, "PROGRAM", 1, 1, "Say how a program would run, and why",
	 "crossbox which ptxas\ncrossbox which ./saxpy"},
	{"verify", verb_verify, "[--] COMMAND...", 1, ANY,
	 "Run a command with twins and without, and compare all it makes",
	 "crossbox verify -- nvcc -arch=sm_90 -c saxpy.cu\ncrossbox verify --json -- make"},
	{"wrap", verb_wrap, "DIR", 1, 1, "Write a box's tools as plain commands for outside builds",
	 "crossbox wrap ~/arm\ncmake -B build --toolchain ~/arm/toolchain.cmake\n"
	 "meson setup build --cross-file ~/arm/meson.ini"},
	{"export", verb_export, "FILE", 1, 1, "Write a box as a container image",
	 "crossbox export --format=oci cuda.oci.tar\n"
	 "crossbox export --box cuda12.4 --format=tar root.tar"},
	{"matrix", verb_matrix, "[--] COMMAND...", 1, ANY, "Run a command in several boxes",
	 "crossbox matrix --box cuda11.8 --box cuda12.4 --box cuda13.0 -- make\n"
	 "crossbox matrix --box cuda12.4 --box cuda13.0 --launcher srun --junit out.xml -- make"},
	{"audit", verb_audit, "FILE...", 1, ANY, "Say whether built files will load on the target",
	 "crossbox audit saxpy libfoo.so\ncrossbox audit --json dist/*.whl"},
};

static int print_help(void)
{
	puts("Usage: crossbox VERB [OPTION...] [ARGUMENT...]\n"
	     "Run a foreign toolchain as if this machine were an Arm server.\n\nVerbs:");
	TABLE_EACH (verb, verbs)
		printf("  %-8s%s\n", verb->name, verb->summary);
	printf("\nExamples:\n  %s\n\n`crossbox VERB --help` shows a verb's options.\n",
	       text_replace(verbs[0].examples, "\n", "\n  "));
	return 0;
}

static int complete_verb(const char *typed)
{
	TABLE_EACH (verb, verbs)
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
	error_set(err, errno, "cannot run %s", argv[0]);
	return advise(err, "`crossbox %s` needs it; install the whole of crossbox", argv[1]);
}

static int run_verb(char **argv, struct error *err)
{
	struct list names = {0};

	if (!argv[1])
		return fail(err,
			    "no verb given\ntry `crossbox run -- uname -m`, or `crossbox --help`");
	if (equal(argv[1], "help") && argv[2] && !equal(argv[2], "help"))
		return run_verb((char *[]){argv[0], argv[2], "--help", NULL}, err);
	if (equal(argv[1], COMPLETE_OPTION))
		return complete_verb(argv[2] ? argv[2] : "");
	if (text_matches(argv[1], "--help|-h|help"))
		return print_help();
	if (equal(argv[1], "--version"))
		return puts("crossbox " VERSION) < 0;
	TABLE_EACH (verb, verbs) {
		if (equal(verb->name, argv[1]))
			return verb->run ? verb->run(verb, argv + 2, err)
					 : hand_to_helper(argv, err);
		list_add(&names, verb->name);
	}
	if (*argv[1] == '-')
		return fail(err,
			    "'%s' is not a verb\noptions follow the verb, as in: "
			    "crossbox run --box " DEFAULT_BOX " -- make",
			    argv[1]);
	return fail(err, "unknown verb '%s'\n%s", argv[1], text_suggest(argv[1], &names));
}

int main(int argc, char **argv)
{
	struct error err = {0};
	int status = argc > 0 ? run_verb(argv, &err) : fail(&err, "no arguments at all");

	if (status >= 0 && fflush(stdout) != 0)
		status = fail_errno(&err, "cannot write to standard output");
	return status < 0 ? error_report(&err) : status;
}
