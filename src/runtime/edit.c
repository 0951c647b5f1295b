/* What is added to the config.json of a foreign container. A bundle may come here more than once.
 */
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/sysmacros.h>

#include "box/places.h"
#include "runtime/internal.h"
#include "wrappers/protocol/gpu_glue.h"

/* BuildKit puts it first, if it finds that the machine cannot run the platform. */
#define BUILDKIT_EMULATOR "/dev/.buildkit_qemu_emulator"

static json_t *member(json_t *object, const char *key, json_t *empty)
{
	if (json_object_get(object, key) &&
	    json_typeof(json_object_get(object, key)) == json_typeof(empty))
		json_decref(empty);
	else
		json_object_set_new(object, key, empty);
	return json_object_get(object, key);
}

const char *edit_find_init(const json_t *process)
{
	struct list words = json_texts(json_object_get(process, "args"));

	return words.count > 3 && has_suffix(words.items[0], TOOLS_RUN "/" RUN_INIT)
		       ? words.items[0]
		       : NULL;
}

bool edit_has_namespace(const json_t *config, const char *type, bool is_new)
{
	const json_t *all = json_object_get(json_object_get(config, "linux"), "namespaces");

	for (size_t i = 0; i < json_array_size(all); i++) {
		const char *path = json_text(json_array_get(all, i), "path");

		if (equal(json_text(json_array_get(all, i), "type"), type))
			return !is_new || !path || !*path;
	}
	return false;
}

/* The tracer has to read a process that has become another user, as apt's do; and to keep that
 * right from the command, it needs the second. */
static uint64_t add_capabilities(json_t *sets)
{
	static const struct {
		const char *name;
		int number;
	} wanted[] = {{"CAP_SYS_PTRACE", CAP_SYS_PTRACE}, {"CAP_SETPCAP", CAP_SETPCAP}};
	struct list held = json_texts(json_object_get(sets, "bounding"));
	uint64_t added = 0;

	TABLE_EACH (each, wanted) {
		if (text_in(&held, each->name) || !text_in(&held, "CAP_SETUID") ||
		    prctl(PR_CAPBSET_READ, each->number) != 1)
			continue;
		added |= UINT64_C(1) << each->number;
		LIST_EACH (const char, set, LIST_OF("bounding", "effective", "permitted"))
			json_array_append_new(member(sets, set, json_array()),
					      json_string(each->name));
	}
	return added;
}

static json_int_t id_of(const json_t *process, const char *which)
{
	return json_integer_value(json_object_get(json_object_get(process, "user"), which));
}

void edit_process(json_t *process, const char *init, const char *option, bool may_trace)
{
	json_t *words = member(process, "args", json_array());

	if (edit_find_init(process))
		return;
	if (equal(json_string_value(json_array_get(words, 0)), BUILDKIT_EMULATOR))
		json_array_remove(words, 0);

	uint64_t added = may_trace && id_of(process, "uid") == 0
				 ? add_capabilities(json_object_get(process, "capabilities"))
				 : 0;

	LIST_EACH (const char, word,
		   LIST_OF(format("%llu", (unsigned long long)added), option, init))
		json_array_insert_new(words, 0, json_string(word));
}

/* A mount point in the root would end up in the image, and one in a /dev of the host's on the host.
 */
static const char *choose_home(const json_t *mounts)
{
	const char *home = "";

	for (size_t i = 0; i < json_array_size(mounts); i++) {
		const json_t *mount = json_array_get(mounts, i);
		const char *place = json_text(mount, "destination");

		if (place && equal(path_clean(place), TOOLS_ASIDE))
			home = equal(json_text(mount, "type"), "tmpfs") ? TOOLS_ASIDE : "";
	}
	return home;
}

static void remove_own(json_t *items, const char *key)
{
	for (size_t i = json_array_size(items); i--;) {
		const char *path = json_text(json_array_get(items, i), key);

		if (path && (has_suffix(path, TOOLS_FOLDER) || strstr(path, TOOLS_RUN) ||
			     has_suffix(path, TOOLS_PAIRS)))
			json_array_remove(items, i);
	}
}

