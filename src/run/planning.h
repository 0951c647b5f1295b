/* The plan that a request and a box make together. */
#pragma once

#include "plan/request.h"

/* Fills all of the plan but its view, its upper folders and its command. `box` is NULL in an
 * exported image. */
int request_plan(const struct request *request, const struct box *box, struct plan *plan,
		 struct error *err);
/* The folder of the host that the command works in: the working folder, or the project's top. */
const char *request_workspace(const struct request *request);
/* Puts each folder before what is mounted inside it. */
void mounts_sort(struct plan *plan);
/* Whether a pull builds a layer in that folder, or in the working folder. */
bool path_is_staged(const char *path);
bool is_building_layer(void);
/* Fills the plan's `named_paths`, from its command and its variables. */
int named_paths_find(struct plan *plan, struct error *err);

/* Fails if the run asks to write in one of crossbox's folders. `allowances` is allow_folder(). */
int protect_check(const struct request *request, const struct plan *plan, const char *allowances,
		  struct error *err);
/* Keeps those read-only that lie inside what the run writes. */
void protect_own_folders(struct plan *plan, const char *allowances, const char *cache);

/* The project around the working folder, which a box can read, and with --top write. */
int project_find(struct project *project, struct error *err);

/* A plan's router, which is pulled if need be. */
int router_find(bool offline, struct list *command, struct error *err);

/* NVIDIA's driver on the host. It is found by its files, and nothing of it is loaded here. */
int gpu_find_driver(struct gpu_driver *driver, struct error *err);
/* `root` is an assembled box's, as the host sees it. */
int gpu_check_box(const struct gpu_driver *driver, const char *root, struct error *err);
