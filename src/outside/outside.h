/* A folder of plain commands and toolchain files, for builds that run outside any box.
 *
 * A view lasts only until the box or crossbox changes, so nothing in the folder names one but
 * the link OUTSIDE_ROOT. Each command calls the runner, which renews that link. */
#pragma once

#include "run/launch.h"

#define OUTSIDE_ROOT "root"
#define OUTSIDE_RUNNER "crossbox-run"
/* `crossbox wrap OUTSIDE_CALL DIR [OPTION...] -- COMMAND...` is what the commands run. Folders
 * outlive releases, so this form stays. */
#define OUTSIDE_CALL "--call"

/* `folder` is absolute. Nothing is written if a file that is not ours is in the way. */
int outside_write(const struct launch *launch, const char *folder, struct error *err);
/* Runs the plan's command for the folder. Returns its exit status, or -1. */
int outside_call(struct launch *launch, const char *folder, struct error *err);

/* A folder that is being put together. */
struct outside_tools {
	const struct request *request;
	const struct box *box;
	const char *folder;
	int root;	   /* the box's, open */
	struct list path;  /* the folders of the box's PATH */
	struct list files; /* of struct outside_file */
	struct list tools; /* the names of those that the box has */
};

/* The script that runs `tool`, or with NULL the one that runs its first argument. */
const char *outside_script(const struct outside_tools *contents, const char *tool);
const char *outside_cmake_file(const struct outside_tools *contents);
const char *outside_meson_file(const struct outside_tools *contents);

/* Near the top of each file that we write. */
#define OUTSIDE_MARK "# Written by `crossbox wrap`, which overwrites it.\n"

/* A file with `text`, or else a link to `target`. */
struct outside_file {
	const char *path, *text, *target;
};

/* Writes `files`, and removes those of an earlier box. */
int outside_fill(const char *folder, const struct list *files, struct error *err);
/* Points OUTSIDE_ROOT at `root`, unless it leads there already. */
int outside_renew_root(const char *folder, const char *root, struct error *err);
