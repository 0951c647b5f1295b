/* What a preprocessed source may hold for the x86_64 front ends to read it as the aarch64 ones do.
 * The option --dump_configuration of both builds lists what they keep of their own machine. */
#include "wrappers/rules/cuda/cuda.h"

/* Without their "__". The commonest come first. */
#define SAFE_ATTRIBUTES                                                                            \
	" device host nothrow leaf always_inline device_builtin const nonnull pure visibility "    \
	"cudart_builtin deprecated aligned abi_tag global noreturn format access malloc "          \
	"warn_unused_result alloc_size alloc_align unused used noinline gnu_inline artificial "    \
	"shared constant managed launch_bounds maxnreg grid_constant cluster_dims block_size "     \
	"local_maxnreg inline_hint nv_pure nv_weak_odr nv_abi_preserve_n_data "                    \
	"nv_abi_preserve_n_control nv_register_params device_builtin_texture_type "                \
	"device_builtin_surface_type tile tile_global tile_builtin packed may_alias vector_size "  \
	"neon_vector_type neon_polyvector_type cold hot weak weakref alias section constructor "   \
	"destructor init_priority cleanup returns_twice returns_nonnull sentinel format_arg "      \
	"fallthrough flatten noclone noipa externally_visible transparent_union nonstring "        \
	"warning error unavailable optimize no_sanitize no_sanitize_address no_sanitize_thread "   \
	"no_sanitize_undefined no_instrument_function no_stack_protector tls_model "               \
	"assume_aligned warn_unused copy fd_arg fd_arg_read fd_arg_write symver retain common "    \
	"attribute nocommon noplt assume no_unique_address nodiscard maybe_unused likely unlikely "

/* Without their "__builtin_". The front ends fold none of these with a float or with their C
 * library, or were seen to fold it alike. The shim watches memcmp, and nans.c the last line. */
#define SAFE_BUILTINS                                                                              \
	" expect expect_with_probability unreachable trap abort assume assume_aligned constant_p " \
	"is_constant_evaluated addressof launder offsetof alloca prefetch object_size "            \
	"dynamic_object_size return_address frame_address choose_expr types_compatible_p FILE "    \
	"LINE COLUMN FUNCTION source_location operator_new operator_delete clear_padding "         \
	"has_attribute shuffle shufflevector convertvector complex memcpy memmove memset memchr "  \
	"memcmp mempcpy strlen strcmp strncmp strchr strcpy malloc free printf snprintf "          \
	"strpbrk strncat stpcpy stpncpy index rindex bcopy bzero vsprintf vfprintf "               \
	"strrchr strstr strncpy strcat calloc realloc puts putchar sprintf fprintf "               \
	"vsnprintf abs labs llabs isnan isinf isinf_sign isfinite isnormal fpclassify isgreater "  \
	"isgreaterequal isless islessequal islessgreater isunordered bit_cast "
#define SAFE_BUILTIN_FAMILIES                                                                      \
	"va_*|clz*|ctz*|clrsb*|ffs*|popcount*|parity*|bswap*|*_overflow|*_overflow_p|__*_chk|"     \
	"coro_*|is_*|aarch64_*|inf|inf[fl]|huge_val|huge_val[fl]|nan|nan[fl]|nans|nansf"
/* Each also with an f or an l. */
#define SAFE_MATH                                                                                  \
	" fabs ceil floor trunc round rint nearbyint lround llround lrint llrint sqrt cbrt fma "   \
	"fmin fmax fmod pow powi exp exp2 expm1 log log2 log10 log1p logb ilogb ldexp frexp "      \
	"scalbn modf sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc "  \
	"hypot lgamma tgamma nextafter remainder signbit copysign "

/* The aarch64 builds compute these with a float's precision, or in 13.5 sometimes so. */
#define HALF_TYPES                                                                                 \
	"__fp16|_Float16|__bf16|__bfloat16_t|__mfp8|__Float16x*_t|__Bfloat16x*_t|__SV*loat16_t"
/* Only the aarch64 builds notice that an integer overflows one of these. */
#define SIZED_TYPES "_Float32|_Float64|_Float128|_Float32x|_Float64x"
/* What Arm's headers of intrinsics make of them. */
#define HALF_NAMES "float16*_t|bfloat16*_t|svfloat16*_t|svbfloat16*_t|v*_f16|v*_bf16|sv*f16*"

/* From glibc 2.38 on, <math.h> declares functions for the vectoriser, which no source need name. */
#define VECTOR_MATH "/bits/math"

struct reader {
	struct token token, earlier[8];
	unsigned count;
	bool has_half_names, has_stdfloat;
	struct source_verdict verdict;
};

/* The nearest is 1. */
static const struct token *before(const struct reader *reader, unsigned distance)
{
	return &reader->earlier[(reader->count - distance) % COUNT_OF(reader->earlier)];
}

static const char *quote(const char *what, const struct token *token)
{
	enum { MOST_SHOWN = 40 };
	size_t length = token_length(token);

	return format("%s %.*s", what, length < MOST_SHOWN ? (int)length : MOST_SHOWN,
		      token->start);
}

static bool has_prefix(const struct token *token, const char *prefix)
{
	return after_prefix(token->start, prefix);
}

static bool has_ending(const struct token *token, const char *ending)
{
	return token_length(token) >= strlen(ending) &&
	       !memcmp(token->end - strlen(ending), ending, strlen(ending));
}

static struct token without_underscores(struct token name)
{
	if (token_length(&name) > 4 && has_prefix(&name, "__") && has_ending(&name, "__")) {
		name.start += 2;
		name.end -= 2;
	}
	return name;
}

