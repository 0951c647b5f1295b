/* The tarball carries apt, Debian's keyring and the address of Debian's mirror, as scripts/package
 * found them. Other installations have none of these. */
#include "fetch/fetch.h"
#include "sources/apt/apt.h"

const char *bundled_file(const char *name)
{
	const char *path = installed_data(path_join("debian", name));

	return path_exists(path) ? path : NULL;
}

const char *bundled_mirror(void)
{
	const char *file = bundled_file("mirror");
	const char *text = file ? file_read_text(file, 1 << 12) : NULL;

	return text ? url_trim(text_before(text, "\n")) : NULL;
}

/* Not apt-get: on openSUSE that is a front end to zypper. */
static bool host_has_apt(void)
{
	const char *folders = getenv("PATH");

	return path_search("apt-config", folders ? folders : "/usr/bin:/bin") != NULL;
}

struct process apt_command(const char *program, const char *scratch)
{
	const char *folder = installed_program("apt"), *temporary = getenv("TMPDIR");
	const char *const places[][2] = {
		{"Dir::Bin::methods", installed_program("methods")},
		{"Dir::Bin::apt-key", path_join(folder, "apt-key")},
		{"APT::Key::GPGVCommand", path_join(folder, "gpgv")},
		{"Dir::dpkg::cputable", bundled_file("cputable")},
		{"Dir::dpkg::tupletable", bundled_file("tupletable")},
		{"Acquire::https::CaInfo", host_certificates()},
	};
	bool is_bundled = !host_has_apt() && path_exists(folder);
	struct process process = {
		.argv = LIST_OF(is_bundled ? path_join(folder, program) : program)};

	if (!is_bundled) {
		/* With a space in it, Debian's apt-key finds no key. */
		if (temporary && strchr(temporary, ' '))
			list_add(&process.env, "TMPDIR=/tmp");
		return process;
	}
	list_add(&process.env, format("TMPDIR=%s", scratch));
	TABLE_EACH (place, places)
		if ((*place)[1])
			LIST_ADD(&process.argv, "-o", format("%s=%s", (*place)[0], (*place)[1]));
	return process;
}
