/* Functions' types, from the debug information that the target's compiler writes for them. */
#pragma once

#include "base/base.h"
#include "wrappers/protocol/gpu_glue.h"

/* The source has a pointer to each function, whose name begins so. */
#define POINTER_PREFIX "crossbox_"

struct signature {
	const char *name;    /* of the function, or of a typedef such as PFN_cuInit_v2000 */
	const char *refusal; /* why no call of it can be forwarded, or NULL */
	struct glue_span types;
};

/* Adds to `signatures`, and to `types` the struct glue_type that they refer to. */
int signatures_read(const char *file, struct list *signatures, struct list *types,
		    struct error *err);
