/* What the dispatcher shares with the programs that prepare and start it.
 *
 * Every box's root holds TOOLS_FOLDER, with a copy of the dispatcher and the table that was
 * written for it. A box is assembled anew for each build of the dispatcher, so these layouts
 * need no version. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/elf_file.h"
#include "base/program.h"

#define TOOLS_FOLDER "/.crossbox"
#define TOOLS_DISPATCHER TOOLS_FOLDER "/dispatch"
#define TOOLS_CMAKE TOOLS_FOLDER "/relocated.cmake"
#define TOOLS_TABLE TOOLS_FOLDER "/table"
#define TOOLS_ANSWERS TOOLS_FOLDER "/answers" /* see wrappers/launch/answers.h */
#define TOOLS_LAYERS TOOLS_FOLDER "/layers"   /* private layers, by name */
#define TOOLS_PAIRS TOOLS_FOLDER "/pairs"     /* see wrappers/protocol/pairs.h */
#define TOOLS_PINNED TOOLS_LAYERS "/.pinned"  /* likewise, those that the box's lock pins */
#define TOOLS_RUN TOOLS_FOLDER "/run"	      /* the run folder, where there are namespaces */

/* In another runtime's container TOOLS_FOLDER lies below this, so that its root gets no mount
 * point. */
#define TOOLS_ASIDE "/dev"

/* Preloaded into twins. A link to it lies among the libraries of each runtime of twins. */
#define SHIM_LIBRARY "crossbox-shim.so"
#define TOOLS_SHIM TOOLS_FOLDER "/" SHIM_LIBRARY
/* See wrappers/shim/front_end.c. It has such links too. */
#define FRONT_END_LIBRARY "crossbox-front-end.so"
#define TOOLS_FRONT_END TOOLS_FOLDER "/" FRONT_END_LIBRARY
/* See wrappers/qemu/guest. */
#define GUEST_LIBRARY "crossbox-guest.so"
#define TOOLS_GUEST TOOLS_FOLDER "/" GUEST_LIBRARY
#define MACHINE_LIBRARY "crossbox-machine.so"
#define TOOLS_MACHINE TOOLS_FOLDER "/" MACHINE_LIBRARY
#define PRECOMPILED_LIBRARY "crossbox-precompiled.so"
#define TOOLS_PRECOMPILED TOOLS_FOLDER "/" PRECOMPILED_LIBRARY
#define MACROS_LIBRARY "crossbox-macros.so"
#define TOOLS_MACROS TOOLS_FOLDER "/" MACROS_LIBRARY
/* See wrappers/rules/python.c. */
#define PYTHON_HELPER "python-twin.py"
#define TOOLS_PYTHON TOOLS_FOLDER "/" PYTHON_HELPER
/* See wrappers/cache. The observer has a link beside each of the shim's. */
#define OBSERVER_LIBRARY "crossbox-observer.so"
#define TOOLS_OBSERVER TOOLS_FOLDER "/" OBSERVER_LIBRARY
#define CACHER_PROGRAM "crossbox-cacher"
#define TOOLS_CACHER TOOLS_FOLDER "/cacher"

/* In wrap mode the program NAME is a link to the dispatcher, and this is the real one. */
#define WRAPPED_NAME ".%s.wrapped"

/* The run folder holds the settings of one run. Without namespaces this variable names it. */
#define RUN_VARIABLE "CROSSBOX_RUN"
#define RUN_SETTINGS "settings"
#define RUN_STATS "stats"  /* lines of: wall microseconds, own processor microseconds, how, name */
#define RUN_NOTE "note-%d" /* an empty file for each enum run_note that applies */

/* In place of how, for a step under --cache. The name of one that was not kept ends in the reason.
 */
#define STATS_REPLAYED "cache"
#define STATS_KEPT "kept"
#define STATS_UNKEPT "unkept"
/* Likewise, for a step that a rule took from its twin. Its name ends in the reason. */
#define STATS_TAKEN "taken"

