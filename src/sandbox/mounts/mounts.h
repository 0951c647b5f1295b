/* What the command sees: mounts, or without namespaces a map of paths. */
#pragma once

#include "sandbox/state/state.h"

/* These fail like system calls. Each makes `guest` if it is missing. */
int mount_new(int root, const char *guest, const char *type, unsigned long flags,
	      const char *options);
int mount_bind(int root, const char *guest, const char *host, bool read_only);
/* That mount alone, and none below it. */
int mount_seal(int root, const char *guest);
/* Quicker than mount_bind, for a new tmpfs of our own, where no link can lie. */
int mount_device(int folder, const char *host, bool read_only);
/* `scratch` is a folder of ours on a tmpfs, for changes that are thrown away. */
int mount_overlay(int root, const struct mount *overlay, int scratch);
/* Shows `host` in `root` read-only, without an overlay. Folders on the way to one of `places`
 * are made anew and only their entries bound, so that the places can be made in them. */
int mount_piecewise(int root, const char *host, const struct list *places, struct error *err);

/* The box's merged layers, as the host sees them. */
const char *root_source(const struct sandbox *sandbox);
/* Builds the root, and moves into it. */
int root_enter(struct sandbox *sandbox, struct error *err);
/* Of struct mount: the host's GPUs and its driver. */
struct list gpu_mounts(const struct plan *plan);
/* In their place, for a run that has no mounts. */
int gpu_provide(struct sandbox *sandbox, struct error *err);
/* Does nothing unless programs link the driver's file of that name. */
int gpu_write_stand_in(const char *run_folder, const char *name, const char *file,
		       struct error *err);
/* The host's folder for the box's /sys, which is made in `spare` if the view has none. */
const char *processors_folder(const struct plan *plan, const char *spare, struct error *err);
/* Fails for a bind that would leave the box without its own system. */
int mount_check(const struct plan *plan, const struct mount *mount, struct error *err);

/* In place of root_enter, without namespaces. */
int map_make(struct sandbox *sandbox, struct error *err);
/* Leaves the map for the interposer, or one that changes no path. */
int map_write(struct sandbox *sandbox, struct error *err);
/* A path of the box as init reaches it, or NULL if a folder on its way is missing. */
const char *map_reach(const struct sandbox *sandbox, const char *guest);

/* Like path_search, among the box's files. */
const char *map_search(const struct sandbox *sandbox, const char *name, const char *path);

/* Mounts an instance of binfmt_misc that belongs to our user namespace. */
int binfmt_mount(struct sandbox *sandbox, int root, const char *folder, struct error *err);

/* In the runner, before each try. It may give up the overlay for a copy. */
int disk_prepare(struct sandbox *sandbox, struct error *err);
void disk_release(struct disk *disk);

/* In init: before it leaves the host's files, and once the box is ready. */
void boundary_find(struct sandbox *sandbox);
int boundary_check_start(struct sandbox *sandbox, struct error *err);
/* After the command. Says what it has missed or has written in vain, and returns whether it has. */
bool boundary_report(const struct sandbox *sandbox, bool has_failed);
#define RUN_MISSES "misses"

/* Makes the folder of --persist if need be, and holds it for this process alone. */
int persist_open(const char *folder, struct upper *upper, struct error *err);
/* Its two steps, for a folder with another runner's layout. Paths have their links resolved. */
int persist_hold(const char *folder, struct error *err);
int persist_make(const char *folder, const struct upper *upper, struct error *err);
