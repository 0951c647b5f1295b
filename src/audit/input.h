/* Reading the files that audit is given. */
#pragma once

#include "audit/report.h"

/* Fills in the kind, the binaries and the GPU code of the file at report->path. It fails for
 * what is no built file at all; damage is a finding. */
int input_read(struct report *report, struct error *err);

/* Whether a file that begins so is an ELF file or an archive. */
bool input_is_built(const char *head, size_t size);
/* Adds such a file to the report. `member` is its path in a wheel, or NULL. */
void input_add(struct report *report, int fd, const char *member);
