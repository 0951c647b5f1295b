/* A folder of -I in which a step finds nothing need not be the same one next time, as when one file
 * is compiled for several Pythons. The key has a placeholder for each such folder, and so have the
 * questions about what it holds. */
#pragma once

#include "wrappers/cache/cacher/names.h"

/* The step's folders, each once, in the order of its arguments. */
struct list search_folders(const struct step_log *log);
/* The placeholder of the folder at `index`, followed by what comes after that folder in `path`.
 * NULL if the path is not that folder or below it. */
const char *search_hide(const struct list *folders, size_t index, const char *path);
const char *search_show(const struct list *folders, const char *path);
/* Whether the log has one look at the folder itself, and only failures below it. */
bool search_is_in_vain(const struct step_log *log, const char *folder);
