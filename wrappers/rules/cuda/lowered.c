/* Judging the C code that cicc's front end writes for the device. The x86_64 build keeps x86's C++
 * ABI in it, even when it parses for Arm. */

#include "wrappers/rules/cuda/cuda.h"

static bool has_part(const struct token *name, const char *part)
{
	return memmem(name->start, token_length(name), part, strlen(part));
}

/* The x86_64 build cannot read its own name for a long double back, and the two spell a float in
 * __PRETTY_FUNCTION__ otherwise. */
static bool has_floating_literal(const struct token *name)
{
	for (const char *at = name->start; (at = memchr(at, 'L', (size_t)(name->end - at))); at++) {
		const char *digits = at + 2;

		if (after_prefix(at, "LDF"))
			return true;
		if (!at[1] || !strchr("fdeg", at[1]))
			continue;

		size_t count = strspn(digits, "0123456789abcdef");

		if (count >= 8 && digits[count] == 'E')
			return true;
	}
	return false;
}

/* What follows the identifiers that a nested name begins with, such as 4Impl8CopyCuda. */
static struct token after_identifiers(struct token name)
{
	name.start += strspn(name.start, "_ZNK");
	for (char *text; *name.start >= '1' && *name.start <= '9';) {
		size_t length = strtoul(name.start, &text, 10);

		if (length > (size_t)(name.end - text))
			break;
		name.start = text + length;
	}
	return name;
}

/* Only the plain operators come without a cookie, and only where no __cxa_vec function calls them.
 */
static bool may_have_cookie(const struct token *name)
{
	struct token rest = after_identifiers(*name);

	if (token_in(name, " _Znam _ZnamPv _ZdaPv _ZdaPvS_ "))
		return false;
	return after_prefix(name->start, "_Zna") || after_prefix(name->start, "_Zda") ||
	       has_part(&rest, "naEm") || has_part(&rest, "daEPv") ||
	       token_matches(name, "_ZN*naI*EPvm*");
}

static const char *against_name(const struct token *name)
{
	if (after_prefix(name->start, "__cxa_vec_new") ||
	    after_prefix(name->start, "__cxa_vec_delete"))
		return "an array's cookie";
	if (!after_prefix(name->start, "_Z"))
		return NULL;
	if (after_prefix(name->start, "_ZGV"))
		return "a static's guard";
	if (may_have_cookie(name))
		return "an array's cookie";
	return has_floating_literal(name) ? "a floating literal in a name" : NULL;
}

/* Such a pointer becomes a struct of f and d. Only to lay it out, or to copy it, is the same on
 * both machines. */
static bool uses_member_pointer(const char *code)
{
	static const char *const uses[] = {".f)", ".d)", "->f)", "->d)", "(void (*)())"};

	if (!strstr(code, "void (*f)();"))
		return strstr(code, "{((void (*)())");
	TABLE_EACH (use, uses)
		if (strstr(code, *use))
			return true;
	return false;
}

const char *lowered_against_twin(const char *code)
{
	for (struct token token = token_start(code); token_next(&token);) {
		const char *reason = *token.start == '_' ? against_name(&token) : NULL;

		if (reason)
			return reason;
	}
	return uses_member_pointer(code) ? "a pointer to a member function" : NULL;
}

/* C1 to C9, CI1 or D0 to D9 ends a nested name, or precedes its template's arguments or a tag. */
static bool is_structor(const struct token *name)
{
	for (const char *at = name->start + 2; at + 2 < name->end; at++)
		if ((*at == 'C' || *at == 'D') &&
		    ((at[1] >= '0' && at[1] <= '9' && strchr("EIB", at[2])) ||
		     (after_prefix(at, "CI") && (at[2] == '1' || at[2] == '2'))))
			return true;
	return false;
}

bool lowered_has_structors(const char *code)
{
	for (struct token token = token_start(code); token_next(&token);)
		if (token.kind == TOKEN_WORD && has_part(&token, "_Z") && is_structor(&token))
			return true;
	return false;
}

bool lowered_has_virtuals(const char *code)
{
	return strstr(code, "__vptr");
}

/* Anything but a member's declaration, whose name may begin with that of a base. */
bool lowered_uses_virtuals(const char *code)
{
	static const char type[] = "long *";

	for (const char *at = code; (at = strstr(at, "__vptr")); at++) {
		const char *name = at;

		while (name > code && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
			name--;
		if ((size_t)(name - code) < strlen(type) ||
		    !after_prefix(name - strlen(type), type) || !after_prefix(at, "__vptr;"))
			return true;
	}
	return false;
}
