/* `layout = cuda`: a CUDA toolkit, or a part of one, in the shape that build systems look for. */
#pragma once

#include "box/box.h"
#include "unpack/edit.h"

/* In every such layer `include` and `lib` are the real folders, so that the layers merge. */
int layout_cuda(const struct editor *tree, const struct arch *arch, struct error *err);

/* Once the box's layers are merged. cuTENSOR has a build for each CUDA release, in lib/11, lib/12
 * and so on, and only now is the toolkit's release known. That build is linked into lib. */
int layout_cuda_complete(const struct box *box, int root, struct error *err);

/* Debian spreads the toolkit over /usr, and hides nvcc behind a script. Gathers the `usr` folder of
 * such packages into NVIDIA's own shape, which works at any prefix. Leaves any other tree alone. */
int debian_cuda_gather(const struct editor *tree, const struct arch *arch, struct error *err);

/* Adds each symbol of the driver that code compiled with this header's text may refer to, in any
 * of its versions and stream modes. A name may be added twice. */
void driver_api_scan(const char *header, struct list *names);

/* The same for the functions that nvml.h declares. */
void nvml_api_scan(const char *header, struct list *names);

enum stub_kind { STUB_DRIVER, STUB_NVML };

/* The bytes of a libcuda.so.1 in which each of `names` returns CUDA_ERROR_STUB_LIBRARY, or of a
 * libnvidia-ml.so.1 in which each returns NVML_ERROR_DRIVER_NOT_LOADED. They depend on the set of
 * names alone. `room` bytes follow the code. NULL for an architecture that has no CUDA. */
const void *stub_build(enum stub_kind kind, const struct arch *arch, const struct list *names,
		       size_t room, size_t *size);

/* An assembled view. */
struct box_files {
	int root;
	/* The layer that gave the file at `path`, or NULL. */
	const struct layer *(*layer_of)(const struct box_files *files, const char *path);
	const struct list *layers; /* for layer_of */
};

/* Whether a box's CUDA toolkit accepts the box's gcc and glibc.
 * Reads a few files and runs nothing. A box passes if it has no toolkit, or if a version cannot be
 * told. A refusal begins with the upper of the two layers that disagree. */
int box_check_compatible(const struct box *box, const struct box_files *files, struct error *err);
