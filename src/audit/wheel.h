/* Python wheels: their built members, and their platform tags. */
#pragma once

#include "audit/target.h"

/* Adds each ELF file and archive in the zip file `fd` to the report. */
int wheel_read(struct report *report, int fd, struct error *err);

/* Holds the tags in the wheel's name against the target, and against what the report says of
 * the wheel's content. */
void wheel_check_tags(struct report *report, const struct target *target);
