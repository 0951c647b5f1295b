/* What a command is given beyond its plan: files of /etc and of the run folder, and the variables
 * that name them. */
#pragma once

#include "plan/plan.h"

#define CERTIFICATES_PLACE "/etc/ssl/certs/ca-certificates.crt"
#define ROUTER_RESOLVER "10.0.2.3"

struct environment {
	const struct plan *plan;
	bool caller_is_root;
	struct list certificates; /* each in PEM form */

	/* Known to init. */
	const char *folder, *folder_in_box; /* the run folder: for init, and for the command */
	bool sees_host;			    /* init finds a mount at its path on the host */
	const char *bundle;    /* the file of certificates, as the command finds it; or NULL */
	struct list variables; /* on top of the plan's */
};

/* In the runner. None without --net. */
struct list certificates_gather(const struct plan *plan);
/* These two write into `changes`: the root, or a tree for them. */
int etc_write(const struct environment *given, bool has_one_id, int root, int changes,
	      struct error *err);
int certificates_place(struct environment *given, int root, int changes, struct error *err);
/* In init, in this order: each writes to the run folder, and adds to the variables. */
int certificates_provide(struct environment *given, struct error *err);
int git_provide(struct environment *given, struct error *err);
int pip_provide(struct environment *given, struct error *err);
