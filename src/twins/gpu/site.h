/* The stand-ins through which --gpu forwards NVIDIA's libraries. What runs inside a box lies in
 * wrappers/gpu. */
#pragma once

#include "box/box.h"

/* A view that is being assembled. */
struct gpu_site {
	const struct box *box;
	const char *folder; /* of its root */
	int root;
	/* Runs the box's gcc on `source`, which is in the language that `options` name. The last
	 * option takes the output. Gives a file of the host that holds that. */
	int (*compile)(const struct gpu_site *site, const struct list *options, const char *source,
		       const char **output, struct error *err);
	int (*place)(const struct gpu_site *site, const char *path, const void *data, size_t size,
		     struct error *err);
	const void *context;
};

/* Writes the stand-ins and the glue. */
int gpu_install(const struct gpu_site *site, struct error *err);
