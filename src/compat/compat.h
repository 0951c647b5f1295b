/* `sandbox` and `overlay_probe`: the runner that Sandbox.jl and BinaryBuilderBase call. */
#pragma once

#include "base/options.h"
#include "sandbox/sandbox.h"

/* The command line (arguments.c). */
struct sandbox_arguments {
	const char *rootfs, *folder, *entrypoint, *persist, *hostname;
	struct list mounts, maps, workspaces; /* of struct mount, in the order given */
	struct list command;
	uint64_t uid, gid, tmpfs_size;
	bool verbose, userxattr, help;
};

extern const char arguments_help[];
/* `argv` begins after the program's name. Warns of each mount that it skips. */
int arguments_parse(char **argv, struct sandbox_arguments *arguments, struct error *err);

/* Reads HOST:INSIDE into the mount, and if `takes_type` an optional :TYPE. Returns
 * MOUNT_ARGUMENT_SKIPPED, with the reason in `err`, for what other runners only warn of. */
int mount_argument_parse(const char *text, bool takes_type, struct mount *mount, struct error *err);
enum { MOUNT_ARGUMENT_SKIPPED = 1 };

/* A plan with the habits of other runners, and no command yet (translate.c). */
int translate_root(const char *rootfs, struct plan *plan, struct error *err);
/* Fills all of the plan but its view and its upper folders. `env` is ours. */
int translate(const struct sandbox_arguments *arguments, char **env, struct plan *plan,
	      struct error *err);

/* The maps, with one overlay in place of the shards of each /opt/X. The first is the highest. */
struct list shards_merge(const struct list *maps);
/* The folder inside where one of the mounts holds a foreign target's C library, or NULL. */
const char *shards_sysroot(const struct list *mounts);

/* The name below --persist of an overlay at `guest`. */
const char *changes_name(const char *guest);
/* Holds the folder, and gives the root and each overlay among `mounts` its place there. */
int changes_keep(const char *folder, struct upper *root, const struct list *mounts,
		 struct error *err);

/* Under sudo, changes to the user that SUDO_UID and SUDO_GID name, so that files are theirs. */
int caller_drop_sudo(struct error *err);
/* Sets our own variables so that store_folder() is the caller's store. */
void caller_adopt_store(void);
