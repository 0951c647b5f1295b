/* Choosing versions that pair. apt takes the newest of each architecture, and a point release may
 * bring a package before its cross build or its build for the other machine. */
#include "sources/apt/apt.h"

/* One version of a binary package in an archive. */
struct offer {
	const char *package, *version;
	const char *source, *source_version;
	const char *origin, *origin_version; /* as twins are paired: see control_origin */
};

/* The foreign program's or the twin's. */
struct side {
	struct task *task;
	const char *package;
	struct list offers; /* newest first */
	const struct offer *pinned;
};

static const struct pinned_file *held(const struct task *task, const char *package)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files)
		if (equal(file->package, package))
			return file;
	return NULL;
}

static bool is_named(const struct task *task, const char *pattern)
{
	LIST_EACH (const char, word, layer_words(task->layer, "packages"))
		if (text_matches(word, pattern))
			return true;
	return false;
}

/* The layers that may hold other parts of the task's source packages, itself among them. */
static struct list companions(const struct task *task)
{
	struct list found = {0};

	LIST_EACH (const struct task, other, *task->tasks) {
		if (!equal(other->source->name, "apt") || other->layer->arch != task->layer->arch ||
		    !equal(debian_setting(other, "suite")->value,
			   debian_setting(task, "suite")->value))
			continue;
		if (other == task || task_shares_root(task, other) ||
		    equal(other->layer->name, layer_text(task->layer, "runtime")))
			list_add(&found, other);
	}
	return found;
}

/* In the topmost layer that has the package, or the native one that it is a cross build of. */
static bool find_counterpart(struct match *match, const char *native)
{
	const struct list *tasks = match->twins->tasks;

	for (size_t i = tasks->count; i--;) {
		struct task *task = tasks->items[i];

		if (!equal(task->source->name, "apt") || task->layer->is_private ||
		    task->layer->arch != task->box->arch ||
		    !equal(task->layer->mount, match->twins->layer->mount))
			continue;
		match->foreign = task;
		match->package = held(task, match->twin_package) ? match->twin_package : native;
		if (held(task, match->package))
			return true;
	}
	return false;
}

/* Which package holds a twin shows only once it is unpacked. Those that the layer names and the
 * cross tools are taken to, so that no library is held back for the twins' sake. */
struct list apt_matches(struct task *twins)
{
	const char *suffix = format("-%s", twins->box->arch->triplet);
	struct list matches = {0};

	LIST_EACH (const struct pinned_file, file, twins->pin.files) {
		const char *name = file->package;
		struct match *match = MAKE(struct match, .twins = twins, .twin_package = name);

		if (!name ||
		    !(has_suffix(name, suffix) || is_named(twins, format("%s|%s=*", name, name))) ||
		    !find_counterpart(match, text_replace(name, suffix, "")))
			continue;
		match->tasks = companions(match->foreign);
		list_append(&match->tasks, companions(twins));
		list_add(&matches, match);
	}
	return matches;
}

static struct offer *parse_offer(const char *control)
{
	struct list words = text_split(control_field(control, "Source"), " ()");
	struct offer *offer = NEW(struct offer);

	offer->package = control_field(control, "Package");
	offer->version = control_field(control, "Version");
	offer->source = words.count ? words.items[0] : offer->package;
	offer->source_version = words.count > 1 ? words.items[1] : offer->version;
	control_origin(control, &offer->origin, &offer->origin_version);
	return offer;
}

/* Every version of each of the task's packages. */
static int read_offers(struct task *task, struct list *offers, struct error *err)
{
	char *text = NULL;

	if (task->pin.files.count && aptget_show(task, &text, err) < 0)
		return -1;
	while (text && *text) {
		char *end = strstr(text, "\n\n");

		if (end)
			*end = '\0';

		struct offer *offer = parse_offer(text);

		if (offer->package && offer->version)
			list_add(offers, offer);
		text = end ? end + 2 : NULL;
	}
	return 0;
}

/* NULL if that version has left the archive. */
static const struct offer *pinned_offer(const struct list *offers, const struct pinned_file *file)
{
	LIST_EACH (const struct offer, offer, *offers)
		if (equal(offer->package, file->package) && equal(offer->version, file->version))
			return offer;
	return NULL;
}

static int read_side(struct side *side, struct error *err)
{
	if (read_offers(side->task, &side->offers, err) < 0)
		return -1;
	side->pinned = pinned_offer(&side->offers, held(side->task, side->package));
	return 0;
}

static const struct offer *built_with(const struct list *offers, const char *package,
				      const struct offer *wanted)
{
	LIST_EACH (const struct offer, offer, *offers)
		if (equal(offer->package, package) && equal(offer->source, wanted->source) &&
		    equal(offer->source_version, wanted->source_version))
			return offer;
	return NULL;
}

static const char *package_names(const struct pin *pin)
{
	struct list names = {0};

	LIST_EACH (const struct pinned_file, file, pin->files)
		list_add(&names, file->package);
	text_sort(&names);
	return text_join(&names, " ");
}

/* Adds NAME=VERSION for each of the task's packages that has to change to go with `wanted`.
 * False if one of them cannot. */