static bool is_safe_attribute(const struct token *token)
{
	struct token name = without_underscores(*token);

	if (token_in(&name, " aarch64_vector_pcs simd "))
		return token_is_from(token, VECTOR_MATH);
	if (!token_is(&name, "mode"))
		return token_in(&name, SAFE_ATTRIBUTES);
	name = without_underscores(token_after(token_after(*token)));
	return token_in(&name, " byte word pointer unwind_word QI HI SI DI TI SF DF SC DC ");
}

/* `token` is the first parenthesis after __attribute__. */
static const char *against_attributes(struct token token)
{
	for (int depth = 1; depth > 0 && token_next(&token);) {
		if (token.kind == TOKEN_WORD && depth == 2 && !is_safe_attribute(&token))
			return quote("the attribute", &token);
		depth += (*token.start == '(') - (*token.start == ')');
	}
	return NULL;
}

static bool is_safe_builtin(struct token name)
{
	name.start += strlen("__builtin_");
	if (token_in(&name, SAFE_BUILTINS) || token_in(&name, SAFE_MATH) ||
	    token_matches(&name, SAFE_BUILTIN_FAMILIES))
		return true;
	name.end--;
	return strchr("fl", *name.end) && token_in(&name, SAFE_MATH);
}

/* The uses that the C and C++ libraries' own headers have: to give it another such name, as a
 * parameter, and as a variable for va_start. */
static bool is_plain_va_list(const struct reader *reader)
{
	const char *marker = reader->token.marker,
		   *marker_end = marker ? strchrnul(marker, '\n') : 0;
	struct token name = token_after(reader->token), next = token_after(name);
	char last = *before(reader, 1)->start;

	if (!marker ||
	    (memcmp(marker_end - 2, " 3", 2) != 0 && memcmp(marker_end - 3, "3 4", 3) != 0))
		return false;
	if (name.kind != TOKEN_WORD)
		return (*name.start == ';' && last != '=') || (*name.start == ')' && last == ',');
	if (*next.start == ';')
		return has_ending(&name, "va_list") ||
		       after_prefix(token_after(next).start, "__builtin_va_start");
	return (last == ',' || last == '(') && (*next.start == ',' || *next.start == ')');
}

static const char *against_reserved_word(struct reader *reader)
{
	const struct token *token = &reader->token;

	if (token_is(token, "__attribute__") || token_is(token, "__attribute"))
		return against_attributes(token_after(*token));
	if (has_prefix(token, "__builtin_nan") && !token_is_in_toolchain(token))
		reader->verdict.names_nan = true;
	if (has_prefix(token, "__builtin_"))
		return is_safe_builtin(*token) || token_is_in_toolchain(token)
			       ? NULL
			       : quote("the built-in", token);
	if (has_prefix(token, "_ZGV")) {
		reader->verdict.has_vector_math = true;
		return token_is_from(token, "/bits/math-vector.h")
			       ? NULL
			       : quote("the vector function", token);
	}
	if (token_is(token, "__float80") || token_is(token, "__float128"))
		return quote("the type", token);
	/* glibc declares its functions for each of these. */
	if (has_prefix(token, "_Float") && token_matches(token, SIZED_TYPES)) {
		reader->has_stdfloat |= token_is_from(token, "/stdfloat");
		return token_is_in_toolchain(token) || token_is_from(token, "/usr/include/")
			       ? NULL
			       : quote("the type", token);
	}
	if ((!has_ending(token, "16") && !has_ending(token, "_t") && !has_ending(token, "fp8")) ||
	    !strchr("fFbBmS", token->start[1 + (token->start[1] == '_')]) ||
	    !token_matches(token, HALF_TYPES))
		return NULL;
	reader->has_half_names |=
		token_is_from(token, "/arm_") || token_is_from(token, "/stdfloat");
	return token_is_in_toolchain(token) ? NULL : quote("the type", token);
}

static const char *against_word(struct reader *reader)
{
	const struct token *token = &reader->token;

	if (has_ending(token, "va_list") && !is_plain_va_list(reader))
		reader->verdict.shows_va_list = true;
	if (nans_is_reader(token) && !token_in(before(reader, 1), " float double int bool ") &&
	    !token_is_in_toolchain(token))
		reader->verdict.reads_nans = true;
	if (*before(reader, 1)->start == ':' && token_in(before(reader, 3), " gnu __gnu__ ") &&
	    !is_safe_attribute(token))
		return quote("the attribute", token);
	/* The two compare and convert a signalling long double otherwise. */
	if (token_is(token, "signaling_NaN") && token_is(before(reader, 5), "long") &&
	    !token_is_in_toolchain(token))
		return "a signalling long double";
	if (reader->has_half_names && token_matches(token, HALF_NAMES) &&
	    !token_is_in_toolchain(token))
		return quote("the half-precision name", token);
	if (reader->has_stdfloat && token_in(token, " float32_t float64_t float128_t ") &&
	    !token_is_in_toolchain(token))
		return quote("the type", token);
	return *token->start == '_' ? against_reserved_word(reader) : NULL;
}

struct source_verdict source_judge(const char *source)
{
	struct reader reader = {.token = token_start(source)};

	TABLE_EACH (token, reader.earlier)
		*token = token_after(token_start(""));
	while (!reader.verdict.unsafe && token_next(&reader.token)) {
		if (reader.token.kind == TOKEN_WORD)
			reader.verdict.unsafe = against_word(&reader);
		else if (reader.token.kind == TOKEN_NUMBER && !literal_is_safe(&reader.token))
			reader.verdict.unsafe = quote("the literal", &reader.token);
		reader.earlier[reader.count++ % COUNT_OF(reader.earlier)] = reader.token;
	}
	return reader.verdict;
}
