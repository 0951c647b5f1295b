/* Debian's package managers, and what packs and checks their files. apt learns its machine from
 * shim/apt.c. */
#include "wrappers/patch/code.h"
#include "wrappers/rules/family.h"

#define DIVERSIONS "diversions", "/é\n/é.1\n:\n/z\n/zñ\n:\n/ÿa\n/あ\n:\n"
#define SAMPLE "sample", "one two one three é one two one four é one two\n"

static const struct syntax dpkg_syntax = {0};
static const struct syntax apt_syntax = {.separate = "-a -c -o -t", .bundles = true};

/* It stands in the version's line, and by itself in those that keep the database. */
static bool copy_machine_name(struct adaptation *work)
{
	const char *ours = arch_host()->debian, *theirs = work->arch->debian;
	const char *ending = format(" (%s)", ours);
	uint64_t address = elf_file_find(&work->twin, ending, strlen(ending), 0);
	char *release = address ? elf_file_text(&work->twin, address) : NULL;

	if (strlen(ours) != strlen(theirs))
		return false;
	for (size_t i = 0; release && theirs[i]; i++)
		release[strlen(" (") + i] = theirs[i];
	return !elf_file_find(&work->foreign, theirs, strlen(theirs) + 1, 0) ||
	       elf_file_replace_text(&work->twin, ours, theirs);
}

/* The hash orders packages, files and diversions. */
static bool adapt_dpkg(struct adaptation *work)
{
	return copy_machine_name(work) && code_unsign_matches(&work->twin, FNV_HASH, 1);
}

static const char *against_dpkg(const struct job *job)
{
	if (words_find(&job->words, "--compare-versions", NULL) &&
	    words_inputs(&job->words, "*[\x80-\xff]*").count)
		return "the sign of char decides the order of versions beyond ASCII";
	return NULL;
}

/* Its help begins with its version, too. */
static const char *against_apt(const struct job *job)
{
	if (words_find(&job->words, "-v|--version|-h|--help", NULL) ||
	    !words_inputs(&job->words, "*").count || words_inputs(&job->words, "help").count)
		return ASKED_HOW_BUILT;
	return NULL;
}

static const struct probe dpkg_probes[] = {
	{.name = "its machine's name", "--print-architecture\n--version"}, {0}};
static const struct probe query_probes[] = {
	{.name = "the sign of char", "--admindir=. -S *", DIVERSIONS}, {0}};
static const struct probe divert_probes[] = {
	{.name = "the sign of char", "--admindir=. --list", DIVERSIONS}, {0}};
static const struct probe config_probes[] = {{.name = "its configuration", "dump"}, {0}};
static const struct probe get_probes[] = {
	{.name = "its machine's name",
	 "-o Dir=./ -o Dir::Etc=./ -o Dir::State::status=/dev/null -o Debug::NoLocking=1 indextargets --no-release-info",
	 "sources.list",
	 "deb file:/ suite main\n"},
	{0},
};
static const struct probe start_probes[] = {{.name = "an unknown word", "unknown"}, {0}};
static const struct probe gzip_probes[] = {{.name = "what it packs", "-9n sample", SAMPLE}, {0}};
static const struct probe packer_probes[] = {{.name = "what it packs", "-q sample", SAMPLE}, {0}};

const struct rule package_rules[] = {
	{"dpkg", adapt_dpkg, .probes = dpkg_probes, .syntax = &dpkg_syntax, .needs_root = true,
	 .against_twin = against_dpkg},
	{"dpkg-query", adapt_dpkg, .probes = query_probes, .needs_root = true},
	{"dpkg-divert", adapt_dpkg, .probes = divert_probes, .needs_root = true},
	{"dpkg-statoverride|dpkg-trigger", adapt_dpkg, .needs_root = true},
	{"dpkg-deb|dpkg-split|update-alternatives", copy_machine_name, .needs_root = true},
	{"apt-config", .probes = config_probes, .syntax = &apt_syntax, .needs_root = true,
	 .against_twin = against_apt},
	{"apt-get", .probes = get_probes, .syntax = &apt_syntax, .needs_root = true,
	 .against_twin = against_apt},
	{"apt|apt-cache|apt-mark", .probes = start_probes, .syntax = &apt_syntax,
	 .needs_root = true, .against_twin = against_apt},
	{"store|http|rred|gpgv", .probes = start_probes, .needs_root = true},
	{"gzip", .probes = gzip_probes},
	{"xz|bzip2|zstd", .probes = packer_probes},
	{.names = "tar"},
	{0},
};
