/* Whether built files will load on a box's target. Files are only read, never run. */
#pragma once

#include "audit/target.h"

/* Reads each of `paths`, and adds a struct report for it to `reports`. */
int audit_read(const struct list *paths, struct list *reports, struct error *err);
/* Completes the reports. The files are judged as a set that is installed together. */
void audit_judge(const struct list *reports, struct target *target);

/* On standard output. */
void audit_print(const struct report *report);
void audit_print_json(const struct list *reports, const char *box, const struct target *target);
