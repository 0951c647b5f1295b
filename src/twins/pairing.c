#include <fnmatch.h>

#include "store/store.h"
#include "twins/losses.h"
#include "wrappers/rules/family.h"

struct search {
	const struct box *box;
	int root;
	const struct list *layers;
	struct list *pairs, *losses;
	struct list candidates;		   /* of struct pair: all that has a known origin */
	const struct unpacked_layer *from; /* the layer of twins being walked */
	struct list patterns;
	/* The patterns that name a file, a program for this machine, and one with a counterpart. */
	struct list matched, native, placed;
};

static const char *place_of(int root, const struct layer *layer, const struct origin *origin)
{
	return path_in_view(root, path_join(layer_place(layer), origin->path));
}

static bool is_foreign(int root, const char *path, struct program *program)
{
	return program_read_at(root, path + 1, program) == 0 && program->kind == PROGRAM_FOREIGN &&
	       program->arch;
}

/* Whether the file at `path` in the view is this layer's, and not one that covers it. */
static bool is_from(int root, const char *path, const struct unpacked_layer *layer,
		    const struct origin *origin)
{
	struct stat seen, own;

	return fstatat(root, path + 1, &seen, 0) == 0 &&
	       stat(path_join(layer->tree, origin->path), &own) == 0 &&
	       seen.st_size == own.st_size && seen.st_mtime == own.st_mtime;
}

static const struct layer *runtime_of(const struct box *box, const struct layer *layer)
{
	const char *name = layer_text(layer, "runtime");

	return name ? box_layer(box, name) : NULL;
}

static void collect_candidates(struct search *search, const struct unpacked_layer *layer)
{
	LIST_EACH (const struct origin, origin, layer->origins) {
		struct pair *pair = MAKE(struct pair, place_of(search->root, layer->layer, origin),
					 origin, .runtime = runtime_of(search->box, layer->layer));
		struct program program;

		if (!is_from(search->root, pair->path, layer, origin) ||
		    !is_foreign(search->root, pair->path, &program))
			continue;
		list_add(&search->candidates, pair);
		if (pair->runtime && program.interpreter[0])
			list_add(search->pairs, pair);
	}
}

/* The topmost layer's comes last. */
static struct pair *candidate_at(const struct search *search, const char *path)
{
	for (size_t i = search->candidates.count; i--;)
		if (equal(((struct pair *)search->candidates.items[i])->path, path))
			return search->candidates.items[i];
	return NULL;
}

static const struct origin *twin_origin(const struct search *search, const char *twin)
{
	LIST_EACH (const struct origin, origin, search->from->origins)
		if (equal(path_base(origin->path), path_base(twin)) &&
		    equal(place_of(search->root, search->from->layer, origin), twin))
			return origin;
	return NULL;
}

/* `place` is where the twin's counterpart belongs, which may now be a link to elsewhere. */
static struct loss *loss_at(const struct search *search, const char *place, enum loss_cause cause)
{
	struct list layers = layers_providing(search->layers, search->root, place);
	const struct unpacked_layer *top = layers.count ? layers.items[layers.count - 1] : NULL;
	bool is_covered = layers.count > 1 && cause != LOSS_OTHER_VERSION;

	return MAKE(struct loss, is_covered ? LOSS_COVERED : cause, path_base(place),
		    .twins = search->from->layer, .layer = top ? top->layer : NULL);
}

/* For a program that no package describes: its twin's origin, if both name the same release. */
static const struct origin *origin_by_stamp(const struct search *search, const char *path,
					    const char *twin, const struct origin *twins)
{
	const char *stamp = family_stamp(path_join(fd_path(search->root), path));

	return equal(stamp, family_stamp(path_join(fd_path(search->root), twin))) ? twins : NULL;
}

static const char *recipe_of(const struct unpacked_layer *layer, const struct origin *origin)
{
	return file_read_text(store_path(format(STORE_LAYERS "/%s/" RECIPE_NOTE "%s", layer->id,
						origin->package)),
			      256);
}

