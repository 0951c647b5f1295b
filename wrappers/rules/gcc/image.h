/* Precompiled headers: see guest/image.h. The twin writes and reads its own. Where a compile is
 * emulated after all, the foreign compiler's image is made from the recipe, once in a run. */
#pragma once

#include "wrappers/job.h"

/* The word whose value names the image that the compiler writes, or NULL. */
struct word *image_output(const struct job *job);
/* For a reviewer of the twin's run. */
void image_add_recipe(struct job *job);
/* Before the foreign compiler runs. */
void image_prepare_emulation(struct job *job);
/* Does the work of IMAGE_OPTION. */
int image_provide(struct job *job, const char *path, struct error *err);
