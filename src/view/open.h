/* Naming and opening a box's view. This is on the path of every run, so it uses no code of the
 * store. */
#pragma once

#include "box/box.h"

/* `crossbox pull PULL_FOR_OPTION run ...` pulls the box, and leaves the rest to that run. */
#define PULL_FOR_OPTION "--for"
/* `crossbox which SURVEY_FORM HOW ...` is for view_survey. */
#define SURVEY_FORM "--survey"

/* The name of the box's view: a hash of its layers' settings, its lock, the state of its local
 * files and the code that assembles it. *name is NULL if there is no lock yet. */
int view_name_of(const struct box *box, const char **name, struct error *err);
/* A hash of names, sizes and times at or below the layer's `path`: it changes when they do. */
int layer_fingerprint(const struct layer *layer, const char **fingerprint, struct error *err);

/* Sets *view to the view's folder, which is safe from `gc` from then on. It has the helper pull the
 * box first if need be. `box` was loaded by `choice`. */
int view_need(const struct box_choice *choice, const struct box *box, const char **view,
	      struct error *err);
/* A view for a root that is not in the store: that of the emulators. Unless `may_pull`, *view may
 * be NULL. */
int view_for_root(bool may_pull, bool offline, const char **view, struct error *err);
/* Has the runner pair the tools of the box and of the project that no layer of packages brought. */
int view_survey(const struct box_choice *choice, bool builds, struct error *err);
/* The same for a run, which may pull; with the bridge of --gpu if that is wanted. */
int view_of_emulator(bool has_gpu, bool offline, const char **view, struct error *err);
