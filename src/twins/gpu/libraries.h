/* The libraries of a box that have a native side. */
#pragma once

#include "twins/products.h"
#include "wrappers/protocol/gpu_glue.h"

struct library {
	const char *soname, *stem;
	const char *twin;     /* from the root; NULL for the driver's */
	const char *preamble; /* C that declares its functions; NULL if none is forwarded */
	enum header_language language;
	const char *toolkit; /* the folder whose `include` and `lib` are the target's */
};

/* `root` is the view's. */
int libraries_find(const struct box *box, int root, struct list *libraries, struct error *err);

/* Functions' types, from the debug information that the target's compiler writes for them. The
 * source has a pointer to each function, whose name begins so. */
#define POINTER_PREFIX "crossbox_"

struct signature {
	const char *name;    /* of the function, or of a typedef such as PFN_cuInit_v2000 */
	const char *refusal; /* why no call of it can be forwarded, or NULL */
	struct glue_span types;
};

/* Adds to `signatures`, and to `types` the struct glue_type that they refer to. */
int signatures_read(const char *file, struct list *signatures, struct list *types,
		    struct error *err);
/* Likewise for all that the headers declare in C; and for those of `names` that they do in C++. */
int declarations_read(const struct assembly *assembly, const struct library *library,
		      struct list *signatures, struct list *types, struct error *err);
int declarations_read_cxx(const struct assembly *assembly, const struct library *library,
			  const struct list *names, struct list *signatures, struct list *types,
			  struct error *err);

/* Runs the box's gcc, with `source` as PRODUCT_INPUT. The last option takes the output, and *output
 * is a file of the host that holds that. */
int library_compile(const struct assembly *assembly, const struct library *library,
		    const char *options, const char *source, const char **output,
		    struct error *err);
