#include "box/with.h"

/* Debian's names hold the version of each library's interface. */
enum column { WHEEL, REDIST, DEBIAN_11, DEBIAN_12, COLUMN_COUNT };

#define NPP(N)                                                                                     \
	"libnppc" N " libnppial" N " libnppicc" N " libnppidei" N " libnppif" N " libnppig" N      \
	" libnppim" N " libnppist" N " libnppisu" N " libnppitc" N " libnpps" N

/* NULL: that release has no such part. */
static const struct part {
	const char *name, *needs, *packages[COLUMN_COUNT];
} parts[] = {
	{"cublas",
	 "",
	 {"cublas", "libcublas", "libcublas11 libcublaslt11", "libcublas12 libcublaslt12"}},
	{"cufft", "", {"cufft", "libcufft", "libcufft10 libcufftw10", "libcufft11 libcufftw11"}},
	{"cufile", "", {"cufile", "libcufile", NULL, "libcufile0 libcufile-dev"}},
	{"cupti",
	 "",
	 {"cupti", "cuda_cupti", "libcupti11.8 libcupti-dev", "libcupti12 libcupti-dev"}},
	{"curand", "", {"curand", "libcurand", "libcurand10", "libcurand10"}},
	{"cusolver",
	 "cublas cusparse nvjitlink",
	 {"cusolver", "libcusolver", "libcusolver11 libcusolvermg11",
	  "libcusolver11 libcusolvermg11"}},
	{"cusparse", "nvjitlink", {"cusparse", "libcusparse", "libcusparse11", "libcusparse12"}},
	{"npp", "", {"npp", "libnpp", NPP("11"), NPP("12")}},
	{"nvfatbin", "", {"nvfatbin", "libnvfatbin", NULL, "libnvfatbin12"}},
	{"nvjitlink", "", {"nvjitlink", "libnvjitlink", NULL, "libnvjitlink12"}},
	{"nvjpeg", "", {"nvjpeg", "libnvjpeg", "libnvjpeg11", "libnvjpeg12"}},
	{"nvptxcompiler", "", {"nvptxcompiler", "cuda_nvcc", NULL, NULL}},
	{"nvrtc",
	 "",
	 {"nvrtc", "cuda_nvrtc", "libnvrtc11.2 libnvrtc-builtins11.8",
	  "libnvrtc12 libnvrtc-builtins12.4"}},
};

static const struct layer *toolkit_of(const struct box *box)
{
	const struct layer *named = box_layer(box, "cuda");

	if (named && equal(layer_text(named, "layout"), "cuda"))
		return named;
	LIST_EACH (const struct layer, layer, box->layers)
		if (!layer->is_private && equal(layer_text(layer, "layout"), "cuda"))
			return layer;
	return NULL;
}

/* COLUMN_COUNT if the layer does not tell its release. */
static enum column column_of(const struct layer *toolkit)
{
	const char *packages = layer_text(toolkit, "packages");

	if (equal(toolkit->source, "wheel") &&
	    (strstr(packages, "cuda-toolkit") || strstr(packages, "nvidia-cuda-nvcc==")))
		return WHEEL;
	if (equal(toolkit->source, "redist"))
		return REDIST;
	if (equal(toolkit->source, "apt") && strstr(packages, "libcudart11.0"))
		return DEBIAN_11;
	return equal(toolkit->source, "apt") && strstr(packages, "libcudart12") ? DEBIAN_12
										: COLUMN_COUNT;
}

static struct list offered_in(enum column column)
{
	struct list names = {0};

	TABLE_EACH (part, parts)
		if (part->packages[column])
			list_add(&names, part->name);
	return names;
}

static struct list packages_for(const struct list *names, enum column column)
{
	struct list wanted = {0}, packages = {0};

	list_append(&wanted, *names);
	TABLE_EACH (part, parts)
		if (text_in(names, part->name))
			list_append(&wanted, text_split(part->needs, " "));
	TABLE_EACH (part, parts)
		if (part->packages[column] &&
		    (text_in(&wanted, part->name) || text_in(names, "all")))
			list_add(&packages, part->packages[column]);
	return packages;
}

/* A layer that names nvcc's own version tells the release, though not its update. */
static void describe_wheels(const struct layer *toolkit, const struct list *extras,
			    struct list *settings)
{
	const char *packages = layer_text(toolkit, "packages");
	const char *nvcc = strstr(packages, "cuda-toolkit") ? NULL : strstr(packages, "nvcc==");
	struct list numbers = text_split(nvcc ? nvcc + strlen("nvcc==") : "", ". ");
	const char *release = numbers.count > 1 ? format("==%s.%s.*", (char *)numbers.items[0],
							 (char *)numbers.items[1])
						: "";

