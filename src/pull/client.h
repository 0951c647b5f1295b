/* Bringing a source's client, such as pip, to a machine that lacks it. */
#pragma once

#include "sources/source.h"

/* Comes before the source resolves the task. Pulls the shipped box that the source asks for, if it
 * asks for one, and sets the task's client_root. */
int client_bring(struct task *task, struct error *err);
