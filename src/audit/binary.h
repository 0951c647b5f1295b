/* One ELF file, as plain facts. Reading never fails: it records the damage that it meets. */
#pragma once

#include <gelf.h>

#include "audit/policy.h"
#include "audit/report.h"

enum { LARGE_PAGE = 0x10000 };

/* The tree that a binary's path, and so its $ORIGIN, belongs to. */
enum home { HOME_HOST, HOME_WHEEL, HOME_TARGET };

struct version {
	const char *name;
	const char *library; /* set if the version is needed from it, NULL if it is defined here */
	bool is_weak;
};

struct symbol {
	const char *name;
	const struct version *version; /* or NULL */
	bool is_weak;
};

struct binary {
	enum home home;
	const char *path;
	struct report *report; /* NULL for a library that audit was not given */
	const char *member;    /* its name inside an archive or wheel */
	bool is_dependency;    /* another of the given files loads it */

	const char *damage;
	unsigned type, machine, class;
	bool is_big_endian;
	uint64_t size;
	uint64_t page_size; /* the largest that its segments allow, up to LARGE_PAGE */
	bool is_dynamic, has_sections, is_pie;

	const char *interpreter, *soname, *rpath, *runpath;
	struct list needed;
	struct list versions; /* of struct version */
	struct list imports;  /* of struct symbol */
	struct list exports;  /* of struct symbol, sorted by name */
};

/* `elf` may be NULL, for a file that libelf refused. */
struct binary *binary_read(Elf *elf);
/* The dynamic section, symbols and versions: a step of binary_read. */
void binary_read_dynamic(Elf *elf, struct binary *binary);

bool binary_is_for(const struct binary *binary, const struct arch *arch);
bool binary_is_loadable(const struct binary *binary);
const char *binary_architecture(const struct binary *binary);
/* Whether it exports the symbol, by the loader's rules for versions. With a policy, only in a
 * version that this allows. */
bool binary_provides(const struct binary *binary, const struct symbol *wanted,
		     const struct policy *policy);
/* Whether any export's name begins so. */
bool binary_exports_prefix(const struct binary *binary, const char *prefix);
/* Adds a finding to the binary's own report. */
void binary_blame(const struct binary *binary, enum problem problem, const char *text);
