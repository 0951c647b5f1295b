/* Who called `sandbox`. Its own environment says little of that: it is the command's. */
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>

#include "compat/compat.h"

enum { MOST_ENVIRONMENT = 1 << 24 };

static int read_id(const char *name, uint64_t *id, struct error *err)
{
	const char *value = getenv(name);

	if (!value || !*value || parse_number(value, UINT32_MAX - 1, id))
		return 0;
	return fail(err, "%s is '%s', which is not an id\nunset it", name, value);
}

int caller_drop_sudo(struct error *err)
{
	uint64_t uid = 0, gid = getegid();

	if (geteuid() != 0)
		return 0;
	if (read_id("SUDO_UID", &uid, err) < 0 || read_id("SUDO_GID", &gid, err) < 0)
		return -1;
	if (uid == 0)
		return 0;
	/* A change of user leaves /proc/self to root, and the id maps are written there. */
	if (setgroups(0, NULL) < 0 || setgid((gid_t)gid) < 0 || setuid((uid_t)uid) < 0 ||
	    prctl(PR_SET_DUMPABLE, 1) < 0)
		return fail_errno(err, "cannot become the user that SUDO_UID names\n"
				       "run `sandbox` without sudo; it needs none");
	return 0;
}

/* From the file alone: a static program has no name service. */
static void adopt_account_home(void)
{
	FILE *accounts = fopen("/etc/passwd", "re");

	if (!accounts)
		return;
	for (struct passwd *account; (account = fgetpwent(accounts));)
		if (account->pw_uid == geteuid())
			setenv("HOME", account->pw_dir, 0);
	fclose(accounts);
}

static void adopt_parent_variables(void)
{
	size_t size = 0;
	char *settings =
		file_read(AT_FDCWD, format("/proc/%d/environ", getppid()), MOST_ENVIRONMENT, &size);

	LIST_EACH (char, setting, text_split_block(settings, size))
		if (text_matches(setting, "CROSSBOX_STORE=*|XDG_CACHE_HOME=*|HOME=*"))
			putenv(setting);
}

void caller_adopt_store(void)
{
	const char *store = getenv("CROSSBOX_STORE");

	if (store && *store)
		return;
	unsetenv("XDG_CACHE_HOME");
	unsetenv("HOME");
	adopt_parent_variables();
	adopt_account_home();
}
