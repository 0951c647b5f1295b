/* Precompiled headers: see wrappers/protocol/precompiled.h. The twin writes and reads its own.
 * Where a compile is emulated after all, the foreign compiler's image is made from the recipe, once
 * in a run. */
#pragma once

#include "wrappers/job/job.h"
#include "wrappers/protocol/precompiled.h"

#define READER_VARIABLE "CROSSBOX_IMAGE_READER" /* the checksum of the compiler that asks */
enum { RECIPE_MOST_BYTES = 1 << 30 };

/* Before the bytes of each source. */
struct source_head {
	unsigned long name;
	size_t size;
	time_t time;
};

/* A recipe is strings, each with its NUL: the compiler's checksum, the working folder, the program,
 * a setting for each of these variables or "" for none, and the command line. */
enum { RECIPE_CHECKSUM, RECIPE_FOLDER, RECIPE_PROGRAM, RECIPE_VARIABLES };
static const char *const recipe_variables[] = {
	"CPATH",	   "C_INCLUDE_PATH",	"CPLUS_INCLUDE_PATH",
	"GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "PWD"};

/* The word whose value names the image that the compiler writes, or NULL. */
struct word *precompiled_output(const struct job *job);
/* For a reviewer of the twin's run. */
void precompiled_add_recipe(struct job *job);
/* Before the foreign compiler runs. */
void precompiled_prepare_emulation(struct job *job);
