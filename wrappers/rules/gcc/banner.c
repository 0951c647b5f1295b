/* With -v a compiler tells how it was built, and CMake asks that of every language. */
#include "wrappers/rules/gcc/gcc.h"

#define CHECKSUM_LINE "Compiler executable checksum: "

/* Debian's native build resolves the folders of the C++ headers before it lists them. */
static const char *shorten_folders(const char *text)
{
	LIST_EACH (const char, line, text_split(text, "\n")) {
		if (!text_matches(line,
				  " */lib/gcc/*/../*/c++/*|ignoring * \"*/lib/gcc/*/../*/c++/*"))
			continue;

		const char *folder = text_before(strchr(line, '/'), "\"");

		if (path_exists(folder))
			text = text_replace(
				text, format("%s\n", line),
				format("%s\n", text_replace(line, folder, path_absolute(folder))));
	}
	return text;
}

/* It also has one of them twice, which the twin has no room for. */
static const char *add_duplicate(const struct job *job, const char *text)
{
	const char *triplet = words_value(&job->words, "-imultiarch");

	if (!triplet)
		return text;

	const char *folder =
		strstr(text, format("\n %s/usr/include/%s/c++/", job->sysroot, triplet));
	const char *next =
		strstr(text, format("ignoring nonexistent directory \"%s/usr/local/include/%s\"",
				    job->sysroot, triplet));

	if (!folder || !next)
		return text;
	return format("%.*signoring duplicate directory \"%.*s\"\n%s", (int)(next - text), text,
		      (int)strcspn(folder + 2, "\n"), folder + 2, next);
}

const char *banner_mend(const struct job *job, const char *text)
{
	text = add_duplicate(job, shorten_folders(text));

	const char *checksum = job->fact, *line = strstr(text, CHECKSUM_LINE);

	if (!checksum || !line)
		return text;
	return text_replace(text, text_before(line, "\n"), format(CHECKSUM_LINE "%s", checksum));
}

void banner_emulate(struct job *job)
{
	if (!words_find(&job->words, VERBOSE, NULL) || job->is_questioned ||
	    (job_is_mended(job) && answer_is_agreed(job, ASK_BANNER)))
		return;

	char *unwanted;
	struct process banner = {.argv = job_emulator_command(job), .output = &unwanted};

	LIST_EACH (struct word, word, job->words.list) {
		struct word asked = *word;

		if (!word->option ||
		    (word->value && text_matches(word->option, "-o|-include|-imacros|-M[DF]|-MMD")))
			word_set_value(&asked, "/dev/null");
		else if (text_matches(word->option, VERBOSE))
			word->texts[0] = NULL;
		LIST_ADD(&banner.argv, asked.texts[0], asked.texts[1]);
	}
	list_add(&banner.argv, "-w");
	process_run(&banner, IGNORED);
	job->is_edited = true;
}
