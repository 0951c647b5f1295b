/* Clang and lld. One build serves every target, so the twin differs only in what it takes for its
 * own machine. The shim answers that (shim/llvm.c), and the probes show if it was all. */
#include "wrappers/rules/family.h"

static const struct probe clang_probes[] = {
	/* With -save-temps, no name is random. */
	{.name = "the default target", "-### -save-temps -O2 -x c++ /dev/null"},
	{.name = "folded math",
	 "-O2 -S -fno-math-errno a.c",
	 "a.c",
	 "double f(int n) { return n ? __builtin_sin(0.259) : 0.1L / 3 + (char)200; }\n"},
	{.name = "a computed NaN",
	 "-O2 -S -fno-math-errno a.c",
	 "a.c",
	 "double f(void) { return __builtin_acos(2); }\n"},
	{0},
};

static const struct probe lld_probes[] = {
	{.name = "a link",
	 "-flavor gnu -m aarch64linux -shared -b binary data -o a.so",
	 "data",
	 "\xff"},
	{0},
};

static const struct syntax lld_syntax = {
	.separate = "-o -L -l -m -z -e -h -T -u -soname -rpath -rpath-link -Map -dynamic-linker "
		    "-version-script -sysroot -plugin -plugin-opt -mllvm",
	.file = "@",
	.one_dash = true,
};

static bool loads_plugin(const struct words *words)
{
	return words_find(words, "-fplugin|-fpass-plugin|-load|-load-pass-plugin", NULL) ||
	       words_find(words, "-Xclang|-mllvm|-plugin-opt", "*-load*|*-fpass-plugin*");
}

static const char *against_clang(const struct job *job)
{
	const struct words *words = &job->words;
	const char *target = words_value(words, "-target|--target"),
		   *folders = getenv("LIBRARY_PATH");

	if (driver_asks_processor(job) || words_find(words, "--help*|-help*", NULL))
		return driver_asks_processor(job) ? ASKED_PROCESSOR : ASKED_HOW_BUILT;
	if (loads_plugin(words) || words_find(words, "--config*", NULL))
		return loads_plugin(words) ? LOADS_PLUGIN
					   : "it reads options from a configuration file";
	if (words_find(words, "-fsafe-buffer-usage-suggestions", NULL) ||
	    words_find(words, "-Xclang", "-fsafe-buffer-usage-suggestions"))
		return "it orders those suggestions by their addresses in its own memory";
	if ((target && text_matches(target, "x86_64*|amd64*|i[3-6]86*")) ||
	    (folders && *folders && !words_find(words, "-c|-S|-E|-cc1|-cc1as", NULL)))
		return "it links otherwise for the machine that it was built for";
	return job_against_review(job);
}

/* A precompiled header or a module holds the times of its sources. */
static bool has_precompiled_parts(const struct words *words)
{
	LIST_EACH (const struct word, word, words->list)
		if (equal(word->option, "-include") && word->value &&
		    (path_exists(format("%s.pch", word->value)) ||
		     path_exists(format("%s.gch", word->value))))
			return true;
	return words_find(words, "-*pch*|-f*module*|--precompile|-emit-ast", NULL) ||
	       words_find(words, "-x|-Xclang", "*-header|*module*|*pch*") ||
	       words_inputs(words, "*.h|*.H|*.h[hpx+]*|*.c[px+c]*m|*.pcm|*.pch").count;
}

/* The driver compiles one file in its own process. It draws the name of a temporary output. */
static const char *against_caching(const struct job *job, unsigned *traits)
{
	const struct words *words = &job->words;

	if (!words_find(words, "-c|-S|-E", NULL))
		return "it starts another program";
	if (words_find(words, "-v|-###|-f*-report*|-ftime-trace*|-save-stats*|-mllvm", NULL) ||
	    words_find(words, "-Xclang", "*dump*|*stats*|*time*"))
		return REPORTS_ON_ITSELF;
	*traits = STEP_ANY_SEED | STEP_MAPS_FILES;
	return has_precompiled_parts(words) ? "it uses a precompiled header or a module" : NULL;
}

static const char *against_lld(const struct job *job)
{
	if (*job->sysroot && !words_find(&job->words, "-sysroot", NULL))
		return NOT_AT_ROOT;
	if (words_find(&job->words, "-mllvm|-plugin-opt", "*=native"))
		return ASKED_PROCESSOR;
	return loads_plugin(&job->words) ? LOADS_PLUGIN : job_against_review(job);
}

/* Both fold math with their own machine's libm; lld does under -flto. */
const struct rule llvm_rules[] = {
	{"clang|clang-[0-9]*", .syntax = &driver_syntax, .prepare = driver_prepare,
	 .probes = clang_probes, .needs_root = true, .against_twin = against_clang,
	 .run = run_without_reviewer, .against_cache = against_caching, .has_large_heap = true},
	{"lld", .syntax = &lld_syntax, .probes = lld_probes, .against_twin = against_lld,
	 .run = run_without_reviewer},
	{0},
};
