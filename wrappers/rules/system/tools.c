/* Shells, build tools and core tools. */
#include "wrappers/rules/system/system.h"

/* CMake leaves the C locale only for an archive, whose names may be in any character set. */
static bool always(const struct job *job)
{
	(void)job;
	return true;
}

/* Where the target is not at the root, find_path and its kin would search another system. */
static void search_sysroot(struct job *job)
{
	if (*job->sysroot)
		setenv("CMAKE_TOOLCHAIN_FILE", format("%s" TOOLS_CMAKE, job->root), 0);
}

static void search_sysroot_modules(struct job *job)
{
	const char *folders = format("@/usr/local/lib/pkgconfig:@/usr/lib/%s/pkgconfig:"
				     "@/usr/lib/pkgconfig:@/usr/share/pkgconfig",
				     job->program.arch ? job->program.arch->triplet : "");

	if (*job->sysroot)
		setenv("PKG_CONFIG_LIBDIR", text_replace(folders, "@", job->sysroot), 0);
}

/* $(MAKE) is argv[0], and makefiles give it to the shell unquoted. Without namespaces it holds the
 * store's path, so the bare name takes its place, if that leads to the same program. */
static void name_make_plainly(struct job *job)
{
	const char *called = job_argv0(job), *name = path_base(called);

	if (!*job->root || !path_below(called, job->root) || equal(text_quote(called), called))
		return;

	const char *found = path_search(name, getenv("PATH"));

	if (found && equal(path_absolute(found), path_absolute(called)))
		job->argv.items[0] = (void *)name;
}

static const struct syntax sort_syntax = {
	.separate = "-k -o -S -t -T --sort --field-separator --output",
	.aliases = "--k=-k --ke=-k --key=-k --so=--sort --sor=--sort",
	.bundles = true,
};

/* A long option may be cut short, and +POS is the old spelling of a key. */
static const char *against_sort(const struct job *job)
{
	bool is_general = words_find(&job->words, "-g|--g*", NULL) ||
			  words_find(&job->words, "-k|--sort", "*g*") ||
			  words_inputs(&job->words, "+*g*").count;

	if (is_general)
		return "sort -g compares in long double";
	if ((job->traits & KEEPS_SIGNED_CHAR) && (words_find(&job->words, "-[nh]|--[nh]*", NULL) ||
						  words_find(&job->words, "-k|--sort", "*[nh]*") ||
						  words_inputs(&job->words, "+*").count))
		return "the sign of char decides what it takes for a thousands separator";
	/* Only outside UTF-8 can a separator be one byte that is not ASCII. */
	if (words_find(&job->words, "--deb*", NULL) || locale_is_legacy("LC_NUMERIC"))
		return "the sign of char decides what it takes for a thousands separator";
	return NULL;
}

/* A folder may hold any name. */
static const char *against_diff(const struct job *job)
{
	for (size_t i = 1; (job->traits & KEEPS_SIGNED_CHAR) && i < job->argv.count; i++) {
		const char *word = job->argv.items[i], *at = word;

		while (*at && (unsigned char)*at < 128)
			at++;
		if (*at || S_ISDIR(path_mode(word)) || text_matches(word, "--[ft]*=*"))
			return "the sign of char decides how it writes a name beyond ASCII";
	}
	return NULL;
}

static const struct syntax long_options = {.bundles = true};

/* Sizes are computed in long double unless the unit divides 512, or 512 the unit. */
static const char *against_ls(const struct job *job)
{
	static const char *const variables[] = {"LS_BLOCK_SIZE", "BLOCK_SIZE", "BLOCKSIZE"};
	bool has_unit = words_find(&job->words, "--b*", NULL);

	TABLE_EACH (variable, variables)
		has_unit |= getenv(*variable) != NULL;
	return has_unit ? "it converts between block sizes in long double" : NULL;
}

static const char *against_wc(const struct job *job)
{
	return words_find(&job->words, "--d*", NULL) ? "wc --debug tells of the processor" : NULL;
}

static const struct syntax xargs_syntax = {
	.separate = "-a -d -E -I -L -n -P -s",
	.aliases = "--d=-d --de=-d --del=-d --deli=-d --delim=-d --delimi=-d --delimit=-d "
		   "--delimite=-d --delimiter=-d",
	.bundles = true,
};

/* The words of xargs's command are read as options too, which at worst costs the twin. */
static const char *against_xargs(const struct job *job)
{
	LIST_EACH (const struct word, word, job->words.list) {
		if (!equal(word->option, "-d") || !word->value)
			continue;
		if ((unsigned char)*word->value > 127 || text_matches(word->value, "\\\\[x0-7]??*"))
			return "the sign of char decides whether it finds that delimiter";
	}
	return NULL;
}

static const struct syntax find_syntax = {
	.separate = "-amin -atime -cmin -ctime -mmin -mtime -used",
};

/* Only a second sign, as in --1e30, leads to a time that Arm saturates and x86 does not. */
static const char *against_find(const struct job *job)
{
	return words_find(&job->words, "-?min|-?time|-used", "?*-*")
		       ? "a negative age may overflow as it is converted"
		       : NULL;
}

const struct rule system_rules[] = {
	{"bash", .adapt = system_adapt_bash, .probes = bash_probes,
	 .may_change_charset = locales_include_legacy},
	{"dash", .adapt = system_adapt_dash, .probes = dash_probes},
	{"make", .adapt = system_adapt_make, .probes = make_probes, .prepare = name_make_plainly},
	{"cmake", .adapt = system_adapt_cmake, .probes = cmake_probes, .is_harmless = true,
	 .prepare = search_sysroot, .may_change_charset = always},
	{"pkgconf|pkg-config", .is_harmless = true, .prepare = search_sysroot_modules},
	{"diff", .adapt = system_adapt_diff, .probes = diff_probes, .against_twin = against_diff},
	{"find", .syntax = &find_syntax, .against_twin = against_find},
	{"xargs", .syntax = &xargs_syntax, .against_twin = against_xargs},
	{"sort", .adapt = system_adapt_sort, .probes = sort_probes, .syntax = &sort_syntax,
	 .against_twin = against_sort},
	{"ls", .syntax = &long_options, .against_twin = against_ls},
	{"wc", .syntax = &long_options, .against_twin = against_wc},
	{"uname", .probes = uname_probes},
	{"readlink", .probes = readlink_probes},
	/* The differential suite has found no difference in these. */
	{.names =
		 "ninja|sed|grep|cmp|arch|basename|cat|chmod|cp|cut|date|dirname|echo|env|expr|false|head|"
		 "hostname|install|ln|md5sum|mkdir|mktemp|mv|pwd|realpath|rm|rmdir|sha1sum|sha256sum|"
		 "sleep|stat|tail|tee|test|touch|tr|true|uniq"},
	{0},
};
