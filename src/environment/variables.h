/* Which of the caller's variables a command gets, and what is said about the others. */
#pragma once

#include "plan/request.h"

/* `box` is NULL in an exported image. */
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
