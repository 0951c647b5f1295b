/* pip: this machine's, or else that of a shipped box. Either runs on the host, and so reads the
 * user's pip.conf and PIP_ variables. */
#pragma once

#include "sources/source.h"

/* See struct source. */
const char *pip_client_box(const struct task *task);
/* Gives a download the password, proxy and certificates that pip would use. */
void pip_prepare_transfer(struct task *task, struct transfer *transfer);

/* `pip install --dry-run` for the task's layer. Sets *report to pip's report, in JSON. */
int pip_resolve(struct task *task, const struct list *requirements, char **report,
		struct error *err);
