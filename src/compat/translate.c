#include "compat/compat.h"

#define MODE_VARIABLE "FORCE_SANDBOX_MODE"

static int translate_environment(char **env, struct plan *plan, struct error *err)
{
	/* The ids of the outside mean nothing to a nested sandbox. */
	for (; *env; env++)
		if (!text_matches(*env, "SUDO_UID=*|SUDO_GID=*"))
			list_add(&plan->env, format("%s", *env));

	const char *mode = env_get(&plan->env, MODE_VARIABLE);

	/* A nested Sandbox.jl then neither probes nor asks for sudo. */
	if (!mode)
		list_add(&plan->env, MODE_VARIABLE "=unprivileged");
	else if (!text_matches(mode, "privileged|unprivileged"))
		return fail(err, MODE_VARIABLE " is '%s'\nset it to privileged or unprivileged",
			    mode);
	return 0;
}

static int add_in_reverse(const struct list *mounts, struct plan *plan, struct error *err)
{
	for (size_t i = mounts->count; i--;) {
		const struct mount *mount = mounts->items[i];

		if (!path_exists(mount->host))
			return fail_errno(err,
					  "cannot mount %s at %s\n"
					  "the first path is the host's, and has to exist",
					  mount->host, mount->guest);
		list_add(&plan->mounts, mount);
	}
	return 0;
}

static int translate_mounts(const struct sandbox_arguments *arguments, struct plan *plan,
			    struct error *err)
{
	struct list maps = shards_merge(&arguments->maps);

	if (add_in_reverse(&maps, plan, err) < 0 ||
	    add_in_reverse(&arguments->workspaces, plan, err) < 0 ||
	    add_in_reverse(&arguments->mounts, plan, err) < 0)
		return -1;

	const char *sysroot = shards_sysroot(&plan->mounts);

	if (sysroot)
		snprintf(plan->settings.sysroot, sizeof(plan->settings.sysroot), "%s", sysroot);
	return 0;
}

int translate_root(const char *rootfs, struct plan *plan, struct error *err)
{
	plan_init(plan);
	if (!*rootfs || !path_exists(format("%s/", rootfs))) {
		error_set(err, *rootfs ? errno : ENOENT, "cannot open the root '%s'", rootfs);
		return advise(err, "give a folder that holds an unpacked system");
	}
	plan->root = path_absolute(rootfs);
	plan->folder = "/";
	plan->isolation = ISOLATION_NAMESPACE;
	plan->keeps_tmp = plan->keeps_etc = plan->shows_sys = true;
	plan->makes_folder = plan->has_exact_env = plan->skips_path_search = true;
	plan->shares_network = plan->shares_ipc = plan->shares_session = true;
	plan->root_keeps_capabilities = plan->allows_setuid_files = plan->allows_32_bit_calls =
		true;
	plan->skips_landlock = plan->allows_proc_writes = plan->allows_system_binds = true;
	plan->maps_one_id = true;
	plan->cannot_run_status = 1;
	plan->is_quiet = true;
	return 0;
}

int translate(const struct sandbox_arguments *arguments, char **env, struct plan *plan,
	      struct error *err)
{
	if (translate_root(arguments->rootfs, plan, err) < 0)
		return -1;
	plan->argv = arguments->command;
	plan->folder = path_join("/", arguments->folder);
	plan->hostname = arguments->hostname;
	plan->uid = (uid_t)arguments->uid;
	plan->gid = (gid_t)arguments->gid;
	plan->acts_as_root = plan->uid == 0;
	plan->limits.tmpfs = arguments->tmpfs_size;
	if (translate_environment(env, plan, err) < 0)
		return -1;
	return translate_mounts(arguments, plan, err);
}