static void add_bind(json_t *mounts, const char *source, const char *place)
{
	json_array_append_new(mounts, json_pack("{ss ss so s[ssss]}", "destination", place, "type",
						"bind", "source", json_any_text(source), "options",
						"bind", "ro", "nosuid", "nodev"));
}

static void add_device(json_t *system, const char *path)
{
	json_t *devices = member(system, "devices", json_array());
	struct stat status;

	for (size_t i = 0; i < json_array_size(devices); i++)
		if (equal(json_text(json_array_get(devices, i), "path"), path))
			return;
	if (stat(path, &status) < 0 || !S_ISCHR(status.st_mode))
		return;

	int first = (int)major(status.st_rdev), second = (int)minor(status.st_rdev);

	json_array_append_new(devices,
			      json_pack("{ss ss si si si}", "path", path, "type", "c", "major",
					first, "minor", second, "fileMode", 0666));
	if (json_object_get(json_object_get(system, "resources"), "devices"))
		json_array_append_new(
			member(json_object_get(system, "resources"), "devices", json_array()),
			json_pack("{sb ss si si ss}", "allow", true, "type", "c", "major", first,
				  "minor", second, "access", "rw"));
}

static void add_gpu(json_t *config, const struct gpu_driver *driver, const char *run)
{
	for (char **each = list_argv(&driver->libraries); *each; each += 2)
		add_bind(json_object_get(config, "mounts"), each[1],
			 format("%s/" RUN_DRIVER "/%s", run, each[0]));
	LIST_EACH (const char, device, driver->devices)
		add_device(member(config, "linux", json_object()), device);
}

static void add_hook(const struct bundle *bundle, const char *home, const char *init)
{
	json_t *hooks = member(member(bundle->config, "hooks", json_object()), "createContainer",
			       json_array());
	struct list words = LIST_OF(init, HOOK_OPTION, bundle->root, home,
				    link_read(AT_FDCWD, "/proc/self/ns/user"));

	remove_own(hooks, "path");
	json_array_append_new(hooks, json_pack("{so so}", "path",
					       json_any_text(path_join(bundle->root, init)), "args",
					       json_any_texts(&words)));
}

void edit_config(const struct bundle *bundle, const struct plan *plan, const struct orders *orders)
{
	json_t *mounts = member(bundle->config, "mounts", json_array());
	json_t *process = member(bundle->config, "process", json_object());
	const char *home = choose_home(mounts), *run = format("%s" TOOLS_RUN, home);
	const char *init = path_join(run, RUN_INIT);

	remove_own(mounts, "destination");
	add_bind(mounts, path_join(plan->view, VIEW_ROOT TOOLS_FOLDER),
		 format("%s" TOOLS_FOLDER, home));
	if (plan->pairs)
		add_bind(mounts, plan->pairs, format("%s" TOOLS_PAIRS, home));
	json_array_append_new(mounts,
			      json_pack("{ss ss ss s[sssss]}", "destination", run, "type", "tmpfs",
					"source", "tmpfs", "options", "nosuid", "nodev", "mode=755",
					format("uid=%lld", id_of(process, "uid")),
					format("gid=%lld", id_of(process, "gid"))));
	add_bind(mounts, path_absolute("/proc/self/exe"), init);
	add_bind(mounts, path_join(bundle->folder, BUNDLE_SOCKET), path_join(run, RUN_OUTSIDE));
	add_gpu(bundle->config, &plan->gpu, run);
	/* Any other namespace's binfmt_misc also serves processes that are not ours. */
	if (edit_has_namespace(bundle->config, "user", true) && plan->exec_mode != EXEC_TRACE)
		add_hook(bundle, home, init);
	edit_process(process, init, INIT_OPTION, !orders->has_binfmt);
}
