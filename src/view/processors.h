/* The lists of processors and memory nodes that a box finds in /sys. They are made up: one socket
 * and one node, with a core of the emulated model for each processor of this machine. */
#pragma once

#define PROCESSORS_PLACE "/sys/devices/system"

struct processors;

/* `cpu` is the value of --cpu, or "". */
const struct processors *processors_find(const char *arch, const char *cpu);
/* Into an empty folder. Fails like a system call. */
int processors_write(const char *folder, const struct processors *processors);
/* Their folder beside the view's root, written if need be. NULL if it cannot be. */
const char *processors_keep(const char *view, const struct processors *processors);
