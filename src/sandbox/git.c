/* git's settings for one run. git refuses another user's repository unless safe.directory names
 * it, and the caller's settings, which say so outside, are not in the box. They go into a system
 * file, so that every other source of settings outranks them. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/internal.h"

static const char *quoted(const char *text)
{
	text = text_replace(text_replace(text, "\\", "\\\\"), "\"", "\\\"");
	return format("\"%s\"", text_replace(text, "\n", "\\n"));
}

static bool meets_other_owners(const struct sandbox *sandbox)
{
	struct stat status;

	LIST_EACH (const struct mount, mount, &sandbox->plan->mounts)
		if (stat(mount->guest, &status) == 0 && status.st_uid != geteuid())
			return true;
	return sandbox->superuser.is_caller;
}

static void trust(struct list *lines, const char *folder)
{
	list_add(lines, format("directory = %s", quoted(folder)));
}

/* Only the entries of [safe]: the rest may hold passwords, or name the host's programs. */
static void copy_trusted(struct list *lines, const char *folder, const char *name)
{
	const char *text =
		folder ? file_read(AT_FDCWD, format("%s%s", folder, name), 1 << 20, NULL) : NULL;
	struct list all = text_split(text ? text : "", "\n");
	bool is_in_section = false;

	LIST_EACH (const char, line, &all) {
		const char *start = line + strspn(line, " \t");

		if (*start == '[')
			is_in_section = strncasecmp(start, "[safe]", strlen("[safe]")) == 0;
		else if (is_in_section &&
			 strncasecmp(start, "directory", strlen("directory")) == 0 &&
			 !has_suffix(start, "\\"))
			list_add(lines, start);
	}
}

static void trust_as_the_caller_does(struct sandbox *sandbox, struct list *lines)
{
	const char *home = getenv("HOME"), *sudo = getenv("SUDO_UID");

	copy_trusted(lines,
		     getenv("GIT_CONFIG_SYSTEM") ? getenv("GIT_CONFIG_SYSTEM") : "/etc/gitconfig",
		     "");
	copy_trusted(lines, getenv("XDG_CONFIG_HOME"), "/git/config");
	copy_trusted(lines, home, "/.config/git/config");
	copy_trusted(lines, home, "/.gitconfig");
	copy_trusted(lines, getenv("GIT_CONFIG_GLOBAL"), "");
	for (int i = 0; getenv(format("GIT_CONFIG_VALUE_%d", i)); i++)
		if (equal(getenv(format("GIT_CONFIG_KEY_%d", i)), "safe.directory"))
			trust(lines, getenv(format("GIT_CONFIG_VALUE_%d", i)));
	/* Root's git trusts the user who called sudo. */
	if (sudo && sandbox->superuser.is_caller && !env_get(&sandbox->plan->env, "SUDO_UID"))
		list_add(&sandbox->env, format("SUDO_UID=%s", sudo));
}

static void add_trusted(struct sandbox *sandbox, struct list *lines)
{
	list_add(lines, "[safe]");
	/* With namespaces git sees only what the caller named. Without, its search for a repository
	 * may reach one that a stranger has left in /tmp. */
	if (sandbox->modes.namespaces) {
		trust(lines, "*");
		return;
	}
	trust_as_the_caller_does(sandbox, lines);
	LIST_EACH (const struct mount, mount, &sandbox->plan->mounts) {
		trust(lines, mount->guest);
		trust(lines, path_join(mount->guest, ".git"));
		trust(lines, path_join(mount->guest, "*"));
	}
}

int git_provide(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	struct list lines = {0};

	if (plan->keeps_etc || plan->is_unconfined)
		return 0;
	if (sandbox->bundle)
		LIST_ADD(&lines, "[http]", format("sslCAInfo = %s", quoted(sandbox->bundle)));
	if (meets_other_owners(sandbox))
		add_trusted(sandbox, &lines);
	if (!lines.count)
		return 0;

	struct list env = plan_environment(plan, sandbox->root);
	const char *path = path_join(sandbox->run_folder, "gitconfig");
	const char *own = env_get(&env, "GIT_CONFIG_SYSTEM");

	if (!own)
		own = format("%s/etc/gitconfig", sandbox->root);
	LIST_ADD(&lines, "[include]", format("path = %s\n", quoted(path_absolute(own))));
	if (file_write(AT_FDCWD, path, text_join(&lines, "\n"), 0644) < 0)
		return fail_errno(err, "cannot write git's settings in the box");
	list_add(&sandbox->env, format("GIT_CONFIG_SYSTEM=%s", path));
	return 0;
}
