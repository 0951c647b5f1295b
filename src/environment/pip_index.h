/* With --net, pip and uv in the box use the caller's package index. */
#pragma once

#include "plan/request.h"

/* Gives the plan the caller's settings as variables, without their passwords, unless it has its
 * own. Adds a remark for each that is held back. */
void pip_index_plan(const struct request *request, struct plan *plan, struct list *remarks);
