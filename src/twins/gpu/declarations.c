/* What a library's headers declare, as the box's own gcc reads them. */
#include "base/digest.h"
#include "box/keys.h"
#include "twins/gpu/libraries.h"

#define TYPES                                                                                      \
	" -gdwarf-5 -fno-eliminate-unused-debug-types -shared -fPIC -nostdlib " PRODUCT_INPUT " -o"

int library_compile(const struct assembly *assembly, const struct library *library,
		    const char *options, const char *source, const char **output, struct error *err)
{
	const char *sysroot = assembly->box->sysroot;
	struct list command = LIST_OF(*sysroot ? path_join(sysroot, "/usr/bin/gcc") : "gcc", "-w",
				      format("-I%s/include", library->toolkit));
	struct list products = {0};
	struct product product = {.input = source};
	struct digest digest = digest_start();

	list_append(&command, text_split(options, " "));
	digest_add_text(&digest, text_join(&command, "\n"));
	digest_add_text(&digest, source);
	LIST_EACH (const struct unpacked_layer, merged, *assembly->layers) {
		if (merged->layer->is_private)
			continue;
		digest_add_text(&digest, merged->id);
		digest_add_text(&digest, layer_digest(merged->layer, KEY_ASSEMBLE));
	}
	product.name = digest_finish(&digest);
	*output = path_join(assembly->cache, product.name);
	list_add(&products, &product);
	if (products_provide(assembly, &products, &command, NULL, err) == 0)
		return 0;
	return fail(err,
		    "--gpu: cannot make the glue for %s: %s\n"
		    "the box needs gcc, and that library's headers have to compile as C",
		    library->soname, text_before(err->text, "\n"));
}

/* gcc writes a line for each: a comment, and then as in `extern int (*name (int)) (void);`.
 * A static one counts too: nvJitLink exports functions by the names and types of those. */
static struct list declared_in(const char *file)
{
	const char *text = file_read_text(file, INT_MAX);
	struct list names = {0};

	LIST_EACH (const char, line, text_split(text, "\n")) {
		const char *at = strstr(line, " */ ");

		while (at && (at = strstr(at + 1, " (")) && at[2] == '*')
			continue;

		const char *start = at;

		while (start && strchr(WORD_LETTERS, start[-1]))
			start--;
		if (start != at)
			list_add(&names, text_copy(start, (size_t)(at - start)));
	}
	return text_set(&names);
}

int declarations_read(const struct assembly *assembly, const struct library *library,
		      struct list *signatures, struct list *types, struct error *err)
{
	struct list lines = LIST_OF(library->preamble);
	const char *output;

	if (library_compile(assembly, library, "-x c -fsyntax-only " PRODUCT_INPUT " -aux-info",
			    library->preamble, &output, err) < 0)
		return -1;
	LIST_EACH (const char, name, declared_in(output))
		list_add(&lines,
			 format("#undef %1$s\n__typeof__(%1$s) *" POINTER_PREFIX "%1$s;", name));
	if (library_compile(assembly, library, "-x c" TYPES, text_join(&lines, "\n"), &output,
			    err) < 0)
		return -1;
	return signatures_read(output, signatures, types, err);
}

/* g++ lists no declarations. But ::NAME means one of another namespace only where there is none. */
int declarations_read_cxx(const struct assembly *assembly, const struct library *library,
			  const struct list *names, struct list *signatures, struct list *types,
			  struct error *err)
{
	struct list lines =
		LIST_OF(library->preamble, "namespace absent {}\nusing namespace absent;");
	const char *output;

	LIST_EACH (const char, name, *names)
		list_add(&lines, format("#undef %1$s\nnamespace absent { extern int %1$s; }\n"
					"decltype(&::%1$s) " POINTER_PREFIX "%1$s;",
					name));
	if (library_compile(assembly, library, "-x c++" TYPES, text_join(&lines, "\n"), &output,
			    err) < 0)
		return -1;
	return signatures_read(output, signatures, types, err);
}
