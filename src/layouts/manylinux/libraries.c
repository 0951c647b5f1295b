/* A new gcc's code calls functions that an old libstdc++ and libgcc_s lack. As in Red Hat's
 * toolsets, just those are linked statically. A whole static libstdc++ would give each module its
 * own locales, error categories and record of exceptions, which PyTorch's extensions, for one,
 * share with the libraries that they call.
 *
 * The linker gets copies of the two shared libraries that offer only the old symbols, and after
 * them the static ones. No program loads these copies. */
#include <jansson.h>

#include "base/elf_file.h"
#include "layouts/manylinux/manylinux.h"

#define NEWER_PART "libstdc++_nonshared.a"

enum { NOT_DEFAULT = 0x8000, MOST_VERSIONS = 256, MOST_BYTES = 1 << 28 };

struct library {
	struct elf_file_section symbols, names, versions, definitions;
	const char *version_names[MOST_VERSIONS];
};

static const char *name_at(const struct library *library, size_t offset)
{
	const char *names = library->names.data;

	return offset < library->names.size &&
			       memchr(names + offset, 0, library->names.size - offset)
		       ? names + offset
		       : "";
}

static void read_version_names(struct library *library)
{
	const char *data = library->definitions.data;
	size_t size = library->definitions.size;
	Elf64_Verdef version = {.vd_next = 1};
	Elf64_Verdaux name;

	for (size_t at = 0; version.vd_next && at + sizeof(version) <= size;
	     at += version.vd_next) {
		memcpy(&version, data + at, sizeof(version));
		if (at + version.vd_aux + sizeof(name) > size || version.vd_ndx >= MOST_VERSIONS)
			return;
		memcpy(&name, data + at + version.vd_aux, sizeof(name));
		library->version_names[version.vd_ndx] = name_at(library, name.vda_name);
	}
}

static bool library_read(struct library *library, const void *data, size_t size)
{
	struct elf_file file;

	if (!elf_file_over(&file, data, size))
		return false;
	library->symbols = elf_file_section_named(&file, ".dynsym");
	library->names = elf_file_section_named(&file, ".dynstr");
	library->versions = elf_file_section_named(&file, ".gnu.version");
	library->definitions = elf_file_section_named(&file, ".gnu.version_d");
	read_version_names(library);
	return library->definitions.size && library->symbols.size / sizeof(Elf64_Sym) ==
						    library->versions.size / sizeof(uint16_t);
}

static const char *version_of(const struct library *library, size_t index)
{
	const uint16_t *versions = library->versions.data;
	unsigned number = versions[index] & (NOT_DEFAULT - 1);

	return number < MOST_VERSIONS ? library->version_names[number] : NULL;
}

static bool is_allowed(const char *version)
{
	static const char *const newest[] = {"GLIBC_2.28", "GLIBCXX_3.4.24", "CXXABI_1.3.11",
					     "GCC_7.0.0"};
	size_t family = strcspn(version, "0123456789");

	TABLE_EACH (limit, newest)
		if (family == strcspn(*limit, "0123456789") &&
		    strncmp(version, *limit, family) == 0)
			return strverscmp(version, *limit) <= 0;
	return true;
}

/* The linker binds a name only to its default version. That becomes the newest that the policy
 * allows, or none. The others stay for shared libraries that ask for them by name. `offered` gets
 * the index of each name that still has one. */
static void offer_old_versions(struct library *library, json_t *offered)
{
	const Elf64_Sym *symbols = library->symbols.data;
	uint16_t *versions = (uint16_t *)library->versions.data;
	json_auto_t *is_public = json_object();
	json_auto_t *newest = json_object();
	const char *name;
	json_t *index;

	for (size_t i = 0; i < library->symbols.size / sizeof(*symbols); i++) {
		const char *version = version_of(library, i);

		if (!version || symbols[i].st_shndx == SHN_UNDEF || symbols[i].st_shndx == SHN_ABS)
			continue;
		name = name_at(library, symbols[i].st_name);
		index = json_object_get(newest, name);
		if (!(versions[i] & NOT_DEFAULT))
			json_object_set_new(is_public, name, json_true());
		versions[i] |= NOT_DEFAULT;
		if (is_allowed(version) &&
		    (!index || strverscmp(version, version_of(library, (size_t)json_integer_value(
									       index))) > 0))
			json_object_set_new(newest, name, json_integer((json_int_t)i));
	}
	json_object_foreach (newest, name, index) {
		if (json_object_get(is_public, name)) {
			versions[json_integer_value(index)] &= NOT_DEFAULT - 1;
			json_object_set(offered, name, index);
		}
	}
}

static int limit_library(const struct editor *tree, const char *name, json_t *offered,
			 struct error *err)
{
	AUTO_CLOSE int fd = inroot_open(tree->root, name, O_RDONLY);
	struct library *library = NEW(struct library);
	char path[PATH_MAX];
	size_t size;
	const char *data = fd < 0 ? NULL : fd_read(fd, MOST_BYTES, &size);

	if (!data || inroot_resolve(tree->root, name, path) < 0)
		return fail_errno(err, "cannot read %s", name);
	if (!library_read(library, data, size))
		return fail(err, "%s is no shared library with symbol versions", name);
	offer_old_versions(library, offered);
	return edit_data(tree, path, data, size, err);
}

static bool is_offered(const char *name, void *offered)
{
	return json_object_get(offered, name);
}

/* A member holds old and new functions together. What the shared library has must come from there,
 * and the rest must not be exported, or another module would bind to it. */
static bool keep_only_new(GElf_Sym *symbol, const char *name, void *offered)
{
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL || symbol->st_shndx == SHN_UNDEF)
		return false;
	if (!is_offered(name, offered)) {
		symbol->st_other = (unsigned char)((symbol->st_other & ~3U) | STV_HIDDEN);
		return true;
	}

	bool is_per_thread = GELF_ST_TYPE(symbol->st_info) == STT_TLS;

	*symbol = (GElf_Sym){
		.st_name = symbol->st_name,
		.st_info = GELF_ST_INFO(STB_GLOBAL, is_per_thread ? STT_TLS : STT_NOTYPE)};
	return true;
}

static int split_libstdcxx(const struct editor *tree, struct error *err)
{
	json_auto_t *offered = json_object();
	const struct symbol_editor editor = {keep_only_new, is_offered, offered,
					     .drops_debug_information = true};

	if (limit_library(tree, "libstdc++.so.6", offered, err) < 0 ||
	    archive_edit(tree, "libstdc++.a", NEWER_PART, &editor, err) < 0)
		return -1;
	return edit_text(tree, "libstdc++.so", "GROUP ( libstdc++.so.6 " NEWER_PART " )\n", err);
}

/* libgcc_s.so names libgcc.a already, whose symbols are hidden. Its debug information would bring
 * the paths of its own build into each module. */
static int split_libgcc(const struct editor *tree, struct error *err)
{
	json_auto_t *offered = json_object();

	if (limit_library(tree, "libgcc_s.so.1", offered, err) < 0)
		return -1;
	return archive_edit(tree, "libgcc.a", "libgcc.a",
			    &(struct symbol_editor){.drops_debug_information = true}, err);
}

int manylinux_libraries(const struct editor *tree, struct error *err)
{
	if (edit_exists(tree, "libgcc.a") && edit_exists(tree, "libgcc_s.so.1") &&
	    split_libgcc(tree, err) < 0)
		return -1;
	return edit_exists(tree, "libstdc++.a") ? split_libstdcxx(tree, err) : 0;
}
