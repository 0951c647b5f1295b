/* The interposer does inside each program what the kernel would not do for the run: it hands every
 * exec to the dispatcher, and without namespaces it shows the box at the root.
 *
 * A seccomp filter turns those system calls into a signal, whose handler makes the call that was
 * meant. An exec would end the handler. So every exec starts the dispatcher, which loads the
 * program into its own process. This gives a program its view, and confines nothing: that is for
 * Landlock, the run's own filter and broker.h. */
#pragma once

#include "base/base.h"

/* `dispatch OPTION MAP PATH ARGV...`; the first installs the filter too. */
#define INTERPOSE_OPTION "--interpose"
#define INTERPOSED_OPTION "--interposed"

/* Has to come before any call that takes a path. */
int interpose_begin(const char *map_file, bool installs_filter, struct error *err);
bool interpose_is_active(void);
/* What /proc/self/exe is to lead to. */
void interpose_name_program(const char *path);
/* For a process that the build may not steer: it keeps a copy of the map. */
void interpose_keep_map(void);
