/* What the files of gcc's family share. Each says at its top why it is needed. */
#pragma once

#include "wrappers/rules/family.h"

/* adapt.c. A front end is a compiler proper that reads source. */
bool gcc_adapt_driver(struct adaptation *work);
bool gcc_adapt_conda_driver(struct adaptation *work);
/* For gcc-ar, gcc-nm and gcc-ranlib. */
bool gcc_adapt_archiver(struct adaptation *work);
bool gcc_adapt_compiler(struct adaptation *work);
bool gcc_adapt_front_end(struct adaptation *work);

/* order.c: makes a compiler proper trap where the order of arguments counts, so that its run is
 * taken back. */
bool gcc_trap_argument_order(struct adaptation *work);

/* banner.c */
#define VERBOSE "-v|-version"
#define ASK_BANNER "-quiet -v -version -imultiarch aarch64-linux-gnu /dev/null -o /dev/null"
/* Turns the twin's banner into the foreign compiler's. The pull's question shows whether that is
 * all. */
const char *banner_mend(const struct job *job, const char *text);
/* Where it is not, the foreign one tells it, on an empty source, and the twin compiles without a
 * word. */
void banner_emulate(struct job *job);

/* `assembly` with another LTO number, or NULL if it has none. `salt` tells equal units apart. */
const char *lto_renumber(const char *assembly, const char *salt);

/* Sets the trait by which the others know that the twin lacks offloading. */
void offload_compare(struct adaptation *work);
/* Why the twin cannot serve, or NULL. */
/* For the fact of a driver; NULL if it has none that it leaves out when they are not installed. */
const char *offload_targets(const struct elf_file *driver);
void offload_name_targets(struct job *job);
const char *offload_against_driver(const struct job *job);
const char *offload_against_compiler(const struct job *job);
const char *offload_against_lto_wrapper(const struct job *job);
/* Runs the twin's preprocessor, if that is needed to tell. */
bool offload_is_in_source(const struct job *job);

extern const struct probe driver_probes[], c_probes[], fortran_probes[], helper_probes[],
	lto_probes[], archiver_probes[];
