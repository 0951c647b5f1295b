#include "box/keys.h"
#include "box/shipped.h"
#include "box/with.h"
#include "pull/steps.h"
#include "view/open.h"

static bool take_from(const struct lock *lock, const char *name, struct task *task)
{
	struct pin *wanted = &task->pin;

	LIST_EACH (const struct pin, pin, lock->pins) {
		bool is_alike =
			equal(pin->digest, wanted->digest) &&
			(equal(pin->basis, wanted->basis) || (!pin->basis && !wanted->basis));

		if (equal(pin->name, name) && (is_alike || task->store->trusts_names)) {
			wanted->mirror = pin->mirror;
			wanted->files = pin->files;
			return true;
		}
	}
	return false;
}

/* The digest has the keyring's path as it was written. Without the absolute one, a box file in
 * another folder would be given files that only this folder's keyring has vouched for. */
static const char *memory_name(const struct task *task)
{
	const struct setting *keyring = task_setting(task, "keyring");
	struct list facts = LIST_OF(task->pin.digest);

	list_add(&facts, task->pin.basis);
	list_add(&facts, keyring ? setting_path(keyring) : NULL);
	if (task->source->circumstances)
		list_add(&facts, task->source->circumstances(task));
	return store_name_for(&facts);
}

static bool recall(struct task *task, const char *name)
{
	struct lock memory;

	return lock_read(path_join(store_path(STORE_RESOLVED), name), &memory, IGNORED) == 0 &&
	       take_from(&memory, name, task);
}

/* Only what a source has said is remembered, so one box's lock never reaches another box. */
static int remember(const struct task *task, const char *name, struct error *err)
{
	struct pin pin = task->pin;
	struct lock memory = {0};

	pin.name = name;
	list_add(&memory.pins, &pin);
	return lock_write(path_join(store_path(STORE_RESOLVED), name), &memory, err);
}

int client_bring(struct task *task, struct error *err)
{
	const char *name = task->source->client_box ? task->source->client_box(task) : NULL, *view;
	const struct box_choice choice = {.name = name};
	struct box box;

	if (!name)
		return 0;
	if (box_load(&choice, &box, err) < 0 || view_need(&choice, &box, &view, err) < 0)
		return fail(
			err,
			"the box %s is needed to resolve layer '%s' on this machine\nsee what `crossbox pull %s` says",
			name, task->layer->name, name);
	task->client_root = path_join(view, VIEW_ROOT);
	return 0;
}

static int resolve_remote(struct task *task, bool afresh, struct error *err)
{
	const char *name = memory_name(task), *url = layer_text(task->layer, "url");

	task->pinned_by = PINNED_BY_MEMORY;
	if (!afresh && recall(task, name))
		return 0;
	if (download_allowed(task, url ? url : task_mirror(task), err) < 0)
		return -1;

	AUTO_CLOSE int guard =
		store_guard(task->store, name, format("layer '%s'", task->layer->name), err);

	if (guard < 0)
		return -1;
	if (!afresh && recall(task, name))
		return 0;

	struct task earlier = *task;

	if (recall(&earlier, name))
		task->earlier_files = earlier.pin.files;
	if (client_bring(task, err) < 0)
		return -1;
	task->pinned_by = PINNED_BY_SOURCE;
	if (!task->store->is_for_claims)
		notice("resolving layer '%s' (%s, %s)", task->layer->name, task->source->name,
		       task->layer->arch->name);
	if ((task->layer->is_derived ? twins_resolve : task->source->resolve)(task, err) < 0)
		return -1;
	return remember(task, name, err);
}

int resolve_offered(struct task *task, struct list *offered, struct error *err)
{
	return client_bring(task, err) < 0 ? -1 : packages_offered(task, offered, err);
}

static const char *checksums(const struct pin *pin)
{
	struct list sums = {0};

	LIST_EACH (const struct pinned_file, file, pin->files)
		list_add(&sums, file->sha256);
	return text_join(&sums, " ");
}

/* A local file is read each time, since nothing else would notice that it has changed. */
static int resolve_local(struct task *task, const struct lock *old, struct error *err)
{
	struct task locked = *task;

	if (task->source->resolve(task, err) < 0)
		return -1;
	if (!take_from(old, task->pin.name, &locked) ||
	    equal(checksums(&locked.pin), checksums(&task->pin)))
		return 0;
	wrong_checksum(layer_path(task->layer, "path"), checksums(&locked.pin),
		       checksums(&task->pin), err);
	return advise(err, "restore it, or if it was changed on purpose, run `crossbox lock %s`",
		      text_quote(task->box->name));
}

