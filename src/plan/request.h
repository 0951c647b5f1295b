/* The options of a run. */
#pragma once

#include "box/box.h"
#include "plan/plan.h"

struct project {
	const char *top;
	const char *git_folder; /* of a linked work tree or a submodule, outside `top`; or NULL */
	const char *remark;	/* why such a folder is not to be bound; or NULL */
};

struct request {
	struct box_choice choice;
	struct list binds, read_only_binds; /* host, guest, host, ... */
	struct list env;		    /* PATTERN or NAME=VALUE */
	struct list scratch;		    /* PATH */
	struct list ignored_env;	    /* PATTERN */
	const char *folder, *hostname, *persist, *cpu, *debug, *strace;
	int64_t uid, gid, status_fd; /* -1 if not given */
	enum exec_mode exec_mode;
	enum isolation isolation;
	struct limits limits;
	const char *cache;
	uint64_t cache_size; /* 0 if not given */
	bool bypasses_cache;
	bool has_gpu, shares_network, emulate, stats, binds_project, needs_writable_root;
	bool shares_ipc, opens_shell; /* the second is --shell-on-failure */
	struct project project;	      /* its top is NULL if there is none */
	const char *
		host_volume; /* where a container has the project among the host's paths; or NULL */
	struct list router;  /* as in struct plan */
	bool is_container;   /* of an engine: it sees no working folder, and may write much */
	bool only_asks; /* the command is crossbox's own, so twins may be fetched with no --net */
	bool renews_twins, builds_twins; /* for `pull` */
	bool outside; /* the command is one step of a build that runs outside any box */
};

#define REQUEST_DEFAULTS ((struct request){.uid = -1, .gid = -1, .status_fd = -1})
