/* pip's cache for one run with --cache. Its downloads are kept. The wheels that it builds are not:
 * it knows those by their source's address alone, whatever box and flags made them. */
#include "environment/environment.h"

int pip_provide(struct environment *given, struct error *err)
{
	static const char *const downloads[] = {PIP_CACHE_FOLDERS};
	const struct plan *plan = given->plan;
	const char *folder = path_join(given->folder, "pip");

	if (!plan->pip_cache || env_get(&plan->env, "PIP_CACHE_DIR") ||
	    env_get(&plan->box_env, "PIP_CACHE_DIR"))
		return 0;
	if (mkdir(folder, 0755) < 0)
		return fail_errno(err, "cannot make %s", folder);
	TABLE_EACH (name, downloads)
		if (symlink(path_join(plan->pip_cache, *name), path_join(folder, *name)) < 0)
			return fail_errno(err, "cannot write in %s", folder);
	list_add(&given->variables,
		 format("PIP_CACHE_DIR=%s", path_join(given->folder_in_box, "pip")));
	return 0;
}