static const char *basis_of(const struct task *task)
{
	const char *own = task->source->basis ? task->source->basis(task) : NULL;
	const struct task *followed = task_followed(task);
	struct list facts = {0};

	if (!followed)
		return own;
	list_add(&facts, own);
	list_add(&facts, checksums(&followed->pin));
	return store_name_for(&facts);
}

static int resolve_layer(struct task *task, const struct lock *old, bool afresh, struct error *err)
{
	task->pin = (struct pin){
		.name = task->layer->name,
		.digest = layer_digest(task->layer, KEY_RESOLVE),
		.basis = basis_of(task),
	};
	if (!task->source->resolve)
		return 0;
	if (layer_text(task->layer, "path"))
		return afresh ? task->source->resolve(task, err) : resolve_local(task, old, err);
	task->pinned_by = PINNED_BY_LOCK;
	if (!afresh && take_from(old, task->pin.name, task))
		return 0;
	return resolve_remote(task, afresh || task->layer->is_from_with_option, err);
}

/* Gives those of `tasks` that `sources` names their layers of twins, and pins these. One that
 * the source lacks keeps an empty pin. Returns how many there are. */
static int resolve_twins(struct list *tasks, const struct list *sources, const struct lock *old,
			 bool afresh, struct error *err)
{
	const struct task *first = tasks->items[0];
	struct box *box = (struct box *)first->box;
	struct list layers = {0};

	if (twins_derive(box, shipped_catalogue(box->shipped), sources, &layers, err) < 0)
		return -1;
	LIST_EACH (const struct layer, layer, layers) {
		struct task *task = task_make(first->store, box, layer, tasks);
		struct error fault = {0};

		if (resolve_layer(task, old, afresh, &fault) == 0)
			continue;
		task->pin.files = (struct list){0};
		task->is_unresolved = fault.code != ENOPKG;
		twins_report_lack(task, &fault);
	}
	return (int)layers.count;
}

/* What the task was given in place of its present files for the sake of `match` is remembered under
 * this name. So it reaches only a box that has the same two layers, with the same files. */
static const char *paired_name(const struct match *match, const struct task *task)
{
	const struct task *const tasks[] = {match->twins, match->foreign, task};
	struct list facts = LIST_OF(match->twin_package);

	TABLE_EACH (each, tasks)
		LIST_ADD(&facts, memory_name(*each), checksums(&(*each)->pin),
			 (*each)->pinned_by == PINNED_BY_LOCK ? "locked" : "free");
	return store_name_for(&facts);
}

/* The source is asked only if it has just been asked for one of these layers. Otherwise a box that
 * the store knows whole would need the network. */
