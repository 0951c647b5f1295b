/* One exec of a file that the kernel cannot run as it is, on its way through the dispatcher. */
#pragma once

#include "wrappers/job/words.h"
#include "wrappers/protocol/shim.h"
#include "wrappers/protocol/tools.h"

/* `dispatch EMULATE_OPTION PATH ARGV...`: a twin that has done nothing yet hands over to qemu. */
#define EMULATE_OPTION "--emulate"

enum { STATUS_PASSED_ON = 123 };

enum how { HOW_NATIVE, HOW_TWIN, HOW_QEMU, HOW_WINE };

/* A row of a table, with its paths as we find them. See struct table_entry. */
struct entry {
	const char *path, *loader, *libraries;
	const char *twin, *twin_loader, *twin_libraries;
	const char *emulate_if, *fact, *note, *package, *version;
	uint32_t traits;
	bool has_plain_loader, is_open;
	const char *home, *view; /* what the table's TOOLS_FOLDER lies below, and its name */
	uint32_t index;
};

struct job {
	/* The box. `root` is "" where the box's root is ours, and else its folder in the store. */
	const char *root;
	const char *home; /* what TOOLS_FOLDER lies below: `root`, or TOOLS_ASIDE */
	const struct table *table;
	const char *sysroot; /* where the target's files begin; "" at our root */
	const char *run_folder;
	const struct run_settings *settings;

	/* The exec. */
	const char *path; /* as the caller knows it */
	const char *file; /* what holds the code; in wrap mode `path` is the wrapper */
	struct list argv;
	struct program program;
	bool is_given_up; /* by its twin, with EMULATE_OPTION */

	/* The decision. */
	const struct entry *entry;
	const char *name; /* of the file itself, whatever link led there */
	const char *task; /* of an interpreter, for --stats; or NULL */
	enum how how;
	const char *why;
	bool is_counted;  /* it is a tool, whose time under qemu the user is to hear of */
	uint32_t traits;  /* the entry's, but while it is probed */
	const char *fact; /* likewise */
	const struct rule *rule;
	struct words words; /* read once, by the rule's syntax */

	/* What rules change. */
	struct list first, last; /* arguments before and after the caller's */
	bool is_edited;		 /* `words` now stands for the caller's arguments */
	bool has_fixed_pid;  /* getpid gives FIXED_PID, to this program and not to its children */
	const char *preload; /* a library of TOOLS_FOLDER, for the emulated program alone */
	bool lists_inputs;   /* for the report */
	struct shim_report *report; /* while the run is reviewed */
	struct step_log *log;	    /* while it is observed for the cache */
	struct shim_message shim;   /* the parts that only its rule knows */
	bool is_step;		    /* the server of --cache runs it */
	int keeper;		    /* that server's socket to the keeper */
	bool is_questioned;	    /* the pull asks it a question */
	bool is_probed;		    /* it ends with STATUS_PASSED_ON in place of starting qemu */
	struct list probe_variables;
	bool is_silent;	      /* job_run drops the program's messages */
	struct error failure; /* of the reviewer */
};

const char *how_name(enum how how);

/* Finds the box's table and the settings of this run. */
int job_open_box(struct job *job, const char *root, const char *run_folder, struct error *err);
/* Has the run say this when it ends, so that no program's own output changes. */
void job_leave_note(const struct job *job, enum run_note note);
/* NULL for none. */
const char *job_text(const struct job *job, table_text text);
const char *job_path(const struct job *job, table_text path);
/* The folder of wrappers/protocol/pairs.h. */
const char *job_pairs(const struct job *job);
/* The entry for exactly this file, or NULL. */
const struct entry *job_find_entry(const struct job *job, int fd, const struct program *program);
/* A name in the run folder for the file as it is now. */
const char *job_memo(const struct job *job, const struct stat *status);
/* Has the run count the time of this process, which is about to become qemu. */
void job_count_emulated(const struct job *job);

/* Becomes a native program. Returns only on failure. */
int job_execute(const struct job *job, const char *file, const struct list *command,
		struct error *err);
/* Forks. Returns 0 in the child, and its id in the parent once it has ended; the parent
 * passes signals on meanwhile, and keeps the figures for --stats. */
pid_t job_watch(const struct job *job, int *wait_status, struct error *err);
/* Adds a line to the figures for --stats, if they are wanted. */
void job_record(const struct job *job, const char *how, const char *name, double wall,
		double processor);
/* Whether `wanted` is the name of the decided program, or of the link that led to it. */
bool job_is_named(const struct job *job, const char *wanted);
/* What the job's twin can load in place of this library, or NULL. */
const char *job_plugin_twin(const struct job *job, const char *path);
void job_drop_option(struct job *job, const char *option);
/* Adds the arguments after argv[0], as the rule has left them. */
void job_add_arguments(const struct job *job, struct list *command);
/* Where the program's own loader should be. */
const char *job_loader(const struct job *job);
const char *job_argv0(const struct job *job);
/* Whether the file is the box's, where that is not at our root. */
bool job_is_in_box(const struct job *job);
/* The command line of a program of the box, with the box's place before each path of ours. */
struct list job_box_command(const struct job *job, const struct list *arguments);
/* The folders of a runtime's libraries, with ':' between them. */
const char *job_libraries(const struct job *job, const struct table_runtime *runtime);
/* A loader looks a name without a slash up as a library, and takes a leading dash for an option. */
const char *loader_operand(const char *file);

/* A rule may give its program a TMPDIR of its own, whose name begins so. The next program gets
 * the caller's again, which OUTER_TMPDIR keeps as NAME=VALUE, or as "" if there was none. */
#define PRIVATE_TMPDIR "crossbox-tmp-"
#define OUTER_TMPDIR "CROSSBOX_OUTER_TMPDIR"
