/* What gcc's driver shares with Clang's, which takes the same options. */
#include "wrappers/rules/family.h"

#define SEPARATE                                                                                   \
	"-x -l -U -A -B -T -u -e -z -J -include -imacros -iprefix -iwithprefix -isysroot "         \
	"-iwithprefixbefore -imultilib -imultiarch -MT -MQ -aux-info -dumpbase -dumpbase-ext "     \
	"-dumpdir --param --sysroot -specs -wrapper -Xlinker -Xassembler -Xpreprocessor -Xclang "  \
	"-mllvm -target"
#define JOINED "-o -D -I -L -MF -isystem -idirafter -iquote"
#define ALIASES                                                                                    \
	"--output=-o --define-macro=-D --include-directory=-I --library-directory=-L "             \
	"--include=-include --imacros=-imacros --language=-x --verbose=-v"

const struct syntax driver_syntax = {SEPARATE, JOINED, ALIASES, .file = "@"};
const struct syntax compiler_syntax = {SEPARATE " -MD -MMD --output-pch", JOINED, ALIASES,
				       .file = "@"};

#define SYSTEM_FOLDERS                                                                             \
	"/usr/include|/usr/include/*|/usr/local/include|/usr/local/include/*|/usr/lib|/usr/lib/*|" \
	"/usr/lib64*|/lib|/lib/*|/lib64*|/usr/local/lib|/usr/local/lib/*|/usr/local/cuda/*"

static bool names_system_folder(const struct job *job, const struct word *word)
{
	if (!word->option || !word->value ||
	    !text_matches(word->option, "-I|-L|-isystem|-idirafter|-iquote"))
		return false;
	/* The box, or the caller's own project, may lie in such a folder. */
	return text_matches(word->value, SYSTEM_FOLDERS) &&
	       !path_below(word->value, job->sysroot) &&
	       !path_below(word->value, path_absolute("."));
}

/* Where the target is not at the root, the system folders are another system's. */
static void use_sysroot(struct job *job)
{
	if (!*job->sysroot || words_find(&job->words, "-cc1|-cc1as", NULL))
		return;
	LIST_EACH (struct word, word, job->words.list) {
		if (names_system_folder(job, word)) {
			word_set_value(word, format("%s%s", job->sysroot, word->value));
			job->is_edited = true;
		}
	}
	/* The prefix map keeps the box's place out of __FILE__ and debug information. */
	LIST_ADD(&job->first, format("--sysroot=%s", job->sysroot),
		 format("-ffile-prefix-map=%s=", job->sysroot));
}

/* Debug information names the source and its includes, and a private folder's name changes from
 * run to run. nvcc's link stub only includes files from there, but is compiled into it. */
void driver_prepare(struct job *job)
{
	static const char pattern[] = "*/" PRIVATE_TMPDIR "*/*";
	struct list inputs = words_inputs(&job->words, pattern);
	const struct word *file =
		inputs.count ? inputs.items[0] : words_find(&job->words, "-o", pattern);

	if (file)
		list_add(&job->first,
			 format("-fdebug-prefix-map=%s=/tmp", path_folder(file->value)));
	use_sysroot(job);
}

bool driver_asks_processor(const struct job *job)
{
	return words_find(&job->words, "-march|-mcpu|-mtune", "native*");
}
