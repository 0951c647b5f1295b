/* The CMake and Ninja that pip installs during a build have no twins until `--with twin:` names
 * their version. The run counts the time in them, and says so if it is long. */
#pragma once

#include "wrappers/job/job.h"

/* As in "cmake==4.1.0", if the job emulates such a tool; else NULL. */
const char *hint_wheel(const struct job *job);
void hint_count(const struct job *job, const char *wheel, double seconds);
/* When the run ends. */
void hints_print(const char *run_folder);