	LIST_ADD(settings, "packages",
		 format("\"cuda-toolkit[%s]%s\"", text_join(extras, ","), release), "depends", "no",
		 "follows", toolkit->name);
}

/* Adds those of the keys that the layer has, and then its keyring. */
static void copy_settings(const struct layer *layer, struct list keys, struct list *settings)
{
	LIST_EACH (const char, key, keys)
		if (layer_text(layer, key))
			LIST_ADD(settings, key, layer_text(layer, key));
	if (layer_text(layer, "keyring"))
		LIST_ADD(settings, "keyring", layer_path(layer, "keyring"));
}

static void describe(const struct layer *toolkit, enum column column, const struct list *packages,
		     struct list *settings)
{
	copy_settings(toolkit, LIST_OF("source", "mirror", "suite"), settings);
	LIST_ADD(settings, "layout", "cuda", "mount", toolkit->mount);
	if (column == WHEEL)
		describe_wheels(toolkit, packages, settings);
	else if (column == REDIST)
		LIST_ADD(settings, "packages", text_join(packages, " "), "follows", toolkit->name);
	else
		LIST_ADD(settings, "packages", text_join(packages, " "), "components", "non-free",
			 "depends", "no", "subdir", "usr");
}

int parts_describe(const struct box *box, const char *where, const struct list *names,
		   struct list *settings, struct error *err)
{
	const struct layer *toolkit = toolkit_of(box);
	enum column column = toolkit ? column_of(toolkit) : COLUMN_COUNT;

	if (!toolkit)
		return fail(err,
			    "%s: cannot add 'cuda:%s': this box has no CUDA toolkit\n"
			    "take a box such as " DEFAULT_BOX " or manylinux_2_28-" DEFAULT_BOX,
			    where, list_argv(names)[0]);
	if (column == COLUMN_COUNT)
		return fail(
			err,
			"%s: cannot add 'cuda:%s': layer '%s' does not tell its toolkit's release\n"
			"add the part as a [layer NAME] with 'layout = cuda', in a box file",
			where, list_argv(names)[0], toolkit->name);

	struct list offered = offered_in(column);

	LIST_EACH (const char, name, *names)
		if (!equal(name, "all") && !text_in(&offered, name))
			return fail(
				err,
				"%s: this toolkit has no part '%s' to add\nname one of: %s, or all",
				where, name, text_join(&offered, ", "));

	struct list packages = packages_for(names, column);

	describe(toolkit, column, &packages, settings);
	return 0;
}

#define FORWARDED                                                                                  \
	"*cudart*|*cuda-runtime*|*cublas*|*cufft*|*curand*|*cusolver*|*cusparse|*cusparse[!l]*|"   \
	"*nvrtc*|*nvjitlink*"

/* The other sources have the version in the file's name, so those are paired on demand. */
#define FORWARDED_FROM_WHEELS FORWARDED "|*npp*|*nvjpeg*|*cufile*|*cupti*"

static struct list forwarded_of(const struct list *names, const char *patterns)
{
	struct list kept = {0};

	LIST_EACH (const char, name, *names) {
		const char *open = strchr(name, '['), *close = open ? strchr(open, ']') : NULL;
		struct list extras = text_split(
			close ? text_copy(open + 1, (size_t)(close - open - 1)) : "", ", ");

		extras = close ? forwarded_of(&extras, patterns) : extras;
		if (extras.count)
			list_add(&kept, format("\"%.*s[%s%s\"", (int)(open - name), name,
					       text_join(&extras, ","), close));
		else if (!close && text_matches(name, patterns))
			list_add(&kept, name);
	}
	return kept;
}

struct list parts_describe_twins(const struct layer *layer, bool is_old)
{
	const char *source = layer_text(layer, "source");
	struct list packages = layer_words(layer, "packages"), settings = {0};

	packages = forwarded_of(&packages, equal(source, "wheel") && !is_old ? FORWARDED_FROM_WHEELS
									     : FORWARDED);
	if (!equal(layer_text(layer, "layout"), "cuda") || layer_text(layer, "twins") ||
	    layer_text(layer, "role") || !packages.count ||
	    !text_matches(source, "wheel|redist|apt"))
		return settings;
	copy_settings(layer, LIST_OF("source", "mirror", "suite", "components", "subdir"),
		      &settings);
	LIST_ADD(&settings, "role", GPU_ROLE, "layout", "cuda", "packages",
		 text_join(&packages, " "));
	if (!equal(source, "redist"))
		LIST_ADD(&settings, "depends", "no");
	if (!equal(source, "apt"))
		LIST_ADD(&settings, "follows", layer->name);
	return settings;
}
