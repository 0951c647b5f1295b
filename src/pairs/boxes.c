#include "pairs/boxes.h"

#include "wrappers/rules/family.h"

#define NO_DOCUMENTS "exclude = usr/share/man usr/share/info usr/share/locale usr/share/doc\n"

/* Debian's rules make a cross compiler of the same source, patches and options. Only its programs
 * are built: the target's libraries are the root's own. */
#define BUILD_COMMANDS                                                                             \
	"set -e && dpkg-source --no-check -x *.dsc gcc && cd gcc && debian/rules control && "      \
	"debian/rules configure && "                                                               \
	"make -C build -j$(nproc) CFLAGS=-O2 CXXFLAGS=-O2 all-gcc all-lto-plugin && "              \
	"make -C build DESTDIR=\"$DESTDIR\" install-strip-gcc install-strip-lto-plugin"
#define BUILD_VARIABLES                                                                            \
	"PATH = /usr/bin:/bin\nGCC_TARGET = arm64\nWITH_SYSROOT = /\nDEB_BUILD_OPTIONS = nocheck " \
	"nolang=ada,go,d,m2,objc,obj-c++,jit,rust,cobol,algol68,nvptx,gcn,hppa64,brig\n"
#define BUILD_PACKAGES                                                                              \
	"base-files base-passwd bash dash coreutils debianutils diffutils findutils grep sed gawk " \
	"tar gzip xz-utils patch patchutils quilt hostname util-linux libc-bin dpkg-dev debhelper " \
	"lsb-release m4 time make g++ bison flex autoconf2.69 gettext file libgmp-dev libmpfr-dev " \
	"libmpc-dev libisl-dev zlib1g-dev libzstd-dev binutils-aarch64-linux-gnu "                  \
	"libc6-dev-arm64-cross"

int pair_box_keep(const char *text, const char **file, struct error *err)
{
	struct list facts = LIST_OF(text);

	*file = store_path(format(STORE_PAIRS "/" PAIRS_BOXES "/%s.ini", store_name_for(&facts)));
	if (path_exists(*file))
		return 0;
	/* A mirror's address may hold a password. */
	if (folder_make(path_folder(*file)) < 0 ||
	    file_replace(*file, text, strlen(text), text_matches(text, "*://*:*@*") ? 0600 : 0644) <
		    0)
		return fail_errno(err, "cannot write %s", *file);
	return 0;
}

/* What brings no C library is probed on Debian 12. */
static const char *system_below(const struct list *needs)
{
	return format("[layer system]\nsource = apt\nsuite = bookworm\n"
		      "packages = libc6 libstdc++6 zlib1g libzstd1 coreutils %s\n" NO_DOCUMENTS,
		      text_join(needs, " "));
}

int pair_box_write(struct store *store, const struct list *group, size_t attempt, const char **file,
		   struct error *err)
{
	const struct wanted *first = group->items[0];
	const struct repository *repository = first->repository;
	const char *settings = repository_settings(repository, &first->claim, attempt);
	bool is_system = !strstr(settings, "depends = no") && !equal(repository->source, "conda");
	struct list words = {0}, needs = {0};
	const char *foreign, *native;

	LIST_EACH (const struct wanted, wanted, *group) {
		text_add_once(&words, repository_word(repository, &wanted->claim));
		LIST_EACH (const char, need, catalogue_words(wanted->row, "needs"))
			text_add_once(&needs, need);
	}
	text_sort(&words);
	text_sort(&needs);
	if (repository_access(store, repository, &first->claim, false, &foreign, err) < 0 ||
	    repository_access(store, repository, &first->claim, true, &native, err) < 0)
		return -1;
	return pair_box_keep(
		format("[box]\nformat = 1\nfrom = emulator\n%s[layer " PACKAGES_LAYER
		       "]\n%s%spackages = %s %s\n" NO_DOCUMENTS
		       "[layer " PACKAGES_LAYER TWINS_ENDING "]\n%s",
		       is_system ? "" : system_below(&needs), settings, foreign,
		       text_join(&words, " "),
		       is_system && equal(repository->source, "apt") ? text_join(&needs, " ") : "",
		       native),
		file, err);
}

int pair_box_write_built(struct store *store, const struct wanted *compiler, size_t attempt,
			 const char **file, struct error *err)
{
	const struct claim *claim = &compiler->claim;
	const char *settings = repository_settings(compiler->repository, claim, attempt);
	const char *foreign, *native, *builder;
	const char *number = strchr(catalogue_counterpart(compiler->row, claim->package), '-') + 1;
	const char *exactly = format("%s=%s", text_before(number, "-"), claim->version);
	struct list twins = catalogue_words(compiler->row, "twins");

	if (repository_access(store, compiler->repository, claim, false, &foreign, err) < 0 ||
	    repository_access(store, compiler->repository, claim, true, &native, err) < 0 ||
	    pair_box_keep(format("[box]\nformat = 1\narch = x86_64\n[layer system]\n%s%s"
				 "packages = " BUILD_PACKAGES "\n" NO_DOCUMENTS
				 "[env]\n" BUILD_VARIABLES "DEB_VENDOR = %s\n",
				 settings, native, text_before(claim->origin, "/")),
			  &builder, err) < 0)
		return -1;
	return pair_box_keep(
		format("[box]\nformat = 1\nfrom = emulator\n"
		       "[layer " PACKAGES_LAYER
		       "]\n%s%spackages = %s libc6-dev coreutils\n" NO_DOCUMENTS
		       "[layer " PACKAGES_LAYER TWINS_ENDING "]\ntwins = none\n"
		       "[layer libraries]\n%s%sarch = x86_64\nrole = runtime\n"
		       "packages = libc6 libisl23 libmpc3 libzstd1 zlib1g\n"
		       "include = usr/lib/x86_64-linux-gnu\n"
		       "[layer gcc]\n%s%spackages = gcc-%s\nwhole = yes\nbuilder = %s\n"
		       "run = " BUILD_COMMANDS
		       "\nexclude = usr/share *-lto-dump-* usr/lib*/gcc-cross/*/plugin\n"
		       "runtime = libraries\ntwins = %s\n",
		       settings, foreign,
		       text_replace("cpp-@ gcc-@ g++-@ gfortran-@", "@", exactly), settings, native,
		       text_replace(settings, "source = apt", "source = build"), native, exactly,
		       path_base(builder), text_join(&twins, " ")),
		file, err);
}
