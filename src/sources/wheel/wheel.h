/* What the files of the wheel source share. */
#pragma once

#include "base/json.h"
#include "sources/source.h"

/* pip: this machine's, or else that of a shipped box. Either runs on the host, and so reads the
 * user's pip.conf and PIP_ variables. */

/* See struct source. */
const char *pip_client_box(const struct task *task);
/* Gives a download the password, proxy and certificates that pip would use. */
void pip_prepare_transfer(struct task *task, struct transfer *transfer);
/* `pip install --dry-run` for the task's layer. Sets *report to pip's report, in JSON. */
int pip_resolve(struct task *task, const struct list *requirements, char **report,
		struct error *err);

/* Extras, as in cuda-toolkit[nvcc]. `item` is one wheel of pip's report. */

/* It holds no files: its extras name the parts of each release. */
#define TOOLKIT_PACKAGE "cuda-toolkit"

/* pip's report loses the extras of a package that is named twice. This puts them back. */
void extras_note_requested(json_t *item, const struct list *requirements);
/* Fails for an extra that the wheel does not have, which pip passes over. */
int extras_check(const struct task *task, const json_t *item, struct error *err);
/* Adds what the wheel's requested extras name, less the packages in `named`. */
void extras_add_requirements(const json_t *item, const struct list *named,
			     struct list *requirements);
const char *requirement_name(const char *requirement);
