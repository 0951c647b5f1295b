/* The steps of an audit: reading the files, finding their libraries, and the checks. */
#pragma once

#include "audit/target.h"

/* Whether a file that begins so is an ELF file or an archive. */
bool input_is_built(const char *head, size_t size);
/* Adds such a file to the report. `member` is its path in a wheel, or NULL. */
void input_add(struct report *report, int fd, const char *member);
/* Adds each ELF file and archive in the zip file `fd` to the report. */
int wheel_read(struct report *report, int fd, struct error *err);

/* The GPU code in a file, by nvcc's names: sm_90 is machine code, compute_90 is PTX, and lto_90
 * is input for link-time optimisation. These add it to a set. */
void gpu_scan(Elf *elf, struct list *names); /* a host file's embedded code, or a cubin's own */
/* A run of fatbins, as a section holds them. */
void gpu_scan_fatbins(const unsigned char *bytes, size_t size, struct list *names);

/* One needed library of one binary. */
struct dependency {
	const char *name;
	const struct dependency *parent; /* that of the binary in need; NULL for the top */
	struct binary *binary;		 /* NULL if it is missing, or comes with the driver */
	const char *driver_symbols;	 /* patterns, if it comes with the driver */
};

struct closure {
	const struct binary *top;
	struct target *target;
	const struct list *reports; /* the given files; their libraries count as installed */
	bool is_musl;
	struct list dependencies; /* of struct dependency; the first is the top binary itself */
	struct list scope;	  /* of struct dependency: the first for each binary */
};

struct closure closure_of(struct binary *top, struct target *target, const struct list *reports);

/* The library of that name among the report's binaries, or NULL. */
struct binary *report_find_library(const struct report *report, const char *name,
				   const struct arch *arch);
/* What follows $ORIGIN at the start of a run path's folder, or NULL. */
const char *after_origin(const char *folder);

/* The checks add their findings to the reports of the binaries concerned. This one finds what can
 * be told from a binary alone, and returns whether it is worth going on to link it. */
bool check_shape(const struct binary *binary, struct target *target);
/* Libraries, versions and symbols that are missing anywhere in the closure, or that the target's
 * policy does not allow. */
void check_linking(const struct closure *closure);
/* What the binary needs of one library beyond the policy, each as a finding's text. */
struct list policy_breaches(const struct policy *policy, const struct binary *binary,
			    const char *library);
/* Whether it is a stand-in for the driver's library, ours or NVIDIA's. */
bool is_driver_stub(const struct binary *binary);
/* Holds the tags in the wheel's name against the target, and against what the report says of
 * the wheel's content. */
void wheel_check_tags(struct report *report, const struct target *target);
