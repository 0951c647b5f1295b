/* Shells, build tools and core tools. */
#include <stdlib.h>

#include "base/text.h"
#include "wrappers/rules/family.h"

/* MACHTYPE, BASH_VERSINFO and HOSTTYPE */
static bool adapt_bash(struct adaptation *work)
{
	return elf_file_replace_text(&work->twin, arch_host()->config, work->arch->config) &&
	       elf_file_replace_text(&work->twin, arch_host()->machine,
				     text_split(work->arch->config, "-").items[0]);
}

/* MAKE_HOST, and where a prerequisite -lNAME is looked for */
static bool adapt_make(struct adaptation *work)
{
	elf_file_replace_text(&work->twin, format("/usr/lib/%s", arch_host()->triplet),
			      format("/usr/lib/%s", work->arch->triplet));
	return elf_file_replace_text(&work->twin, arch_host()->config, work->arch->config);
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

	return is_general ? "sort -g compares in long double" : NULL;
}

static const struct rule rules[] = {
	{"bash", .adapt = adapt_bash},
	{"make", .adapt = adapt_make},
	{"cmake", .is_harmless = true, .prepare = search_sysroot},
	{"pkgconf|pkg-config", .is_harmless = true, .prepare = search_sysroot_modules},
	{"sort", .syntax = &sort_syntax, .against_twin = against_sort},
	{0},
};

const struct family system_family = {.rules = rules};
