/* A front end folds in software, and an invalid operation makes the NaN of the machine that it was
 * built for. Nothing shows that in a run. So where it could matter, the twin first compiles a
 * changed copy of the source, in which it does show. */
#include "wrappers/rules/cuda/cuda.h"

/* The shim ends a twin that folds a memcmp of unequal texts. A class may hold a NaN anywhere.
 * CUDA 11 folds no comparison with a NaN. */
#define ANYWHERE "__attribute__((host)) __attribute__((device)) constexpr "
#define WATCHER                                                                                          \
	"template <class T> " ANYWHERE "auto __crossbox_is_number(const T &x, int)"                      \
	" -> decltype((double)x, true) { return !__is_class(T) && !__builtin_isnan((double)x); }"        \
	"template <class T> " ANYWHERE "bool __crossbox_is_number(const T &, long)"                      \
	" { return false; }"                                                                             \
	"template <class T> " ANYWHERE "T __crossbox_watch(T x)"                                         \
	" { return __builtin_memcmp(__crossbox_is_number(x, 0) ? \"a\" : \"b\", \"a\", 1), x; }"         \
	"template <class T> " ANYWHERE "auto __crossbox_is_small(const T &x, int)"                       \
	" -> decltype((double)x, true) { return !__builtin_isnan((double)x) && (double)x < 1ul << 63; }" \
	"template <class T> " ANYWHERE "bool __crossbox_is_small(const T &, long)"                       \
	" { return true; }"                                                                              \
	"template <class T> " ANYWHERE "T __crossbox_watch_size(T x)"                                    \
	" { return __builtin_memcmp(__crossbox_is_small(x, 0) ? \"a\" : \"b\", \"a\", 1), x; }\n"

static bool names_function(const struct token *word, const char *names)
{
	struct token name = *word;

	if (*name.start == '_' && after_prefix(name.start, "__builtin_"))
		name.start += strlen("__builtin_");
	return strchr("sbc", *name.start) && token_length(&name) <= strlen("copysignf") &&
	       token_in(&name, names);
}

/* The front ends round up by way of a long, which overflows as their own machine's does. */
static bool is_ceil(const struct token *word)
{
	return names_function(word, " ceil ceilf ceill ");
}

bool nans_is_reader(const struct token *word)
{
	return is_ceil(word) ||
	       names_function(word,
			      " signbit signbitf signbitl copysign copysignf copysignl bit_cast ");
}

static void add_part(struct list *parts, const char **copied, const char *end, const char *more)
{
	LIST_ADD(parts, text_copy(*copied, (size_t)(end - *copied)), more);
	*copied = end;
}

static bool is_one_number(const struct node *first, const struct node *end)
{
	return first + (*first->token.start == '-') + 1 == end &&
	       end[-1].token.kind == TOKEN_NUMBER;
}

const char *nans_watch_readers(const char *source)
{
	struct list parts = LIST_OF(WATCHER), edges = {0}, texts = {0};
	const char *copied = source;

	for (const struct node *node = scopes_read(source); *node->token.start; node++) {
		const char *start = node->token.start;
		const struct node *first, *end;

		/* Operands nest, so the last that was found begins or ends next. */
		for (; edges.count && edges.items[edges.count - 1] == node; edges.count--)
			add_part(&parts, &copied, start, texts.items[--texts.count]);
		if (nans_is_reader(&node->token) && scopes_find_operand(node, &first, &end) &&
		    (is_ceil(&node->token) || !is_one_number(first, end)) &&
		    !scopes_is_never_constant(first, end)) {
			list_add(&edges, end);
			list_add(&edges, first);
			LIST_ADD(&texts, ")",
				 is_ceil(&node->token) ? " ::__crossbox_watch_size("
						       : " ::__crossbox_watch(");
		}
	}
	list_add(&parts, copied);
	return copied == source ? NULL : text_join(&parts, "");
}

const char *nans_replace_named(const char *source)
{
	struct list parts = {0};
	const char *copied = source;

	for (struct token token = token_start(source); token_next(&token);) {
		if (!after_prefix(token.start, "__builtin_nan") ||
		    !token_matches(&token, "*nan|*nan[fl]|*nans|*nans[fl]"))
			continue;

		struct token text = token_after(token_after(token)), last = token_after(text);

		if (text.kind != TOKEN_QUOTED || *last.start != ')')
			continue;
		add_part(
			&parts, &copied, token.start,
			format("(1.5e30%.*s)", strchr("fl", token.end[-1]) != NULL, token.end - 1));
		copied = last.end;
	}
	list_add(&parts, copied);
	return text_join(&parts, "");
}

bool nans_may_be_in(const char *code)
{
	return strstr(code, "__builtin_nan") || casts_floating_constant(code, true);
}
