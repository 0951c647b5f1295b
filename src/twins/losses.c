#include "twins/losses.h"

enum { MOST_NAMES = 12 };

/* Losses that one change to the box file mends. */
struct group {
	const struct loss *first;
	struct list losses, names;
};

const char *origin_describe(const struct origin *origin)
{
	return format("%s%s%s", origin->package, *origin->package ? " " : "version ",
		      origin->version);
}

void twin_drop(struct pair *pair, enum loss_cause cause, const char *reason, struct list *losses)
{
	pair->twin = NULL;
	pair->note = format("its twin %s", reason);
	if (pair->twin_layer->is_derived)
		reason = pair->note;
	list_add(losses, MAKE(struct loss, cause, path_base(pair->path), .pair = pair,
			      .twins = pair->twin_layer, .reason = reason));
}

static const char *name_list(struct list names)
{
	struct list shown = {0};

	text_sort(&names);
	for (size_t i = 0; i < names.count && i < MOST_NAMES; i++)
		list_add(&shown, names.items[i]);
	if (names.count > shown.count)
		return format("%s and %zu more", text_join(&shown, ", "),
			      names.count - shown.count);
	return text_join(&shown, ", ");
}

static const char *layer_name(const struct layer *layer)
{
	return layer ? format("layer '%s'", layer->name) : "another layer";
}

/* A section without a source changes single keys of an inherited layer, so one remedy serves
 * whichever file declares the layer. */
static const char *own_file(const struct box *box)
{
	return box->is_shipped ? format("a box file with 'from = %s'", box->name) : box->file;
}

/* The twins' requirements, with the versions of the programs that they are to stand in for. */
static const char *matching_wheels(const struct group *group)
{
	struct list kept = {0}, changed = {0};

	LIST_EACH (const struct loss, loss, group->losses)
		text_add_once(&changed, format("%s==%s", loss->pair->origin->package,
					       loss->pair->origin->version));
	LIST_EACH (const char, word, layer_words(group->first->twins, "packages")) {
		const char *name = text_replace(text_before(word, "=<>!~[;"), "_", "-");
		bool is_changed = false;

		LIST_EACH (const struct loss, loss, group->losses)
			is_changed |=
				equal(name, text_replace(loss->twin_origin->package, "_", "-"));
		if (!is_changed)
			list_add(&kept, word);
	}
	list_append(&kept, changed);
	return text_join(&kept, " ");
}

static const char *version_remedy(const struct box *box, const struct group *group)
{
	const struct layer *twins = group->first->twins, *layer = group->first->layer;
	const char *set = format("in %s, give [layer %s]", own_file(box), twins->name);

	if (!layer || !equal(layer->source, twins->source))
		return format("%s the same build, from the same kind of source", set);
	if (equal(twins->source, "wheel"))
		return format("%s 'packages = %s'", set, matching_wheels(group));
	if (equal(twins->source, "conda"))
		return format("%s 'follows = %s', and packages without versions", set, layer->name);
	if (equal(twins->source, "redist"))
		return format("%s 'release = %s'", set, layer_text(layer, "release"));
	if (equal(twins->source, "apt"))
		return format(
			"%s the suite and the NAME=VERSION packages of layer '%s'; if they "
			"agree, `crossbox lock %s` pairs them once the archive has one version for both",
			set, layer->name, text_quote(box->name));
	return format("%s the same release of the programs as layer '%s'", set, layer->name);
}

static const char *version_differences(const struct group *group)
{
	struct list texts = {0};

	LIST_EACH (const struct loss, loss, group->losses)
		text_add_once(&texts, format("%s against %s", origin_describe(loss->pair->origin),
					     origin_describe(loss->twin_origin)));
	return text_join(&texts, ", ");
}

static void report(const struct box *box, const struct group *group)
{
	const struct loss *loss = group->first;
	const char *names = name_list(group->names), *layer = layer_name(loss->layer);
	const char *twins = loss->twins->name, *file = own_file(box);
	const char *drop =
		format("in %s, give [layer %s] a 'twins' without these names", file, twins);

	if (loss->twins->is_derived) {
		notice("%s will be emulated: %s", names, loss->reason);
		return;
	}
	switch (loss->cause) {
	case LOSS_OTHER_VERSION:
		notice("%s will be emulated: %s and its twins in layer '%s' differ (%s)\n%s", names,
		       layer, twins, version_differences(group), version_remedy(box, group));
		break;
	case LOSS_UNKNOWN_VERSION:
		notice("%s will be emulated: %s and its twins in layer '%s' are not known to be one "
		       "release\nif they are, give both the same 'version' in %s",
		       names, layer, twins, file);
		break;
	case LOSS_COVERED:
		notice("%s will run without the twins in layer '%s': %s has other files in their "
		       "place\ntake those out of it, or %s",
		       names, twins, layer, drop);
		break;
	case LOSS_NO_PROGRAM:
		notice("the twins %s in layer '%s' are unused: the box has no %s program at the same "
		       "path below %s\nadd the programs or correct the layer's 'mount', or %s",
		       names, twins, box->arch->name, loss->twins->mount, drop);
		break;
	case LOSS_NOT_NATIVE:
		notice("the twins %s in layer '%s' are unused: they are not programs for %s\n"
		       "name the programs themselves, not scripts, and check the layer's 'arch', or %s",
		       names, twins, arch_host()->name, drop);
		break;
	case LOSS_NOT_ADAPTED:
		notice("%s will be emulated: the twins in layer '%s' are built in a way that crossbox "
		       "cannot adapt to the target\ntake both builds from Debian's packages, or %s",
		       names, twins, drop);
		break;
	case LOSS_PROBE:
		notice("%s will be emulated: the twin in layer '%s' %s\n"
		       "take another version of both builds, or %s",
		       names, twins, loss->reason, drop);
		break;
	}
}

static struct group *group_for(struct list *groups, const struct loss *loss)
{
	LIST_EACH (struct group, group, *groups)
		if (group->first->cause == loss->cause && group->first->twins == loss->twins &&
		    group->first->layer == loss->layer &&

		    (!loss->reason || equal(group->first->reason, loss->reason)))
			return group;

	struct group *group = MAKE(struct group, .first = loss);

	list_add(groups, group);
	return group;
}

void losses_report(const struct box *box, const struct list *losses)
{
	struct list groups = {0};

	LIST_EACH (const struct loss, loss, *losses) {
		if (loss->pair && loss->pair->twin)
			continue;

		struct group *group = group_for(&groups, loss);

		list_add(&group->losses, loss);
		text_add_once(&group->names, loss->name);
	}
	LIST_EACH (const struct group, group, groups)
		report(box, group);
}
