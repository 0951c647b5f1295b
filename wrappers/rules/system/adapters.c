/* A plain char is signed on x86 and unsigned on Arm, so each place where that reaches an order, a
 * hash or the output is changed. Calls whose answer depends on the machine go to the shim's
 * functions instead: see shim/numbers.c and shim/modules.c. */
#include "wrappers/patch/code.h"
#include "wrappers/rules/system/system.h"

/* The difference of two first characters, by which aliases, functions and variables are sorted. */
#define BASH_COMPARISON "0f be ?? 0f be ?? 29"

/* hash_string is also inlined. It orders associative arrays, `hash` and `complete`. */
static bool unsign_bash(struct elf_file *twin)
{
	static const char *const functions[] = {"hash_string", "strvec_posixcmp", "sh_getopt",
						"sh_modcase", "xdupmbstowcs"};

	TABLE_EACH (function, functions)
		if (!code_unsign_export(twin, *function))
			return false;
	return code_unsign_matches(twin, FNV_HASH, 1) &&
	       code_unsign_matches(twin, BASH_COMPARISON, 5);
}

static bool adapt_bash_printf(struct elf_file *twin)
{
	/* Before bash 5.2 it reads no double. */
	elf_file_rename_import(twin, "strtod", "arm_strtod");
	return elf_file_rename_import(twin, "strtold", "arm_strtold") &&
	       elf_file_rename_import(twin, "__printf_chk", "arm_printf_chk") &&
	       elf_file_rename_import(twin, "__vsnprintf_chk", "arm_vsnprintf_chk");
}

/* A build without modules has no such call. */
static bool refuse_modules(struct elf_file *twin)
{
	return !elf_file_symbol(twin, "dlopen") ||
	       elf_file_rename_import(twin, "dlopen", "refusing_dlopen");
}

/* Each distribution has a vendor's name of its own in what config.guess prints. */
static bool copy_machine_name(struct adaptation *work)
{
	if (elf_file_replace_text(&work->twin, arch_host()->config, work->arch->config))
		return true;
	LIST_EACH (const char, rest,
		   LIST_OF("conda-linux-gnu", "redhat-linux-gnu", "alpine-linux-musl"))
		if (elf_file_replace_text(&work->twin, format("%s-%s", arch_host()->machine, rest),
					  format("%s-%s", work->arch->machine, rest)))
			return true;
	return false;
}

bool system_adapt_bash(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;
	const char *processor = text_split(work->arch->config, "-").items[0];

	/* MACHTYPE, BASH_VERSINFO and HOSTTYPE */
	if (!copy_machine_name(work) ||
	    !elf_file_replace_text(twin, arch_host()->machine, processor))
		return false;
	return unsign_bash(twin) && adapt_bash_printf(twin) && refuse_modules(twin);
}

/* In pmatch, the two ends of a range such as [a-z]: jg becomes ja, and cmovge becomes cmovae, or
 * setge becomes setae. */
#define DASH_RANGE "38 ?? 7f>77 ?? 38 ?? b? 01 00 00 00 4? 0f 4d>43"
#define DASH_RANGE_GCC14 "38 ?? 7f>77 ?? 31 ?? 4? 38 ?? 4? 0f 9d>93"
/* The parser compares a signed char of input with a plain one of a here-document's delimiter. On
 * Arm, a delimiter that is not ASCII therefore never matches. The loop is there twice. */
#define DASH_DELIMITER "88 ?? 00 4? 0f be>b6 ?? 4? 8d ?? 01 84"
#define DASH_DELIMITER_GCC10 "88 ?? 24 4? 0f be>b6 ?? 4? 8d ?? 24 01 84"

bool system_adapt_dash(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;
	/* A dash that is built to call fnmatch has no pmatch of its own. */
	bool has_ranges = elf_file_symbol(twin, "fnmatch") || code_replace(twin, DASH_RANGE, 1) ||
			  code_replace(twin, DASH_RANGE_GCC14, 1);

	return has_ranges &&
	       (code_replace(twin, DASH_DELIMITER, 2) ||
		code_replace(twin, DASH_DELIMITER_GCC10, 1)) &&
	       code_guard_divisions(twin, "division by zero", 1) &&
	       elf_file_rename_import(twin, "strtod", "arm_strtod");
}

bool system_adapt_make(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;

	/* Where a prerequisite -lNAME is looked for, and MAKE_HOST. */
	elf_file_replace_text(twin, format("/usr/lib/%s", arch_host()->triplet),
			      format("/usr/lib/%s", work->arch->triplet));
	return copy_machine_name(work) && code_unsign_export(twin, "alpha_compare") &&
	       refuse_modules(twin);
}

/* cm_strverscmp, which gives the order NATURAL, where it steps back over digits. */
#define CMAKE_NATURAL_ORDER "0f be ?? ?? ff 4? 8d ?? ff 83 e? 30"
/* The same in the wheels, which Clang builds, where it subtracts the characters that differ. */
#define CMAKE_NATURAL_ORDER_CLANG "4? 0f be 44 ?? 01 4? 0f be 4c ?? 01 29 c8"
/* How the Ninja generator spells an unusual character in a rule's name. */
#define CMAKE_RULE_NAME ".%02x"
/* A message of each parser that Bison made. That of math(EXPR) divides for / and for %. */
#define CMAKE_PARSERS "memory exhausted"
/* A CMake that has this message refuses each division that would trap. */
#define CMAKE_CHECKS_DIVISIONS "signed integer overflow in modulo"

bool system_adapt_cmake(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;

	bool orders = code_unsign_matches(twin, CMAKE_NATURAL_ORDER, 1) ||
		      code_unsign_matches(twin, CMAKE_NATURAL_ORDER_CLANG, 1);
	bool divides =
		elf_file_find(twin, CMAKE_CHECKS_DIVISIONS, strlen(CMAKE_CHECKS_DIVISIONS), 0) ||
		code_guard_divisions(twin, CMAKE_PARSERS, 2);

	return orders && divides && code_unsign_users(twin, CMAKE_RULE_NAME) &&
	       refuse_modules(twin);
}

/* In a header, diff writes a name's bytes below 32 in octal. It counts them, and then copies: cmovl
 * becomes cmovb, jle becomes jbe, and jg becomes ja. gcc 12 and gcc 14 each have their way. */
bool system_adapt_diff(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;
	bool counts = code_replace(twin, "3c 20 4? 8d ?? 03 4? 0f 4c>42", 1) ||
		      code_replace(twin, "4? 8d ?? 03 3c 20 4? 0f 4c>42", 1);
	bool copies = code_replace(twin, "3c 06 7e>76 ?? 8d ?? f9", 1) ||
		      code_replace(twin, "3c 06 0f 8e>86 ?? ?? 00 00 8d ?? f9", 1);

	if (!counts || !copies || !code_replace(twin, "3c 1f 7f>77", 1))
		work->traits = KEEPS_SIGNED_CHAR;
	return true;
}

/* Where a locale has no thousands separator, sort takes CHAR_MAX + 1 for one. On x86 that is the
 * byte 0x80, which `sort -n` then skips. */
bool system_adapt_sort(struct adaptation *work)
{
	if (!code_replace(&work->twin, "c7 05 ?? ?? ?? 00 80>00 00>01 00 00", 1))
		work->traits = KEEPS_SIGNED_CHAR;
	return true;
}
