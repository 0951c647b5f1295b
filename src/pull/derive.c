/* A box lists packages, and the catalogue gives it layers of twins for them. */
#include "box/keys.h"
#include "pull/steps.h"
#include "twins/catalogue.h"
#include "twins/losses.h"

#define SYSTEM_TWINS "system" TWINS_ENDING
#define LIBRARIES_LAYER "twin-libraries"

/* What one layer of twins is to hold. */
struct wish {
	struct list packages, twins, include;
	bool takes_all;
};

static void set(struct layer *layer, struct setting setting)
{
	struct setting *earlier = (struct setting *)setting_find(&layer->settings, setting.key);

	if (earlier)
		*earlier = setting;
	else if (setting.value)
		list_add(&layer->settings, COPY(&setting));
}

static void set_text(struct layer *layer, const char *key, const char *value)
{
	set(layer, (struct setting){key, value, .file = layer->file, .line = layer->line});
}

static bool holds(const struct task *task, const char *package)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files)
		if (equal(file->package, package))
			return true;
	return false;
}

static bool names(const struct task *task, const char *package)
{
	LIST_EACH (const char, word, layer_words(task->layer, "packages"))
		if (equal(package_plain_name(text_before(word, "=<>!~[")),
			  package_plain_name(package)))
			return true;
	return has_suffix(package, task->box->arch->triplet) && holds(task, package);
}

/* The others in a box of claims are only there for the probes. */
static bool is_claimed(const struct task *task, const char *package)
{
	LIST_EACH (const char, word, layer_words(task->layer, "packages"))
		if (strchr(word, '=') &&
		    equal(package_plain_name(text_before(word, "=")), package_plain_name(package)))
			return true;
	return false;
}

/* Not if the package's files are left out or covered, nor if the box file brings their twins. */
static bool is_wanted(const struct task *task, const char *package, const char *counterpart)
{
	struct list omitted = layer_words(task->layer, "omit");
	bool is_above = false;

	if (task->store->is_for_claims && !is_claimed(task, package))
		return false;
	LIST_EACH (const struct task, other, *task->tasks) {
		if (is_above && task_shares_root(task, other) && holds(other, package))
			return false;
		if (layer_text(other->layer, "twins") && !other->layer->is_derived &&
		    equal(other->layer->mount, task->layer->mount) && names(other, counterpart))
			return false;
		is_above |= other == task;
	}
	return !text_matches(package, text_join(&omitted, "|"));
}

static void add_words(struct list *list, struct list words)
{
	LIST_EACH (const char, word, words)
		text_add_once(list, word);
}

/* Those with and without `depends = no` cannot share a layer. */
static struct wish wish_for(const struct catalogue *catalogue, const struct task *task,
			    bool depends)
{
	struct wish wish = {0};

	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const struct catalogue_row *row =
			catalogue_find(catalogue, task->source->name, file->package);
		const char *counterpart = row ? catalogue_counterpart(row, file->package) : NULL;

		if (!row || equal(catalogue_text(row, "depends"), "no") == depends ||
		    !is_wanted(task, file->package, counterpart) ||
		    (catalogue_text(row, "beside") && !task->store->is_for_claims &&
		     !holds(task, catalogue_text(row, "beside"))))
			continue;
		/* apt's versions are paired afterwards, and the others' by `follows`. */
		text_add_once(&wish.packages, text_matches(task->source->name, "apk|rpm")
						      ? format("%s=%s", counterpart, file->version)
						      : counterpart);
		add_words(&wish.packages, catalogue_words(row, "brings"));
		add_words(&wish.twins, catalogue_words(row, "twins"));
		add_words(&wish.include, catalogue_words(row, "include"));
		wish.takes_all |= !catalogue_text(row, "include");
	}
	return wish;
}

/* A suite of updates lacks what its packages depend on. */
static const char *with_release(const struct setting *suite)
{
	struct list suites = {0};

	LIST_EACH (const char, name, setting_words(suite)) {
		if (text_matches(name, "*-security|*-updates|*-backports"))
			text_add_once(&suites,
				      text_copy(name, (size_t)(strrchr(name, '-') - name)));
		text_add_once(&suites, name);
	}
	return text_join(&suites, " ");
}

static void take_place(struct layer *twins, const struct task *task)
{
	const struct layer *layer = task->layer;

	LIST_EACH (const char, key,
		   LIST_OF("source", "suite", "components", "mirror", "keyring", "channels",
			   "python", "glibc", "subdir")) {
		/* Of the others, a source's `setting` may give what is this machine's. */
		const struct setting *setting = task->source->is_system
							? task_setting(task, key)
							: setting_find(&layer->settings, key);

		if (setting)
			set(twins, *setting);
	}
	if (equal(layer->source, "apt"))
		set_text(twins, "suite", with_release(task_setting(task, "suite")));
	if (equal(layer_text(layer, "layout"), "cuda"))
		set_text(twins, "layout", "cuda");
	if (!task->source->is_system)
		set_text(twins, "follows", layer->name);
}

static struct layer *new_layer(const char *name, const struct layer *foreign)
{
	struct layer *layer = COPY(foreign);

	layer->name = name;
	layer->settings = (struct list){0};
	layer->arch = arch_host();
	layer->is_private = layer->is_derived = true;
	return layer;
}

