/* The shim is preloaded into every twin, so that it answers as the foreign program would.
 *
 * It is linked without a C library, which leaves its symbols without versions: it has to load
 * with the glibc of any layer, whatever glibc it was built beside. The dispatcher's memory stays
 * mapped under the twin, so its message to the shim is a pointer in the auxiliary vector. */
#pragma once

#include <stdbool.h>
#include <sys/auxv.h>

#include "wrappers/protocol/guest.h"

#define AT_SHIM_MESSAGE 0x63627800

/* The target's LD_* variables begin with this byte while the twin's loader reads them. */
#define HIDDEN_L '\1'

/* Shared with a dispatcher that waits to review the run. */
struct shim_report {
	bool wants_qemu; /* the twin has stopped where the foreign program might differ */
	char reason[64]; /* for that; may be "" */
	unsigned long memcmp_caller; /* found by MEMCMP_MARK */
	bool lists_inputs;
	unsigned long inputs_size;
	unsigned call_count;
	struct libm_call calls[1 << 16];
	char inputs[1 << 22]; /* the path of each file that it has opened, with its NUL */
};

/* How a twin starts again under qemu. */
struct restart {
	char *const *command, *const *variables;
	const char *folder;
};

struct python_message {
	const char *source;		    /* of data/python-twin.py */
	const char *library, *twin_library; /* the two standard libraries */
	const char *triplet, *twin_triplet;
	const char *differing; /* the names of constants, with a space between them */
};

/* See wrappers/shim/front_end.c. */
struct front_end_message {
	/* Where it folds a memcmp, from the program's start. With 0, it is to report that. */
	unsigned long memcmp_caller;
	bool is_trial;		 /* it is to end once it has read the source, */
	const char *device_file; /* or, unless this is NULL, once it has written this */
};
#define MEMCMP_MARK "find me"

struct shim_message {
	int added_variables; /* so many at the end of the environment were for the loader alone */
	const char *machine; /* for uname */
	const char *triple;  /* for libLLVM */
	const char *program; /* the foreign file, for /proc/self/exe */
	const char *loader;  /* that file's, or NULL */
	const char *plugin, *plugin_twin; /* as in struct table, or NULL */
	char *const *cpuinfo_command;	  /* prints the target's /proc/cpuinfo; may be NULL */
	const char *dispatcher;
	const char *stop_note;	    /* the file of NOTE_TWIN_STOPPED */
	char *const *libm_command;  /* answers for the target's libm; NULL if that is not asked */
	const char *debian_machine; /* for apt */
	bool has_fixed_pid, has_large_heap, has_slow_huge_pages, mends_nans;
	const char *libraries;	 /* the folder of the twin's glibc */
	bool may_change_charset; /* after it has used UTF-8 */

	/* Each of these is NULL for the other programs. */
	const struct python_message *python;
	const struct front_end_message *front_end;
	char *const *perl_folders;  /* each folder of the target's modules, and then their twins' */
	char *macros_preload;	    /* a variable for `restart`'s command: see protocol/macros.h */
	const char *guarded_folder; /* the twin starts again before it opens anything there */
	const struct restart *restart; /* for those; NULL too where the pull runs Python */

	struct step_log *log;	      /* for the observer, if that is preloaded too */
	unsigned long outer_gate;     /* likewise: see wrappers/interpose/gate.h */
	struct shim_report *report;   /* NULL if nobody reviews the run */
	const char *folding_function; /* as in struct rule */
	bool reads_precompiled;	      /* likewise */
};

static inline const struct shim_message *shim_message(void)
{
	static const struct shim_message *message;

	if (!message)
		message = (const struct shim_message *)getauxval(AT_SHIM_MESSAGE);
	return message;
}
