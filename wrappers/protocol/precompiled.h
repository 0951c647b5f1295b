/* A precompiled header is an image of the compiler's memory, so each of the two builds can read
 * only its own. One that the twin wrote ends in all that it takes to make the other: the files that
 * went into it, a recipe, and struct precompiled_end. */
#pragma once

#define PRECOMPILED_NAMES "*.gch"
#define PRECOMPILED_MARK "crossbox-pch-1"

struct precompiled_end {
	unsigned long sources_size, recipe_size;
	char mark[16];
};

/* An emulated compiler that opens such an image runs `DISPATCHER PRECOMPILED_OPTION PATH`. That
 * prints the path of an image for it, or fails. The variable holds DISPATCHER. */
#define PRECOMPILED_OPTION "--precompiled"
#define PRECOMPILED_VARIABLE "CROSSBOX_IMAGE_MAKER"

/* The compiler that makes that image reads each source from the folder in this variable, where its
 * name is a hash of its path. */
#define SOURCES_VARIABLE "CROSSBOX_IMAGE_SOURCES"
#define SOURCE_PATH "%s/%lx"

/* FNV-1a */
static inline unsigned long precompiled_source_name(const char *path)
{
	unsigned long hash = 0xcbf29ce484222325;

	while (*path)
		hash = (hash ^ (unsigned char)*path++) * 0x100000001b3;
	return hash;
}
