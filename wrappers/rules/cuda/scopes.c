/* Enough of C++'s grammar to tell that an operand is never a constant. Where it cannot tell, the
 * operand may be one. */
#include "wrappers/rules/cuda/cuda.h"

#define STATEMENT_WORDS " return else case do throw co_return co_yield new delete "

static bool is_end(const struct node *node)
{
	return !*node->token.start;
}

/* Whether it is one of these bytes of punctuation, or an end. */
static bool is_mark(const struct node *node, const char *marks)
{
	return node->token.kind == TOKEN_MARK && strchr(marks, *node->token.start);
}

static bool is_word(const struct node *node)
{
	return node->token.kind == TOKEN_WORD;
}

static size_t copy_tokens(const char *source, struct node *to)
{
	const char *marker = NULL;
	bool is_skipped = false;
	size_t count = 0;

	for (struct token token = token_start(source); token_next(&token);) {
		if (token.marker != marker)
			is_skipped = token_is_in_toolchain(&token);
		marker = token.marker;
		if (!is_skipped && to)
			to[count].token = token;
		count += !is_skipped;
	}
	return count;
}

const struct node *scopes_read(const char *source)
{
	enum { MARGIN = 2 };
	size_t count = copy_tokens(source, NULL);
	struct node *nodes = allocate((count + 2 * MARGIN) * sizeof(*nodes)),
		    *first = nodes + MARGIN;
	const struct node *opening = first - 1;

	for (size_t i = 0; i < MARGIN; i++)
		nodes[i] = first[count + i] = (struct node){token_after(token_start("")), opening};
	copy_tokens(source, first);
	for (struct node *node = first; !is_end(node); node++) {
		node->opening = opening;
		if (is_mark(node, "([{"))
			opening = node;
		else if (is_mark(node, ")]}"))
			opening = opening->opening;
	}
	return first;
}

static bool is_declared(const struct node *name)
{
	return is_word(name - 1) && !token_in(&name[-1].token, STATEMENT_WORDS);
}

bool scopes_find_operand(const struct node *name, const struct node **first,
			 const struct node **end)
{
	const struct node *call = name + 1;

	for (int depth = 0; !is_end(call) && (depth || is_mark(call, "<")); call++)
		depth += is_mark(call, "<") - is_mark(call, ">");
	call += *call->token.start == ')'; /* as in (std::signbit)(x) */
	if (*call->token.start != '(' || is_declared(name) || *name[-1].token.start == '.')
		return false;
	*first = call + 1;
	for (*end = call + 1; !is_mark(*end, ")") || (*end)->opening != call; ++*end) {
		if (is_end(*end))
			return false;
		if (is_mark(*end, ",") && (*end)->opening == call)
			*first = *end + 1;
	}
	/* Or else it declares a parameter. */
	return *first < *end &&
	       !(is_word(*first) && (is_word(*first + 1) || is_mark(*first + 1, "&")));
}

/* The start of the declaration or statement that it is in. Braces that a comma or another brace
 * follows are those of a constructor's initialisers. */
static const struct node *head_of(const struct node *node)
{
	while (!is_mark(node - 1, ";{") && (!is_mark(node - 1, "}") || is_mark(node, ",{")))
		node = is_mark(node - 1, ")]}") && !is_end(node[-1].opening) ? node[-1].opening
									     : node - 1;
	return node;
}

static bool begins_lambda(const struct node *node)
{
	return is_mark(node, "[") && !is_mark(node + 1, "[") &&
	       (is_word(node - 1) ? !is_declared(node) : !is_mark(node - 1, ")]["));
}

static bool follows_constexpr(const struct node *end)
{
	for (const struct node *node = head_of(end); node < end; node++)
		if (begins_lambda(node) || (token_in(&node->token, " constexpr consteval ") &&
					    !token_is(&node[-1].token, "if")))
			return true;
	return false;
}

static bool is_parameter(const struct node *name)
{
	return *name->opening->token.start == '(' && is_mark(name + 1, ",)");
}

static bool declares(const struct node *node, const struct node *use)
{
	if (token_length(&node->token) != token_length(&use->token) ||
	    memcmp(node->token.start, use->token.start, token_length(&use->token)) != 0)
		return false;
	/* A product looks like a pointer's declaration, but has no elements. */
	return is_declared(node) ||
	       (is_mark(node - 1, ",") && is_mark(node + 1, "=") && !is_mark(node + 2, "=")) ||
	       (is_parameter(node) &&
		(is_mark(node - 1, "&>") || (is_mark(node - 1, "*") && is_mark(use + 1, "["))));
}

/* Goes back through the blocks around it. Only the parentheses that head one declare its names. */
static const struct node *declaration_of(const struct node *use)
{
	bool is_in_head = true;

	if (!is_word(use) || is_mark(use - 1, ":.>") || is_mark(use + 1, ":(<"))
		return NULL;
	for (const struct node *node = use - 1; !is_end(node); node--) {
		if (is_mark(node, ";{}"))
			is_in_head = is_mark(node, "{");
		if ((is_mark(node, "}") || (!is_in_head && is_mark(node, ")"))) &&
		    !is_end(node->opening))
			node = node->opening;
		else if (declares(node, use))
			return node;
	}
	return NULL;
}

static bool reads_variable(const struct node *first, const struct node *end, int depth);

/* A parameter, a variable that is not const, or one whose value comes from such. */
static bool is_variable(const struct node *name, int depth)
{
	const struct node *end = name + 2;
	bool is_const = false;

	if (is_parameter(name))
		return true;
	for (const struct node *node = head_of(name); node < name; node++) {
		if (token_in(&node->token, " constexpr enum template typedef using struct class "))
			return false;
		is_const |= token_is(&node->token, "const");
	}
	if (!is_const)
		return is_mark(name + 1, "=;[,");
	if (!is_mark(name + 1, "=") || !depth)
		return false;
	while (!is_end(end) && (end->opening != name->opening || !is_mark(end, ",;)")))
		end++;
	return reads_variable(name + 2, end, depth - 1);
}

static bool reads_variable(const struct node *first, const struct node *end, int depth)
{
	bool has_variable = false;

	for (const struct node *node = first; node < end; node++) {
		const struct node *name = has_variable ? NULL : declaration_of(node);

		if (token_in(&node->token, " sizeof alignof decltype noexcept "))
			return false;
		/* What follows these may never be read. */
		if (is_mark(node, "?") ||
		    (is_mark(node, "&|") && *node->token.end == *node->token.start))
			return has_variable;
		has_variable |= name && is_variable(name, depth);
	}
	return has_variable;
}

bool scopes_is_never_constant(const struct node *first, const struct node *end)
{
	enum { MOST_STEPS = 4 };
	bool has_variable = reads_variable(first, end, MOST_STEPS);

	for (const struct node *node = first; has_variable && !is_end(node); node = node->opening)
		has_variable = !follows_constexpr(node);
	return has_variable;
}
