/* What a command is given beyond its plan: files of /etc and of the run folder, and the variables
 * that name them. */
#pragma once

#include "plan/request.h"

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

/* Which of the caller's variables a command gets, and what is said about the others. `box` is NULL
 * in an exported image. */
void variables_plan(const struct request *request, const struct box *box, struct plan *plan);
/* Whether --env passes the caller's variable of that name. */
bool variable_is_asked_for(const struct request *request, const char *name);
/* Whether the user wants to hear nothing about it. */
bool variable_is_ignored(const struct request *request, const char *name);
/* Adds a remark on those that steer builds and stay outside, and on each line of [env] that seems
 * to expect an expansion. */
void variables_remark(const struct request *request, const struct box *box, const struct plan *plan,
		      struct list *remarks);
/* For --net: gives the plan the caller's settings of pip and uv as variables, without their
 * passwords, unless it has its own. Adds a remark for each that is held back. */
void pip_index_plan(const struct request *request, struct plan *plan, struct list *remarks);
/* Fails if the command installs, and the place that the caller's variables name would not reach it.
 */
int variables_check_install(const struct request *request, const struct plan *plan,
			    struct error *err);