static int add_layer(struct box *box, struct layer *layer, struct list *added, struct error *err)
{
	LIST_EACH (const struct layer, change, box->twin_changes)
		if (equal(change->name, layer->name))
			LIST_EACH (const struct setting, setting, change->settings)
				set(layer, *setting);
	if (equal(layer_text(layer, "twins"), "none"))
		return 0;
	layer->source = layer_text(layer, "source");
	/* The catalogue may be a lock's, and that may come from anywhere. */
	if (key_check(SECTION_LAYER, (struct setting *)setting_find(&layer->settings, "packages"),
		      err) < 0 ||
	    key_check_layer(layer, err) < 0)
		return -1;
	list_add(&box->layers, layer);
	list_add(added, layer);
	return 0;
}

/* For twins that bring no C library: the system's twins have one, unless it is musl. */
static int add_runtime(struct box *box, struct layer *twins, struct list *added, struct error *err)
{
	const struct layer *system = box_layer(box, SYSTEM_TWINS);

	if (system && equal(system->source, "apt") && !layer_text(system, "runtime")) {
		set_text(twins, "runtime", SYSTEM_TWINS);
		return 0;
	}
	set_text(twins, "runtime", LIBRARIES_LAYER);
	if (box_layer(box, LIBRARIES_LAYER))
		return 0;

	struct layer *layer = new_layer(LIBRARIES_LAYER, twins);

	set_text(layer, "source", "apt");
	set_text(layer, "role", "runtime");
	set_text(layer, "suite", "bookworm");
	set_text(layer, "packages", "libc6 libstdc++6 libzstd1 zlib1g");
	set_text(layer, "include", format("usr/lib/%s", arch_host()->triplet));
	return add_layer(box, layer, added, err);
}

static int derive_one(struct box *box, const struct task *task, const struct wish *wish,
		      bool depends, struct list *added, struct error *err)
{
	const char *name = format("%s" TWINS_ENDING, task->layer->name);

	while (box_layer(box, name))
		name = format("%s+", name);

	struct layer *twins = new_layer(name, task->layer);

	take_place(twins, task);
	set_text(twins, "packages", text_join(&wish->packages, " "));
	set_text(twins, "twins", text_join(&wish->twins, " "));
	set_text(twins, "include", wish->takes_all ? NULL : text_join(&wish->include, " "));
	if (!depends && task->source != &source_redist)
		set_text(twins, "depends", "no");
	if ((!depends || !task->source->is_system) && add_runtime(box, twins, added, err) < 0)
		return -1;
	return add_layer(box, twins, added, err);
}

int twins_derive(struct box *box, const struct shipped_text *text, const struct list *tasks,
		 struct list *added, struct error *err)
{
	struct catalogue catalogue;

	/* A twin is probed against its program under qemu. */
	if (!box_layer_in_role(box, "emulator"))
		return 0;
	if (catalogue_parse(text, &catalogue, err) < 0)
		return -1;
	LIST_EACH (const struct task, task, *tasks) {
		if (task->layer->is_private || task->layer->arch != arch_named("aarch64") ||
		    task->layer->arch != box->arch)
			continue;
		for (int depends = 1; depends >= 0; depends--) {
			struct wish wish = wish_for(&catalogue, task, depends);

			if (wish.packages.count &&
			    derive_one(box, task, &wish, depends, added, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* Pins these of the layer's packages in place of all. */
static int resolve_part(struct task *task, const struct list *packages, struct error *err)
{
	const struct layer *whole = task->layer;
	struct layer *part = COPY(whole);

	part->settings = (struct list){0};
	LIST_EACH (const struct setting, setting, whole->settings)
		set(part, *setting);
	set_text(part, "packages", text_join(packages, " "));
	task->layer = part;
	task->pin.files = (struct list){0};

	int result = task->source->resolve(task, err);

	task->layer = whole;
	return result;
}

int packages_offered(struct task *task, struct list *offered, struct error *err)
{
	LIST_EACH (const char, word, layer_words(task->layer, "packages")) {
		struct list one = LIST_OF(word);

		if (resolve_part(task, &one, err) == 0)
			list_add(offered, word);
		else if (err->code != ENOPKG)
			return -1;
	}
	return 0;
}

static void report_absent(const char *packages)
{
	notice("the programs of %s will be emulated: there is no x86_64 build of that version\n" VERSION_REMEDY,
	       packages);
}

int twins_resolve(struct task *task, struct error *err)
{
	struct list all = layer_words(task->layer, "packages"), found = {0};

	if (task->source->resolve(task, err) == 0)
		return 0;
	if (err->code != ENOPKG || all.count == 1 || packages_offered(task, &found, err) < 0 ||
	    !found.count || resolve_part(task, &found, err) < 0)
		return -1;
	LIST_EACH (const char, package, all)
		if (!text_in(&found, package))
			report_absent(package);
	return 0;
}

void twins_report_lack(const struct task *task, const struct error *fault)
{
	const char *packages = text_replace(layer_text(task->layer, "packages"), " ", ", ");

	if (fault->code == ENOPKG)
		return report_absent(packages);
	task->store->lack = format("%s", fault->text);
	if (!task->store->is_for_claims)
		notice("the programs of %s will be emulated until `crossbox pull %s` can fetch their twins\n%s",
		       packages, text_quote(task->box->name), fault->text);
}