static bool is_same_source(const struct search *search, const struct pair *pair,
			   const struct origin *twin)
{
	const struct origin *own = pair->origin;
	struct list layers = layers_providing(search->layers, search->root, pair->path);

	if (!equal(own->package, twin->package))
		return false;
	return equal(own->version, twin->version) ||
	       (layers.count &&
		equal(text_before(own->version, "-"), text_before(twin->version, "-")) &&
		equal(recipe_of(layers.items[layers.count - 1], own),
		      recipe_of(search->from, twin)));
}

static const char *describe_mismatch(const struct search *search, const struct pair *pair,
				     const struct origin *twin)
{
	const struct layer *layer = search->from->layer;
	const char *box = search->box->is_shipped ? format(" %s", search->box->name) : "";

	if (!layer->is_derived)
		return format("it is %s, and the twin in layer '%s' is %s",
			      origin_describe(pair->origin), layer->name, origin_describe(twin));
	return format("it is %s, and the x86_64 build is of %s; %s", origin_describe(pair->origin),
		      twin->version,
		      pair->can_be_built
			      ? format("`crossbox pull --build-twins%s` builds its twin", box)
			      : VERSION_REMEDY);
}

/* A program's strings name the libraries that it needs, by a link's name. */
static struct list parts_of(const struct search *search, const struct pair *pair)
{
	struct list parts = {0};
	struct elf_file file;

	if (!elf_file_map(&file, path_join(fd_path(search->root), pair->path)))
		return parts;

	struct elf_file_section names = elf_file_section_named(&file, ".dynstr");

	LIST_EACH (const char, name, text_split_block(names.data, names.size)) {
		if (!text_matches(name, "lib*.so*"))
			continue;
		LIST_EACH (const struct pair, other, search->candidates) {
			if (!after_prefix(path_base(other->path), name) || !other->origin ||
			    !equal(other->origin->package, pair->origin->package))
				continue;

			AUTO_CLOSE int fd =
				openat(search->root, other->path + 1, O_RDONLY | O_CLOEXEC);

			list_add(&parts, format("%llx%s", (unsigned long long)hash_of_file(fd),
						other->path));
		}
	}
	elf_file_close(&file);
	return parts;
}

static void judge(struct search *search, struct pair *pair, const char *place, const char *twin)
{
	const struct layer *layer = search->from->layer;
	const struct origin *own = twin_origin(search, twin);

	if (layer->is_derived && pair->twin)
		return;
	if (*search->box->sysroot && family_rule(path_base(pair->path))->needs_root) {
		pair->note = NOT_AT_ROOT;
		return;
	}
	if (own && !pair->origin)
		pair->origin = origin_by_stamp(search, pair->path, twin, own);

	const struct origin *other = pair->origin;
	enum loss_cause cause = own && other ? LOSS_OTHER_VERSION : LOSS_UNKNOWN_VERSION;

	if (!own || !other) {
		if (!pair->twin)
			pair->note = format(
				"layer '%s' has a twin, but the version of one of the two is "
				"unknown: give both layers a 'version'",
				layer->name);
	} else if (!is_same_source(search, pair, own)) {
		pair->can_be_built = layer->is_derived && family_can_build(other->package);
		if (!pair->twin)
			pair->note = describe_mismatch(search, pair, own);
	} else {
		pair->twin = twin;
		pair->twin_layer = layer;
		pair->parts = parts_of(search, pair);
		pair->emulate_if = layer_words(layer, "emulate-if");
		pair->twin_runtime =
			runtime_of(search->box, layer) ? runtime_of(search->box, layer) : layer;
		pair->note = format("both are %s", origin_describe(other));
		return;
	}

	struct loss *loss = loss_at(search, place, cause);

	loss->pair = pair;
	loss->reason = layer->is_derived ? pair->note : NULL;
	loss->twin_origin = own;
	list_add(search->losses, loss);
}

static const char *counterpart(const struct search *search, const char *path)
{
	path = text_replace(family_foreign_path(path), arch_host()->triplet,
			    search->box->arch->triplet);
	path = path_join(search->from->layer->mount, path);
	return path_join(path_in_view(search->root, path_folder(path)), path_base(path));
}

static struct list patterns_for(const struct search *search, const struct tree_entry *entry)
{
	struct list found = {0};

	LIST_EACH (const char, pattern, search->patterns)
		if (fnmatch(pattern + (*pattern == '/'),
			    strchr(pattern, '/') ? entry->path : entry->name, FNM_PATHNAME) == 0)
			list_add(&found, pattern);
	return found;
}

