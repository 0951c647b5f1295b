#include "sandbox/sandbox.h"

#include "base/digest.h"
#include "box/places.h"

#define PROFILES_FOLDER "/etc/apparmor.d"

/* Other runners' command lines. crossbox-fetch leaves namespaces to the runner. */
static const char *const front_ends[] = {"sandbox", "overlay_probe"};

/* AppArmor goes by the real file, which may have been given another name than "crossbox". */
static const char *runner_path(void)
{
	const char *own = path_absolute("/proc/self/exe");

	TABLE_EACH (name, front_ends)
		if (equal(own, path_absolute(installed_program(*name))))
			return path_absolute(installed_runner());
	return path_exists(own) ? own : path_absolute(installed_runner());
}

/* Each copy has a name of its own, so that its profile replaces no other's, nor the package's. */
static const char *profile_name(void)
{
	const char *runner = runner_path();

	return format("crossbox-%.12s", digest_of(runner, strlen(runner)));
}

/* Both AppArmor and printf(1) read an octal escape as the plain byte, whatever it would mean. */
static const char *escaped(const char *path)
{
	struct list pieces = {0};

	for (const unsigned char *at = (const unsigned char *)path; *at; at++)
		list_add(&pieces,
			 format(isalnum(*at) || strchr("/._- ", *at) ? "%c" : "\\%03o", *at));
	return text_join(&pieces, "");
}

static const char *profile_of(const char *name, const char *program)
{
	return format("\nprofile %s \"%s\" flags=(unconfined) {\n  userns,\n}\n", name,
		      escaped(program));
}

const char *apparmor_profile(void)
{
	const char *name = profile_name();
	struct list parts = LIST_OF(
		"# Lets one copy of crossbox use user namespaces. Whoever can write to these\n"
		"# paths can give any program that right.\n"
		"abi <abi/4.0>,\n",
		profile_of(name, runner_path()));

	TABLE_EACH (front_end, front_ends)
		list_add(&parts, profile_of(format("%s-%s", name, *front_end),
					    path_absolute(installed_program(*front_end))));
	return text_join(&parts, "");
}

/* Messages replace what a terminal cannot show, so such a path is spelled in escapes. */
static const char *shell_word(const char *path)
{
	if (equal(path, utf8_sanitise(path, strlen(path), CHARS_CONTROL)) && !strpbrk(path, "\n\t"))
		return text_quote(path);
	return format("\"$(printf '%s')\"", escaped(path));
}

const char *apparmor_install_command(void)
{
	const char *file = format(PROFILES_FOLDER "/%s", profile_name());

	return format("%s doctor --apparmor-profile | sudo tee %s && sudo apparmor_parser -r %s",
		      shell_word(runner_path()), file, file);
}
