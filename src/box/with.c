#include "box/with.h"

#include "base/digest.h"
#include "box/keys.h"
#include "box/places.h"
#include "box/shipped.h"

enum { NAME_DIGITS = 20 };

/* `pairs` holds KEY and VALUE in turn. They count as written where `with` is. */
static struct layer *make_layer(const char *name, const struct setting *with,
				const struct list *pairs)
{
	struct layer *layer = MAKE(struct layer, name, .file = with->file, .line = with->line);

	for (size_t i = 0; i + 1 < pairs->count; i += 2)
		list_add(&layer->settings,
			 MAKE(struct setting, pairs->items[i], pairs->items[i + 1], with->file,
			      with->line, .confined_to = with->confined_to));
	return layer;
}

static const struct layer *debian_system(const struct box *box)
{
	LIST_EACH (const struct layer, layer, box->layers)
		if (equal(layer->source, "apt") && !layer->is_private && layer->arch == box->arch &&
		    equal(layer->mount, *box->sysroot ? box->sysroot : "/") &&
		    layer_flag(layer, "depends", true) && layer_is_whole(layer))
			return layer;
	return NULL;
}

/* The suite, the mirror and the keyring are inherited from the system, as by any apt layer. */
static int describe_debian(const struct box *box, const char *where, const struct list *names,
			   struct list *settings, struct error *err)
{
	if (!debian_system(box))
		return fail(
			err,
			"%s: cannot add the Debian package '%s': this box is not made from Debian's "
			"packages\nadd a [layer NAME] from its own source, in a box file",
			where, list_argv(names)[0]);
	LIST_ADD(settings, "source", "apt", "packages", text_join(names, " "));
	return 0;
}

static int describe_conda(const struct box *box, const char *where, const struct list *names,
			  struct list *settings, struct error *err)
{
	(void)box;
	(void)where;
	(void)err;
	LIST_ADD(settings, "source", "conda", "channels", "conda-forge", "packages",
		 format("\"%s\"", text_join(names, "\" \"")));
	return 0;
}

/* A word is PREFIX followed by a name. Its fragment is with/PREFIX/NAME.ini, where NAME has no
 * version, not even as in clang-22. In a fragment, @PACKAGE@ and @SPEC@ stand for the name without
 * and with what follows '='. */
static const struct kind {
	const char *prefix, *usage, *layer;
	/* Like parts_describe, for a layer that holds these packages. NULL if fragments are all. */
	int (*describe)(const struct box *box, const char *where, const struct list *names,
			struct list *settings, struct error *err);
} kinds[] = {
	{"", "a Debian package, as NAME or NAME=VERSION", "with", describe_debian},
	{"conda:", "a conda-forge package, as conda:SPEC", "with-conda", describe_conda},
	{"cuda:", "a part of the toolkit, as cuda:NAME", "with-cuda", parts_describe},
	{"twin:", NULL, "", NULL},
	{"qemu:", "a faster emulator, as qemu:tuned", "", NULL},
	{"gpu:", "what --gpu needs, as " GPU_WORD, "", NULL},
};

/* A colon after the first '=' belongs to the version. */
static const char *prefix_of(const char *word)
{
	size_t length = strcspn(word, ":=");

	return word[length] == ':' ? text_copy(word, length + 1) : "";
}

static int check_prefix(const struct setting *with, const char *word, struct error *err)
{
	struct list usages = {0};

	TABLE_EACH (kind, kinds) {
		if (equal(kind->prefix, prefix_of(word)))
			return 0;
		if (kind->usage)
			list_add(&usages, kind->usage);
	}
	return fail(err, "%s: cannot add '%s': this crossbox knows no prefix '%s'\nname %s",
		    setting_where(with), word, prefix_of(word), text_join(&usages, "; or "));
}

static const char *unused_name(const struct box *box, const char *usual)
{
	const char *name = usual;

	for (int number = 2; box_layer(box, name); number++)
		name = format("%s-%d", usual, number);
	return name;
}