static int offer_twin(const struct tree_entry *entry, void *context, struct error *err)
{
	struct search *search = context;
	struct program program;

	(void)err;
	if (!S_ISREG(entry->status.st_mode))
		return 0;

	struct list patterns = patterns_for(search, entry);

	list_append(&search->matched, patterns);
	if (!patterns.count || program_read_at(entry->dir, entry->name, &program) < 0 ||
	    program.kind != PROGRAM_NATIVE)
		return 0;
	list_append(&search->native, patterns);

	const char *place = counterpart(search, entry->path),
		   *path = path_in_view(search->root, place);
	struct pair *pair = candidate_at(search, path);

	if (!is_foreign(search->root, path, &program)) {
		struct loss *loss = loss_at(search, place, LOSS_NO_PROGRAM);

		/* A wide pattern may take in programs that only the twins' side has. */
		if (loss->cause == LOSS_COVERED && !search->from->layer->is_derived) {
			list_append(&search->placed, patterns);
			list_add(search->losses, loss);
		}
		return 0;
	}
	list_append(&search->placed, patterns);
	if (!pair && search->from->layer->is_derived)
		return 0;
	if (!pair) {
		pair = MAKE(struct pair, .path = path);
		list_add(&search->candidates, pair);
	}
	if (!pair->note && !(pair->runtime && program.interpreter[0]))
		list_add(search->pairs, pair);
	judge(search, pair, place, path_join(layer_place(search->from->layer), entry->path));
	return 0;
}

static int offer_twins(struct search *search, const struct unpacked_layer *layer, struct error *err)
{
	search->from = layer;
	search->patterns = layer_words(layer->layer, "twins");
	search->matched = search->native = search->placed = (struct list){0};
	if (tree_walk(search->root, layer_place(layer->layer) + 1, offer_twin, search, err) < 0)
		return -1;
	/* The catalogue's patterns are for all the packages of a kind. */
	if (layer->layer->is_derived || layer_flag(layer->layer, "whole", false))
		return 0;
	LIST_EACH (const char, pattern, search->patterns)
		if (!text_in(&search->matched, pattern))
			return fail(
				err,
				"%s: layer '%s' has no file '%s'\n"
				"name a twin by its file name, or by its path in the layer; a link does not count",
				layer_where(layer->layer, "twins"), layer->layer->name, pattern);
	LIST_EACH (const char, pattern, search->patterns) {
		enum loss_cause cause =
			text_in(&search->native, pattern) ? LOSS_NO_PROGRAM : LOSS_NOT_NATIVE;

		if (!text_in(&search->placed, pattern))
			list_add(search->losses,
				 MAKE(struct loss, cause, pattern, .twins = layer->layer));
	}
	return 0;
}

/* A rule applies only to a file in the table, so each of the box's tools that has one is listed. */
static int add_if_ruled(const struct tree_entry *entry, void *context, struct error *err)
{
	struct search *search = context;
	struct program program;

	(void)err;
	if (equal(entry->path, &TOOLS_FOLDER[1]))
		return TREE_SKIP;
	if (!S_ISREG(entry->status.st_mode) || !(entry->status.st_mode & S_IXUSR) ||
	    !family_rule(entry->name)->names)
		return 0;

	const char *path = format("/%s", entry->path);

	LIST_EACH (const struct pair, pair, *search->pairs)
		if (equal(pair->path, path))
			return 0;

	const struct pair *known = candidate_at(search, path);

	if (is_foreign(search->root, path, &program))
		list_add(search->pairs, known ? known : MAKE(struct pair, .path = path));
	return 0;
}

int pairs_find(const struct box *box, const struct list *layers, int root, struct list *pairs,
	       struct list *losses, struct error *err)
{
	struct search search = {
		.box = box, .root = root, .layers = layers, .pairs = pairs, .losses = losses};

	LIST_EACH (const struct unpacked_layer, layer, *layers)
		if (!layer->layer->is_private)
			collect_candidates(&search, layer);
	LIST_EACH (const struct unpacked_layer, layer, *layers)
		if (layer_text(layer->layer, "twins") && offer_twins(&search, layer, err) < 0)
			return -1;
	return tree_walk(root, ".", add_if_ruled, &search, err);
}