static bool list_changes(const struct task *task, const struct list *offers,
			 const struct offer *wanted, struct list *changes)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const struct offer *now = pinned_offer(offers, file);

		if (!now || !equal(now->source, wanted->source) ||
		    equal(now->source_version, wanted->source_version))
			continue;

		const struct offer *then = built_with(offers, file->package, wanted);

		if (!then || task->pinned_by == PINNED_BY_LOCK ||
		    is_named(task, format("%s=*", file->package)))
			return false;
		list_add(changes, format("%s=%s", then->package, then->version));
	}
	return true;
}

/* apt has the last word, since it knows the dependencies. The packages must stay the same ones:
 * their names are in the basis of the layers above. */
static bool pin_with(struct task *task, const struct list *changes)
{
	struct apt_query query = apt_query_of(task);
	const char *before = package_names(&task->pin);
	struct list command = {0}, names = {0};

	LIST_EACH (const char, change, *changes)
		list_add(&names, text_before(change, "="));
	LIST_EACH (const char, word, query.command)
		if (!text_in(&names, word))
			list_add(&command, word);
	list_append(&command, *changes);
	query.command = command;
	task->pin.files = (struct list){0};
	return aptget_pin(task, &query, IGNORED) == 0 && equal(package_names(&task->pin), before);
}

/* Takes all that is built from one source to the version of `wanted`. Returns whether it could. */
static int move_side(const struct side *side, const struct offer *wanted, struct error *err)
{
	struct list tasks = companions(side->task), lower_changes = {0};

	if (wanted == side->pinned)
		return 1;
	LIST_EACH (struct task, task, tasks) {
		struct list offers = {0}, changes = {0};

		if (read_offers(task, &offers, err) < 0)
			return -1;
		if (!list_changes(task, &offers, wanted, &changes))
			return 0;
		if (!changes.count)
			continue;

		/* apt is asked for the lower layers' packages too, and must take them as they are.
		 */
		struct list asked = {0};

		if (apt_query_of(task).lower.count)
			list_append(&asked, lower_changes);
		list_append(&asked, changes);
		if (!pin_with(task, &asked))
			return 0;
		if (!task->layer->is_private && layer_is_whole(task->layer))
			list_append(&lower_changes, changes);
	}
	return 1;
}

static bool is_pair(const struct offer *one, const struct offer *other)
{
	return equal(one->origin, other->origin) &&
	       equal(one->origin_version, other->origin_version);
}

/* Returns whether both sides now go with `wanted`. If not, every pin is as it was. */
static int try_version(const struct match *match, const struct side *foreign,
		       const struct side *twins, const struct offer *wanted, struct error *err)
{
	const struct offer *twin = is_pair(twins->pinned, wanted) ? twins->pinned : NULL;
	struct pin *before = allocate(match->tasks.count * sizeof(*before));

	LIST_EACH (const struct offer, offer, twins->offers)
		if (!twin && equal(offer->package, twins->package) && is_pair(offer, wanted))
			twin = offer;
	if (!twin)
		return 0;
	for (size_t i = 0; i < match->tasks.count; i++)
		before[i] = ((struct task *)match->tasks.items[i])->pin;

	int moved = move_side(foreign, wanted, err);

	if (moved > 0)
		moved = move_side(twins, twin, err);
	for (size_t i = 0; !moved && i < match->tasks.count; i++)
		((struct task *)match->tasks.items[i])->pin = before[i];
	return moved;
}

/* The target's own version is tried first: then only the twin changes, which no build sees. */
static int find_version(const struct match *match, const struct side *foreign,
			const struct side *twins, struct error *err)
{
	int found = try_version(match, foreign, twins, foreign->pinned, err);

	LIST_EACH (const struct offer, offer, foreign->offers) {
		if (found || offer == foreign->pinned || !equal(offer->package, foreign->package))
			continue;
		found = try_version(match, foreign, twins, offer, err);
		if (found > 0)
			notice("layer '%s' takes %s %s, since %s has no twin\n"
			       "to have that one, emulated, name %s=%s in the layer's 'packages'",
			       foreign->task->layer->name, offer->origin, offer->origin_version,
			       foreign->pinned->origin_version, foreign->package,
			       foreign->pinned->version);
	}
	return found;
}

int apt_reconcile(const struct match *match, struct list *said, struct error *err)
{
	struct side foreign = {match->foreign, .package = match->package};
	struct side twins = {match->twins, .package = match->twin_package};

	if (equal(held(foreign.task, foreign.package)->version,
		  held(twins.task, twins.package)->version))
		return 0;
	if (read_side(&foreign, err) < 0 || read_side(&twins, err) < 0)
		return -1;
	if (!foreign.pinned || !twins.pinned || is_pair(foreign.pinned, twins.pinned) ||
	    !equal(foreign.pinned->origin, twins.pinned->origin))
		return 0;

	const char *line = format(
		"no version of %s can be had for both layer '%s' (%s) and its twins in layer '%s' (%s)",
		foreign.pinned->origin, foreign.task->layer->name, foreign.pinned->origin_version,
		twins.task->layer->name, twins.pinned->origin_version);
	int found = text_in(said, line) ? 1 : find_version(match, &foreign, &twins, err);

	if (found)
		return found < 0 ? -1 : 0;
	list_add(said, line);
	if (!match->twins->layer->is_derived)
		notice("%s\nadd a suite that has one to both layers, or run `crossbox lock` when the "
		       "archive has caught up",
		       line);
	return 0;
}