static int reconcile(const struct match *match, struct list *said, struct error *err)
{
	struct list names = {0}, before = {0};
	bool was_asked = false;

	if (match->twins->pinned_by == PINNED_BY_LOCK &&
	    match->foreign->pinned_by == PINNED_BY_LOCK)
		return 0;
	LIST_EACH (const struct task, task, match->tasks) {
		list_add(&names, paired_name(match, task));
		list_add(&before, checksums(&task->pin));
		was_asked |= task->pinned_by == PINNED_BY_SOURCE;
	}
	if (was_asked && match->twins->source->reconcile(match, said, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count && i < before.count; i++) {
		struct task *task = match->tasks.items[i];

		if (!was_asked)
			recall(task, names.items[i]);
		else if (!equal(checksums(&task->pin), before.items[i]) &&
			 remember(task, names.items[i], err) < 0)
			return -1;
	}
	return 0;
}

static int prefer_pairs(const struct list *tasks, struct error *err)
{
	struct list said = {0};

	LIST_EACH (struct task, task, *tasks) {
		if (!task->source->matches || !layer_text(task->layer, "twins") ||
		    !task->pin.files.count)
			continue;
		LIST_EACH (const struct match, match, task->source->matches(task))
			if (reconcile(match, &said, err) < 0)
				return -1;
	}
	return 0;
}

/* The box's own lock, or that of the layers of --with. */
static struct lock lock_of(const struct box *box, const struct list *tasks, bool is_of_with)
{
	struct lock lock = {.boxes = is_of_with ? json_object() : shipped_describe(box->shipped)};

	LIST_EACH (const struct task, task, *tasks)
		if (!task->is_unresolved && (is_of_with ? task->layer->is_from_with_option
							: !task->layer->is_from_command_line))
			list_add(&lock.pins, &task->pin);
	return lock;
}

static const char *format_pins(const struct lock *lock)
{
	struct lock pinned = {0};

	LIST_EACH (const struct pin, pin, lock->pins)
		if (pin->files.count)
			list_add(&pinned.pins, pin);
	return lock_format(&pinned);
}

/* A lock of format 1 counts if it pins the same files. */
static bool is_written(const char *file, struct lock lock)
{
	struct lock written;

	return path_exists(file) && lock_read(file, &written, IGNORED) == 0 &&
	       (!written.boxes || json_equal(written.boxes, lock.boxes)) &&
	       equal(format_pins(&written), format_pins(&lock));
}

bool resolve_is_locked(const struct box *box, const struct list *tasks)
{
	const char *with = with_lock(box);

	return is_written(box->lock, lock_of(box, tasks, false)) &&
	       (!with || is_written(with, lock_of(box, tasks, true)));
}

/* As if there were no --with, so that it can have no effect on the box's lock. */
static int resolve_own(struct store *store, const struct box *box, struct list *tasks, bool afresh,
		       struct error *err)
{
	struct list *own = NEW(struct list);
	struct lock old;
	/* A lock without a catalogue gets one only when it changes anyway. */
	bool takes_twins = shipped_locks_catalogue(box->shipped);

	if (lock_read(box->lock, &old, err) < 0 && (old.is_newer || !(afresh || box->is_shipped)))
		return -1;
	LIST_EACH (const struct task, task, *tasks)
		if (!task->layer->is_from_with_option)
			list_add(own, task);
	LIST_EACH (struct task, task, *own) {
		task->tasks = own;
		if (resolve_layer(task, &old, afresh, err) < 0)
			return -1;
		takes_twins |= task->pinned_by != PINNED_BY_LOCK && task->pin.files.count &&
			       !layer_text(task->layer, "path");
	}

	int count = takes_twins ? resolve_twins(own, own, &old, afresh, err) : 0;

	if (count < 0 || prefer_pairs(own, err) < 0)
		return -1;
	if (count)
		list_add(&box->shipped->used, shipped_catalogue(box->shipped));
	LIST_EACH (struct task, task, *own) {
		task->tasks = tasks;
		if (task->layer->is_derived)
			list_add(tasks, task);
	}

	struct lock new = lock_of(box, tasks, false);

	if (!store->is_for_claims)
		store->has_new_lock = afresh || !is_written(box->lock, new);
	if (is_written(box->lock, new) && ((old.boxes && !old.pairs) || !afresh))
		return 0;
	if (box->is_shipped && store_begin(store, err) < 0)
		return -1;
	if (lock_write(box->lock, &new, err) < 0)
		return -1;
	if (afresh || (old.pins.count && !box->is_shipped && !store->is_for_claims))
		notice("wrote %s", box->lock);
	return 0;
}

static int resolve_with(struct store *store, const struct box *box, struct list *tasks,
			const char *file, struct error *err)
{
	/* Jobs that begin together ask the source once, and agree. */
	AUTO_CLOSE int guard = store_guard(store, path_base(file), "the packages of --with", err);
	struct list added = {0};
	struct lock old;

	if (guard < 0)
		return -1;
	lock_read(file, &old, IGNORED); /* a damaged one has no pins */
	LIST_EACH (struct task, task, *tasks) {
		if (!task->layer->is_from_with_option)
			task->pinned_by = PINNED_BY_LOCK;
		else if (resolve_layer(task, &old, false, err) < 0)
			return -1;
		else
			list_add(&added, task);
	}
	if (resolve_twins(tasks, &added, &old, false, err) < 0 || prefer_pairs(tasks, err) < 0)
		return -1;

	struct lock new = lock_of(box, tasks, true);

	return is_written(file, new) ? 0 : lock_write(file, &new, err);
}

int resolve_box(struct store *store, const struct box *box, struct list *tasks, bool afresh,
		struct error *err)
{
	if (resolve_own(store, box, tasks, afresh, err) < 0)
		return -1;

	const char *file = with_lock(box);

	return file ? resolve_with(store, box, tasks, file, err) : 0;
}