/* A box file that has a layer of the same name has made its own choice. */
static bool is_wanted(const struct box *box, const struct box *more, const struct layer *layer)
{
	if (layer_text(layer, "twins") && box->arch == arch_host())
		return false;
	return !box_layer(box, layer->name) && !box_layer(more, layer->name);
}

static const char *package_of(const char *name)
{
	return text_before(name, "=<>!~");
}

/* The fragment that brings a package which the suite itself lacks, or NULL. */
static const struct shipped_text *provider_of(const struct box *box, const struct setting *with,
					      const struct kind *kind, const char *name)
{
	const struct layer *system = debian_system(box);

	if (!system || *kind->prefix || !equal(name, package_of(name)))
		return NULL;

	const char *suite = layer_text(system, "suite");
	const struct shipped_text *text = shipped_fragment(
		box->shipped, format("%s/%s", suite ? suite : "bookworm", name), with->file);

	return text->data ? text : NULL;
}

static const struct shipped_text *fragment_of(const struct box *box, const struct setting *with,
					      const struct kind *kind, const char *package)
{
	const struct shipped_text *provider = provider_of(box, with, kind, package);
	const char *dash = strrchr(package, '-');
	bool has_number = dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789")];
	const char *stem = has_number ? text_copy(package, (size_t)(dash - package)) : package;
	const char *name = format("%s%s", text_replace(kind->prefix, ":", "/"), stem);

	return provider ? provider : shipped_fragment(box->shipped, name, with->file);
}

/* What a fragment's own `with` names is for boxes that have a toolkit with such parts. */
static void add_parts(const struct box *box, const struct box *fragment, struct list *words)
{
	const struct setting *with = setting_find(&fragment->settings, "with");
	struct list parts = with ? setting_words(with) : (struct list){0};

	LIST_EACH (const char, part, parts) {
		struct list name = text_split(part + strlen(prefix_of(part)), " ");

		if (parts_describe(box, "", &name, &(struct list){0}, IGNORED) == 0)
			list_add(words, part);
	}
	text_sort(words);
}

static bool has_runtimes(const struct box *box, const struct box *fragment)
{
	LIST_EACH (const struct layer, layer, fragment->layers)
		if (layer_text(layer, "runtime") && !box_layer(box, layer_text(layer, "runtime")) &&
		    !box_layer(fragment, layer_text(layer, "runtime")))
			return false;
	return true;
}

static int add_fragment(const struct box *box, const struct setting *with, const struct kind *kind,
			const char *name, struct list *words, struct box *more, struct error *err)
{
	const char *package = package_of(name);
	const struct shipped_text *text = fragment_of(box, with, kind, package);
	const char *data = text->data;
	struct box fragment = {0};

	/* Only a lock still has such a fragment: the catalogue finds those twins. */
	if (!data && !kind->usage)
		return 0;
	if (!data && !kind->describe)
		return fail(err, "%s: cannot add '%s%s'\nname %s", setting_where(with),
			    kind->prefix, name, kind->usage);
	if (!data)
		return 0;
	data = text_replace(text_replace(data, "@PACKAGE@", package), "@SPEC@",
			    text_replace(name, "\n", " "));
	if (shipped_parse(text, data, &fragment, err) < 0)
		return -1;
	if (!has_runtimes(box, &fragment))
		return 0;
	LIST_EACH (const struct layer, layer, fragment.layers)
		if (is_wanted(box, more, layer))
			list_add(&more->layers, layer);
	list_append(&more->env, fragment.env);
	add_parts(box, &fragment, words);
	return 0;
}

static int add_kind(const struct box *box, const struct setting *with, const struct kind *kind,
		    struct list *words, struct box *more, struct error *err)
{
	struct list names = {0}, packages = {0}, settings = {0};

