/* conda's Python has extensions built against its own prefix: with its headers and libraries, a
 * linker of its own, and a run path that leads there. */
#include "layouts/manylinux/manylinux.h"

#define MARK "# crossbox:"

/* Python code, since the file is: pprint wraps its strings anywhere. */
static const char without_prefix[] =
	"\n" MARK " extensions get the box's compiler as it is, and nothing of this prefix.\n"
	"def _plain(value, prefix=build_time_vars['prefix']):\n"
	"    if not isinstance(value, str) or ' ' not in value:\n"
	"        return value\n"
	"    words = []\n"
	"    for word in value.split():\n"
	"        if words and words[-1] in ('-B', '-isystem') and word.startswith(prefix):\n"
	"            words.pop()\n"
	"        elif not (word.startswith('-') and prefix in word\n"
	"                  or word.startswith(('-fdebug-prefix-map=', '-Wl,--sysroot=',\n"
	"                                      '-Wl,--allow-shlib-undefined'))):\n"
	"            words.append(word)\n"
	"    return ' '.join(words)\n"
	"for _name in ('CC', 'CXX', 'CFLAGS', 'CPPFLAGS', 'LDFLAGS', 'LDSHARED', 'LDCXXSHARED',\n"
	"              'BLDSHARED', 'LINKCC'):\n"
	"    if _name in build_time_vars:\n"
	"        build_time_vars[_name] = _plain(build_time_vars[_name])\n";

/* Installers take wheels up to the glibc that confstr names, and the box runs on a newer one. */
static const char old_glibc[] =
	"import os, sys, _frozen_importlib, _frozen_importlib_external\n"
	"def confstr(name, /, real=os.confstr):\n"
	"    return 'glibc 2.28' if name in ('CS_GNU_LIBC_VERSION', 2) else real(name)\n"
	"os.confstr = confstr\n"
	"hidden = _frozen_importlib_external.PathFinder.find_spec(\n"
	"    __name__, [folder for folder in sys.path if folder != os.path.dirname(__file__)])\n"
	"if hidden:\n"
	"    _frozen_importlib._load(hidden)\n";

/* Where PYTHONPATH has a sitecustomize of its own, pip still asks this module, by PEP 600. It would
 * not do alone: uv asks it about one version only, that of the running glibc. */
static const char newest_tag[] = "def manylinux_compatible(major, minor, architecture):\n"
				 "    return (major, minor) <= (2, 28)\n";

static int adapt_library(const struct editor *tree, const char *folder, struct error *err)
{
	LIST_EACH (const char, name, inroot_names(tree->root, folder)) {
		const char *path = path_join(folder, name);
		const char *text = text_matches(name, "_sysconfigdata_*_linux_*.py")
					   ? edit_read(tree, path)
					   : NULL;

		if (text && !strstr(text, MARK) &&
		    edit_text(tree, path, format("%s%s", text, without_prefix), err) < 0)
			return -1;
	}
	if (edit_text(tree, path_join(folder, "_manylinux.py"), newest_tag, err) < 0)
		return -1;
	return edit_text(tree, path_join(folder, "sitecustomize.py"), old_glibc, err);
}

int manylinux_python(const struct editor *tree, struct error *err)
{
	LIST_EACH (const char, name, inroot_names(tree->root, "lib")) {
		const char *folder = path_join("lib", name);

		if (after_prefix(name, "python3.") && edit_is_real_folder(tree, folder) &&
		    edit_exists(tree, path_join(folder, "os.py")) &&
		    adapt_library(tree, folder, err) < 0)
			return -1;
	}
	return 0;
}
