/* git's settings for one run. git refuses another user's repository unless safe.directory names
 * it, and the caller's settings, which say so outside, are not in the box. They go into a system
 * file, so that every other source of settings outranks them. */
#include "environment/environment.h"

static const char *quoted(const char *text)
{
	text = text_replace(text_replace(text, "\\", "\\\\"), "\"", "\\\"");
	return format("\"%s\"", text_replace(text, "\n", "\\n"));
}

static bool meets_other_owners(const struct environment *given)
{
	struct stat status;

	LIST_EACH (const struct mount, mount, given->plan->mounts)
		if (stat(given->sees_host ? mount->host : mount->guest, &status) == 0 &&
		    status.st_uid != geteuid())
			return true;
	return given->caller_is_root;
}

int git_provide(struct environment *given, struct error *err)
{
	const struct plan *plan = given->plan;
	struct list lines = {0};

	if (plan->keeps_etc || plan->is_unconfined)
		return 0;
	if (given->bundle)
		LIST_ADD(&lines, "[http]", format("sslCAInfo = %s", quoted(given->bundle)));
	if (meets_other_owners(given))
		LIST_ADD(&lines, "[safe]",
			 "directory = *"); /* it sees only what the caller named */
	if (!lines.count)
		return 0;

	struct list env = plan_environment(plan, "");
	const char *path = path_join(given->folder, "gitconfig");
	const char *own = env_get(&env, "GIT_CONFIG_SYSTEM");

	if (!own)
		own = "/etc/gitconfig";
	LIST_ADD(&lines, "[include]",
		 format("path = %s\n", quoted(*own == '/' ? own : path_join(plan->folder, own))));
	if (file_write(AT_FDCWD, path, text_join(&lines, "\n"), 0644) < 0)
		return fail_errno(err, "cannot write git's settings in the box");
	list_add(&given->variables,
		 format("GIT_CONFIG_SYSTEM=%s", path_join(given->folder_in_box, "gitconfig")));
	return 0;
}
