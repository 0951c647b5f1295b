/* The twin of one of NVIDIA's libraries is a box of its wheel for both machines, and of the headers
 * that it needs. That box's gcc makes the glue, so the root that asks needs no compiler. */
#include "pairs/libraries.h"

#include "pairs/boxes.h"
#include "pull/pull.h"
#include "pull/shelf.h"
#include "wrappers/protocol/gpu_glue.h"

#define WHEELS "source = wheel\ndepends = no\nlayout = cuda\n"

/* The first row of that wheel; NULL if there is none. */
static const struct gpu_library *library_in(const char *package)
{
	const struct gpu_library *library;

	for (size_t i = 0; (library = gpu_library_at(i)); i++)
		if (library->wheel &&
		    text_matches(package, format("%1$s|%1$s-cu1[1-9]", library->wheel)))
			break;
	return library;
}

/* From CUDA 13 on, only the wheels that are no part of the toolkit have an ending. */
static struct list header_wheels(const char *package, const char *key)
{
	const char *major = text_matches(package, "*-cu1[12]") ? strrchr(package, 'u') + 1 : NULL;
	struct list names =
		LIST_OF("nvidia-cuda-runtime", major ? "nvidia-cuda-nvcc" : "nvidia-cuda-crt",
			"nvidia-cuda-cccl", "nvidia-cuda-profiler-api");
	struct list words = {0};

	if (after_prefix(key, "lib"))
		list_add(&names, "nvidia-nvml-dev");
	LIST_EACH (const char, name, names)
		list_add(&words, major ? format("%s-cu%s", name, major) : format("%s==13.*", name));
	LIST_EACH (const char, name, text_split(library_in(package)->needs, " "))
		list_add(&words, major ? format("%s-cu%s", name, major) : name);
	return words;
}

static int write_file(const char *package, const struct claim *claim, const char **file,
		      struct error *err)
{
	const char *wanted = format("packages = %s==%s\n", package, claim->version);
	struct list headers = header_wheels(package, claim->origin);

	return pair_box_keep(format("[box]\nformat = 1\nfrom = debian12\n"
				    "[layer headers]\n" WHEELS "packages = %s\ninclude = include\n"
				    "[layer library]\n" WHEELS "%sinclude = include lib/*.so*\n"
				    "[layer gpu-library]\n" WHEELS
				    "%sinclude = lib/*.so*\nexclude = *.alt.so*\n"
				    "role = " GPU_ROLE "\n",
				    text_join(&headers, " "), wanted, wanted),
			     file, err);
}

static int link_key(const struct glue_key *key, const char *view, struct error *err)
{
	const char *folder = path_join(pairs_folder(), PAIRS_LIBRARIES);
	char name[GLUE_NAME_SIZE];

	glue_key_name(key, name);
	if (folder_make(folder) < 0 ||
	    (symlink(path_join("..", view), path_join(folder, name)) < 0 && errno != EEXIST))
		return fail_errno(err, "cannot write in %s", folder);
	return 0;
}

/* The driver's glue is kept only from the headers that were asked for to describe it. */
static int link_glues(const char *view, bool is_for_driver, struct error *err)
{
	const char *folder = format("%s/%s" TOOLS_GLUE, pairs_folder(), view);

	LIST_EACH (const char, stem, tree_names(AT_FDCWD, folder)) {
		struct glue glue;

		if (!glue_read_head(path_join(folder, stem), &glue) ||
		    (!glue.identity && !is_for_driver))
			continue;

		struct glue_key key = {.identity = glue.identity};

		snprintf(key.stem, sizeof(key.stem), "%s", stem);
		if (link_key(&key, view, err) < 0 ||
		    ((key.release = glue.release) && link_key(&key, view, err) < 0))
			return -1;
	}
	return 0;
}

static int pull(struct store *store, const char *package, const struct claim *claim,
		struct error *err)
{
	const char *file, *view;
	struct box box;

	if (write_file(package, claim, &file, err) < 0 ||
	    box_load(&(struct box_choice){file, .offline = store->offline}, &box, err) < 0 ||
	    pull_box(store, &box, &view, err) < 0 ||
	    shelf_add(store, pairs_folder(), view, err) < 0)
		return -1;
	return link_glues(view, after_prefix(claim->origin, "lib"), err);
}

static bool is_served(const struct claim *claim)
{
	return path_exists(format("%s/" PAIRS_LIBRARIES "/%s", pairs_folder(), claim->origin));
}

/* A package of the system's does not say which release of CUDA it is for, so each is tried. */
int library_fetch(struct store *store, const struct claim *claim, struct error *err)
{
	const char *name = claim_name(claim);
	bool has_ending = text_matches(claim->package, "*-cu1[1-9]"), has_pulled = false;

	if (!library_in(claim->package) ||
	    claim->version[strspn(claim->version, WORD_LETTERS ".*")] ||
	    claim->origin[strspn(claim->origin, WORD_LETTERS "-")])
		return shelf_answer(name, "its version is none of NVIDIA's\ninstall it with pip",
				    FOR_EVER, err);

	AUTO_CLOSE int guard = store_guard(store, PAIRS_CLAIMS, "twins", err);

	if (guard < 0 || is_served(claim))
		return guard < 0 ? -1 : 0;
	if (!store->offline)
		notice("fetching the twin of %s %s", claim->package, claim->version);
	LIST_EACH (const char, ending,
		   has_ending ? LIST_OF("") : LIST_OF("", "-cu13", "-cu12", "-cu11")) {
		int result = pull(store, format("%s%s", claim->package, ending), claim, err);

		if (result < 0 && err->code != ENOPKG && !store->offline)
			return shelf_answer(name, format("%s", err->text), NO_TIME, err);
		if (is_served(claim))
			return shelf_answer(name, "", FOR_EVER, err);
		has_pulled |= result == 0;
	}
	if (store->offline)
		return shelf_answer(name, "it is not in the store\nleave out --offline once",
				    NO_TIME, err);
	return shelf_answer(
		name,
		format(has_pulled
			       ? "it is another build than NVIDIA's wheel %s %s has\ninstall that one"
			       : "the index has no wheel %s %s for both machines\ninstall a version that it has",
		       claim->package, claim->version),
		ONE_DAY, err);
}
