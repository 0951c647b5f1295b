/* m4, mawk and file. */
#include "wrappers/rules/family.h"

static const struct syntax m4_syntax = {.separate = "-D -F -I -L -R -U -l -t", .bundles = true};

static const char *against_m4(const struct job *job)
{
	if (words_find(&job->words, "-F|--fr*", NULL))
		return "the sign of char decides the order of a frozen file";
	return NULL;
}

static const struct probe m4_probes[] = {
	{.name = "the sign of char and divisions that trap",
	 "script",
	 "script",
	 "translit(`zé', `a-\xff', `A-Z') eval(-2147483648 / -1) eval(1 << 33) format(`%a %c', 0.1, 200)\n"},
	{0},
};

static const struct probe awk_probes[] = {
	/* Debian 13's leaves these to the processor, and none of them traps. */
	{.name = "negative numbers that it takes as unsigned",
	 "-f script",
	 "script",
	 "BEGIN { srand(-1); printf \"%g %u %x\\n\", rand(), -1, -2 }\n"},
	{.name = "the sign of a NaN, and its libm",
	 "-f script",
	 "script",
	 "BEGIN { big = 1e308 * 10; print big - big, -(big * 0), log(-1), sqrt(-1), 1 % (big < 0), big % 2\n"
	 "printf \"%.17g %.17g %d %d\\n\", sin(0.259), 2.5 ^ 0.3, 1e30, big - big }\n"},
	{.name = "the sign of char",
	 "-f script",
	 "script",
	 "BEGIN { split(\"é z ñc あ 0\", words); for (i in words) seen[words[i]]\n"
	 "for (word in seen) print word, word < \"m\", word ~ /[a-\\377]/, toupper(word) }\n"},
	{0},
};

static const struct syntax file_syntax = {.separate = "-e -f -F -m -P", .bundles = true};

static const char *against_file(const struct job *job)
{
	return words_find(&job->words, "-[zZ]|--un*", NULL)
		       ? "it reports a missing decompressor otherwise than under qemu"
		       : NULL;
}

static const struct probe file_probes[] = {
	{.name = "its database, and the sign of char",
	 "--version\n/usr/bin/env sample\n--mime sample",
	 "sample",
	 "#!/opt/\xe9\xff\n\x85\n"},
	{0},
};

const struct rule text_rules[] = {
	{"file", .syntax = &file_syntax, .against_twin = against_file, .probes = file_probes,
	 .needs_root = true},
	{"m4", .syntax = &m4_syntax, .probes = m4_probes, .needs_root = true,
	 .against_twin = against_m4},
	{"mawk", .probes = awk_probes, .asks_libm = true, .prints_nans = true},
	{0},
};