/* What a run could not do as it was asked to, or as an Arm machine would. */
enum run_note {
	NOTE_LEAKS_SKIPPED,
	NOTE_LEAKS_WANTED,
	NOTE_MEMORY_LIMIT,
	NOTE_CACHE_REFUSED,
	NOTE_CACHE_UNWRITABLE,
	NOTE_TWIN_STOPPED, /* fails the run, since the command may have gone on without a word */
	NOTE_COUNT
};
const char *run_note_text(enum run_note note);

/* qemu has no ptrace. */
#define DEBUGGERS "gdb|gdb-multiarch|gdbserver|lldb"
#define DEBUGGER_ADVICE                                                                            \
	"a debugger cannot run programs in a box: use `crossbox run --debug PROGRAM`, or `crossbox gdb` for a core file"

/* In the debug folder: the stopped program, and the socket where qemu waits for gdb. */
#define DEBUG_PROGRAM "program"
#define DEBUG_SOCKET "socket"

struct run_settings {
	bool emulate, stats, has_gpu, has_cache;
	bool has_slow_huge_pages;
	bool may_ask, builds_twins; /* see wrappers/protocol/pairs.h */
	char pairs[PATH_MAX];	    /* in place of TOOLS_PAIRS, for a run that sees the host */
	char cpu[128], cpu_arch[16];
	char debug[256], debug_folder[PATH_MAX];
	char strace[256], strace_folder[PATH_MAX];
	char sysroot[256];    /* for a root that is not the box's: in place of the table's */
	char untwinned[4096]; /* patterns for text_matches; verify narrows down a twin with it */
};

/* The tracer leaves the arguments of an exec alone. It swaps the path for the dispatcher's,
 * and writes the rest at this address in the new process. */
#define TRACE_REQUEST_ADDRESS 0x70100000
struct trace_request {
	char path[PATH_MAX];
	char run_folder[PATH_MAX];
};

/* Strings in the table are offsets from its start, and 0 is none. Paths begin at the root. */
typedef uint32_t table_text;

/* The loader and libraries that a program runs with, in place of the root's. */
struct table_runtime {
	table_text loader, libraries; /* libraries: folders, with ':' between them */
};

struct table_entry {
	uint64_t size, head_hash, content_hash;
	int64_t mtime;
	table_text path;
	struct table_runtime runtime;
	table_text twin;
	struct table_runtime twin_runtime;
	table_text emulate_if; /* patterns for an argument, from the box file */
	uint32_t traits;       /* as its family's adaptation and probes set them */
	table_text fact;       /* likewise */
	table_text note;       /* why it has this twin, or none */
	table_text package, version;
	table_text parts; /* a line for each library of its own package: hash and path; or 0 and a
			     folder that must not exist */
	bool has_plain_loader; /* its twin's takes no options: musl's, and glibc's before 2.33 */
	bool is_open;	       /* it has no twin, and may take one from a pair */
};

struct table {
	table_text view;	    /* its name */
	table_text sysroot;	    /* where the target's files begin, if not at the root */
	table_text emulators;	    /* the folder that holds qemu */
	table_text tuned_emulators; /* likewise for a faster one, which takes -keep */
	table_text gpu_emulators;   /* and for the one that loads the bridge, with its runtime */
	struct table_runtime gpu_runtime;
	table_text wine;
	uint32_t count;
	struct table_entry entries[];
};

/* The one in the TOOLS_FOLDER below `root`, or NULL. */
const struct table *table_map(const char *root);

/* xxHash, which is not cryptographic: it tells one build of a tool from another, inside one
 * sandbox. */
uint64_t hash_of(const void *data, size_t size);
/* Of a whole file; 0 if it cannot be read. */
uint64_t hash_of_file(int fd);
/* Tells one build of a library from another, also after strip or patchelf. 0 if it has no code. */
uint64_t hash_of_code(const struct elf_file *file);

/* Where `path` leads for a box whose root lies at `root` on a host that it shares: system
 * folders are the box's wherever it has the file. Writes PATH_MAX bytes if so. */
bool relocate_program(const char *root, const char *path, char *relocated);
