/* Where things are: crossbox's own files, and the store. */
#pragma once

#include "box/box.h"

/* Found from the running program, so an installation can be moved, and a build tree works. */
const char *installed_program(const char *name);
const char *installed_data(const char *name);
/* The runner, whichever of crossbox's programs asks. */
const char *installed_runner(void);

/* The command for a program in /usr/bin of a box for x86_64. It runs on the host, unconfined, with
 * the box's own loader and libraries. */
struct list host_box_command(const char *root, const char *program);

/* What names this build. scripts/build-id writes these, apart from the code that they name. */
extern const char build_version[];
/* A hash of the programs that are copied into boxes. */
extern const char build_tools_id[];
/* A hash of those, and of the machine code that assembles a view. */
extern const char build_assembly_id[];

#define HELPER_PROGRAM "crossbox-fetch"
#define DISPATCHER_PROGRAM "crossbox-dispatch"

/* The store's format is the name of its top folder. */
#define STORE_FORMAT "v1"
#define STORE_IMAGES "images" /* a box file for each image that an engine has pulled */
#define STORE_LOCKS "locks"   /* NAME.lock for each shipped box that has been resolved */
#define STORE_VIEWS "views"   /* a folder for each view_name_of; it appears whole, by rename */

#define LAYER_TREE "tree" /* in a layer's folder: its files */

/* The time of a file that no archive dates: 2000-01-01. */
enum { STORE_EPOCH = 946684800 };

/* A view is a box's layers merged into one tree, by hard links. A run holds it with view_hold. */
#define VIEW_ROOT "root"
#define VIEW_WRAPPED "wrap" /* the same tree, with the dispatcher in place of each program */
#define VIEW_HAS_STRANGERS "has-strangers" /* an empty file, if a tool has no known package */

/* The folder that CROSSBOX_STORE names, or its default; absolute. */
const char *store_folder(void);
const char *store_path(const char *below);
/* Among the user's own data, which is no cache; NULL for a user without a home. */
const char *data_path(const char *below);