	LIST_EACH (const char, word, *words)
		if (equal(prefix_of(word), kind->prefix))
			text_add_once(&names, word + strlen(kind->prefix));
	if (text_in(&names, "") && kind->usage)
		return fail(err, "%s: '%s' lacks a name\nname %s", setting_where(with),
			    kind->prefix, kind->usage);
	LIST_EACH (const char, name, names)
		if (kind->describe && !provider_of(box, with, kind, name))
			list_add(&packages, name);
	if (kind->describe && packages.count &&
	    kind->describe(box, setting_where(with), &packages, &settings, err) < 0)
		return -1;
	if (packages.count)
		list_add(&more->layers, make_layer(unused_name(box, kind->layer), with, &settings));
	LIST_EACH (const char, name, names)
		if (add_fragment(box, with, kind, name, words, more, err) < 0)
			return -1;
	return 0;
}

/* One layer for each of the toolkit's that has libraries which can be forwarded. */
static int add_library_twins(const struct box *box, const struct setting *with, struct box *more,
			     struct error *err)
{
	/* A lock that has the fragment without this layer has fewer libraries too. */
	bool is_old = !box_layer(more, "gpu-runtime") && !box_layer(box, "gpu-runtime");
	struct list layers = {0};

	if (box->arch != arch_named("aarch64"))
		return fail(
			err,
			"%s: only programs for aarch64 can use the GPU, and this box is for %s\n"
			"take a box such as " DEFAULT_BOX,
			setting_where(with), box->arch->name);
	list_append(&layers, box->layers);
	list_append(&layers, more->layers);
	LIST_EACH (const struct layer, original, layers) {
		struct list settings = parts_describe_twins(original, is_old);
		struct layer *layer = make_layer(format("gpu-%s", original->name), with, &settings);

		if (settings.count && is_wanted(box, more, layer))
			list_add(&more->layers, layer);
	}
	return 0;
}

int with_expand(const struct box *box, const struct setting *with, struct box *more,
		struct error *err)
{
	struct list words = setting_words(with);

	text_sort(&words);
	LIST_EACH (const char, word, words)
		if (check_prefix(with, word, err) < 0)
			return -1;
	TABLE_EACH (kind, kinds)
		if (add_kind(box, with, kind, &words, more, err) < 0)
			return -1;
	return text_in(&words, GPU_WORD) ? add_library_twins(box, with, more, err) : 0;
}

/* By the lock's contents, not its place, so that checkouts of one project share their pins. */
static const char *name_start(const struct box *box)
{
	AUTO_CLOSE int fd = open(box->lock, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	size_t size;
	const char *data = fd < 0 ? NULL : fd_read(fd, LOCK_MOST_BYTES, &size);

	return data ? format("with-%.*s-", NAME_DIGITS, digest_of(data, size)) : NULL;
}

const char *with_lock(const struct box *box)
{
	const char *cuda = getenv(CONDA_CUDA_VARIABLE);
	bool has_layers = false;
	struct digest digest = digest_start();

	LIST_EACH (const struct layer, layer, box->layers)
		has_layers |= layer->is_from_with_option;

	const char *start = has_layers ? name_start(box) : NULL;

	if (!start)
		return NULL;
	LIST_EACH (const struct layer, layer, box->layers) {
		/* The same lock in another folder may trust other keys. */
		digest_add_text(&digest, layer_path(layer, "keyring"));
		if (layer->is_from_with_option)
			digest_add_text(&digest, layer_digest(layer, KEY_RESOLVE));
		if (layer->is_from_with_option && equal(layer->source, "conda"))
			digest_add_text(&digest, cuda ? cuda : "the toolkit's");
	}
	return store_path(
		format(STORE_LOCKS "/%s%.*s.lock", start, NAME_DIGITS, digest_finish(&digest)));
}

struct list with_all_locks(const struct box *box)
{
	struct list names = tree_names(AT_FDCWD, store_path(STORE_LOCKS)), locks = {0};
	const char *start = name_start(box);

	LIST_EACH (const char, name, names)
		if (start && after_prefix(name, start) && has_suffix(name, ".lock"))
			list_add(&locks, path_join(store_path(STORE_LOCKS), name));
	return locks;
}
