#include "wrappers/rules/cuda/x86.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "wrappers/rules/cuda/tokens.h"

#define SPACE " \t\n"
#define VA_LIST "va_list"

static const char *after_space(const char *at)
{
	return at + strspn(at, SPACE);
}

static bool is(const char *word, const char *end, const char *wanted)
{
	return (size_t)(end - word) == strlen(wanted) && !memcmp(word, wanted, strlen(wanted));
}

static bool is_va_list(const char *word, const char *end)
{
	return end - word >= (int)strlen(VA_LIST) && is(end - strlen(VA_LIST), end, VA_LIST);
}

/* The uses that the C and C++ libraries' own headers have: to give it another such name, as a
 * parameter, and as a variable for va_start. `before` ends the token before it. */
static bool is_plain_use(char before, const char *end)
{
	const char *name = after_space(end), *name_end = token_after_word(name);
	const char *next = after_space(name_end);

	if (name == name_end)
		return (*next == ';' && before != '=') || (*next == ')' && before == ',');
	if (*next == ';')
		return is_va_list(name, name_end) ||
		       after_prefix(after_space(next + 1), "__builtin_va_start");
	return (before == ',' || before == '(') && (*next == ',' || *next == ')');
}

static bool is_extension(const char *word, const char *end)
{
	if (end - word > 4 && after_prefix(word, "__")) {
		word += 2;
		if (is(word, end, "float80") || is(word, end, "float128"))
			return true;
		end -= is(end - 2, end, "__") ? 2 : 0;
	}
	if (is(word, end, "mode")) {
		const char *mode = after_space(token_after_word(end));

		if (*mode != '(')
			return false;
		mode += 1 + strspn(mode + 1, SPACE "_");
		return (*mode == 'X' || *mode == 'T') && (mode[1] == 'F' || mode[1] == 'C');
	}
	return is(word, end, "cdecl") || is(word, end, "stdcall") || is(word, end, "fastcall") ||
	       is(word, end, "thiscall");
}

static bool has_extension_suffix(const char *number, const char *end)
{
	size_t length = (size_t)(end - number);

	return strcspn(number, "qQwW" SPACE) < length && strcspn(number, ".eEpP" SPACE) < length &&
	       !memchr(number, '_', length);
}

/* Strings are read as code, so that no kind of them can hide what follows. */
unsigned x86_in_source(const char *source)
{
	bool is_system_header = false;
	unsigned found = 0;
	char before = '\n';

	for (const char *at = source, *end; *at; at = end) {
		end = at + 1;
		if (*at == ' ' || *at == '\t' || *at == '\n')
			continue;
		if (*at == '#' && at[1] == ' ' && (at == source || at[-1] == '\n')) {
			end = at + strcspn(at, "\n");
			is_system_header = end - at > 4 &&
					   (is(end - 2, end, " 3") || is(end - 4, end, " 3 4"));
			continue;
		}
		if (*at >= '0' && *at <= '9') {
			end = token_after_number(at);
			found |= has_extension_suffix(at, end) ? X86_EXTENSION : 0;
		} else if (token_is_word(*at)) {
			end = token_after_word(at);
			found |= is_extension(at, end) ? X86_EXTENSION : 0;
			if (is_va_list(at, end) && !(is_system_header && is_plain_use(before, end)))
				found |= X86_VA_LIST;
		}
		before = end[-1];
	}
	return found;
}

/* Those that have Arm among their targets keep x86's type all the same. The older take char *. */
bool x86_shares_va_list(const char *program)
{
	static const char setting[] = "TARG_SUPPORTS_ARM64";
	int fd = open(program, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	close(fd);
	if (bytes == MAP_FAILED)
		return false;

	bool is_found = memmem(bytes, size, setting, strlen(setting));

	munmap(bytes, size);
	return is_found;
}

static bool has_any(const char *code, const char *const *texts)
{
	while (*texts && !strstr(code, *texts))
		texts++;
	return *texts;
}

/* After an operator new[] of a class's own, the code itself stores the count. */
static bool stores_cookie(const char *code)
{
	static const char store[] = "(*(((unsigned long *)__T";

	for (const char *at = code; (at = strstr(at, store)); at++)
		if (after_prefix(token_after_word(at + strlen(store)), ") - 1UL))"))
			return true;
	return false;
}

static bool defines_member_pointer(const char *code)
{
	static const char first[] = "void (*f)();";

	for (const char *at = code; (at = strstr(at, first)); at++)
		if (after_prefix(after_space(at + strlen(first)), "long d;"))
			return true;
	return false;
}

bool x86_in_lowered_code(const char *code)
{
	static const char *const anywhere[] = {"__cxa_vec_new", "__cxa_vec_delete", " _ZGV",
					       "{((void (*)())", NULL};
	/* Only to lay such a pointer out, or to copy it, is the same on both machines. */
	static const char *const uses[] = {".f)", ".d)", "->f)", "->d)", "(void (*)())", NULL};

	return has_any(code, anywhere) || stores_cookie(code) ||
	       (defines_member_pointer(code) && has_any(code, uses));
}
