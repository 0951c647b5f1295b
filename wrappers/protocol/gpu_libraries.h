/* NVIDIA's libraries that reach the GPU, and how a file is known for one. The bridge links this
 * too, so nothing here allocates. */
#pragma once

#include <limits.h>

#include "base/elf_file.h"

#define DRIVER_STEM "libcuda"
#define RUNTIME_STEM "libcudart"

enum library_kind {
	LIBRARY_FORWARDED,
	LIBRARY_OF_DRIVER, /* its x86_64 build is the host's */
	LIBRARY_EMULATED,  /* only other native libraries call its x86_64 build */
	LIBRARY_REFUSED,   /* it loads, and any call stops the program */
};

/* In which its C functions are declared. */
enum header_language { ALL_IN_C, SOME_IN_CXX, ALL_IN_CXX };

struct gpu_library {
	const char *stem;  /* a pattern */
	const char *wheel; /* without an ending such as -cu12 */
	/* The first has to be there. -NAME forgets a macro, by which one header refuses another. */
	const char *headers;
	const char *defines;
	const char *needs; /* the wheels of the headers that those include, beyond the runtime's */
	enum library_kind kind;
	enum header_language language;
};

/* NULL after the last. */
const struct gpu_library *gpu_library_at(size_t index);
/* libcublas for libcublas.so.13, and for auditwheel's libcublas-1a2b3c4d.so.13.1.0.3. */
void gpu_library_stem(const char *path, char stem[NAME_MAX + 1]);
/* By the file's name; NULL if it is none of them. */
const struct gpu_library *gpu_library_of(const char *path);

/* Of the runtime in the file, as in 13020; 0 if that table of symbols shows none. */
uint32_t gpu_runtime_release(const struct elf_file *file, const char *table);
