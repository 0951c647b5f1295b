#include "layouts/cuda/layout.h"

#include <glob.h>

#define OVERRIDE "-allow-unsupported-compiler"

/* Releases are numbered as CUDA_VERSION has them. In each table the first row that fits counts. */
static const struct {
	unsigned last_release, newest_gcc;
} gcc_limits[] = {
	{11000, 9},  {11030, 10}, {11080, 11}, {12030, 12},
	{12060, 13}, {12090, 14}, {13030, 15}, {13040, 16},
};

static const struct {
	unsigned last_release, first_minor;
	const char *arch, *clash;
} glibc_limits[] = {
	{12040, 38, "aarch64", "bits/math-vector.h"},
	{12090, 41, "*", "declaration of sinpi"},
	{13010, 42, "*", "declaration of rsqrt"},
};

/* A version, and the file that told it. */
struct finding {
	unsigned number;
	const char *path;
};

/* The number that a header gives to a macro, or 0. */
static struct finding defined_number(int root, const char *header, const char *macro)
{
	const char *at = inroot_read(root, header);

	while (at && (at = strstr(at, "define"))) {
		at += strlen("define");

		const char *value = after_prefix(at + strspn(at, " \t"), macro);

		if (value && (*value == ' ' || *value == '\t'))
			return (struct finding){(unsigned)strtoul(value, NULL, 10), header};
	}
	return (struct finding){0};
}

static const char *variable(const struct box *box, const char *name)
{
	const struct setting *setting = setting_find(&box->env, name);

	return setting ? setting->value : "";
}

static struct finding cuda_release(const struct box *box, int root)
{
	const char *home = variable(box, "CUDA_HOME");

	if (!*home)
		home = path_join(box->sysroot, "/usr/local/cuda");
	return defined_number(root, path_join(home, "include/cuda.h"), "CUDA_VERSION");
}

/* Where the link is called gcc, Debian calls the program itself TRIPLET-gcc-12. */
static struct finding gcc_by_name(const struct box *box, int root)
{
	struct list folders = text_split(variable(box, "PATH"), ":");
	char resolved[PATH_MAX];

	list_add(&folders, path_join(box->sysroot, "/usr/bin"));
	LIST_EACH (const char, folder, folders) {
		const char *gcc = path_join(folder, "gcc");

		if (!inroot_exists(root, gcc) || inroot_resolve(root, gcc, resolved) < 0)
			continue;

		const char *suffix = strstr(path_base(resolved), "gcc-");

		return (struct finding){
			suffix ? (unsigned)strtoul(suffix + strlen("gcc-"), NULL, 10) : 0, gcc};
	}
	return (struct finding){0};
}

/* Elsewhere the version is a folder's name, and it is certain only if there is one. */
static struct finding gcc_by_folder(const struct box *box, int root)
{
	const char *pattern = format("%s%s/usr/lib/gcc/*/[0-9]*", fd_path(root), box->sysroot);
	struct finding gcc = {0};
	glob_t found = {0};

	if (glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1) {
		gcc.number = (unsigned)strtoul(path_base(found.gl_pathv[0]), NULL, 10);
		gcc.path = format("%s", found.gl_pathv[0] + strlen(fd_path(root)));
	}
	globfree(&found);
	return gcc;
}

static const char *release_name(unsigned release)
{
	return format("CUDA %u.%u", release / 1000, release % 1000 / 10);
}

struct check {
	const struct box *box;
	const struct box_files *files;
	struct finding toolkit;
};

/* The upper layer came to a box that worked. NULL if neither is known. */
static const struct layer *layer_at_fault(const struct check *check, const struct finding *other)
{
	const struct layer *one = check->files->layer_of(check->files, check->toolkit.path);
	const struct layer *two = check->files->layer_of(check->files, other->path), *upper = NULL;

	LIST_EACH (const struct layer, layer, check->box->layers)
		if (layer == one || layer == two)
			upper = layer;
	return upper;
}

static const char *culprit(const struct check *check, const struct layer *layer)
{
	if (!layer)
		return format("the box %s", check->box->name);
	return format("%s: layer '%s'", layer_where(layer, NULL), layer->name);
}

/* The start of a remedy: a shipped box like this one, whose gcc is not newer. */
static const char *box_for(const struct box *box, unsigned newest_gcc)
{
	const char *name = newest_gcc < 12 ? "cuda11.8" : "debian12";

	if (box_text(box, "policy") && newest_gcc >= 13)
		name = newest_gcc == 13 ? "manylinux_2_28-gcc13" : "manylinux_2_28";
	return format("begin from the box %s, whose gcc it accepts; or ", name);
}

static int check_gcc(const struct check *check, struct error *err)
{
	unsigned release = check->toolkit.number;
	struct finding gcc = gcc_by_name(check->box, check->files->root);

	if (!gcc.number)
		gcc = gcc_by_folder(check->box, check->files->root);
	TABLE_EACH (limit, gcc_limits) {
		if (release > limit->last_release)
			continue;
		if (gcc.number <= limit->newest_gcc)
			return 0;
		return fail(err,
			    "%s pairs %s with gcc %u, and that toolkit accepts gcc up to %u\n"
			    "%sadd a layer with g++-%u, and link usr/bin/gcc and usr/bin/g++ to it",
			    culprit(check, layer_at_fault(check, &gcc)), release_name(release),
			    gcc.number, limit->newest_gcc, box_for(check->box, limit->newest_gcc),
			    limit->newest_gcc);
	}
	return 0;
}

static int check_glibc(const struct check *check, struct error *err)
{
	const struct box *box = check->box;
	unsigned release = check->toolkit.number;
	struct finding glibc = defined_number(check->files->root,
					      path_join(box->sysroot, "/usr/include/features.h"),
					      "__GLIBC_MINOR__");

	TABLE_EACH (limit, glibc_limits) {
		if (release > limit->last_release || glibc.number < limit->first_minor ||
		    !text_matches(box->arch->name, limit->arch))
			continue;

		const struct layer *layer = layer_at_fault(check, &glibc);
		const char *remedy =
			layer && layer == check->files->layer_of(check->files, glibc.path)
				? "take that layer's packages from the box's own suite, or leave glibc's headers out of it"
				: "begin from a system with an older glibc, as in 'from = debian12'";

		return fail(err,
			    "%s pairs %s with glibc 2.%u, and that toolkit rejects the %s of "
			    "glibc 2.%u and later\n%s",
			    culprit(check, layer), release_name(release), glibc.number,
			    limit->clash, limit->first_minor, remedy);
	}
	return 0;
}

int box_check_compatible(const struct box *box, const struct box_files *files, struct error *err)
{
	const char *flags = format("%s %s", variable(box, "NVCC_PREPEND_FLAGS"),
				   variable(box, "NVCC_APPEND_FLAGS"));
	bool names_compiler =
		*variable(box, "NVCC_CCBIN") || text_matches(flags, "*-ccbin*|*--compiler-bindir*");
	const struct check check = {box, files, cuda_release(box, files->root)};

	if (!check.toolkit.number || strstr(flags, OVERRIDE))
		return 0;

	const struct layer *toolkit = files->layer_of(files, check.toolkit.path);

	/* An image that an engine runs is as its makers want it, and has no [env] to say so. */
	if (toolkit && layer_text(toolkit, "config"))
		return 0;
	if ((!names_compiler && check_gcc(&check, err) < 0) || check_glibc(&check, err) < 0)
		return advise(err, "or, to try it anyway, set NVCC_APPEND_FLAGS = " OVERRIDE
				   " in [env]");
	return 0;
}
