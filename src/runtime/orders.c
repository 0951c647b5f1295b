#include "runtime/orders.h"

#include "box/keys.h"

#define ORDERS_FILE "orders"
#define ANNOTATION "dev.crossbox."
#define FIELDS "{ss? sb sb sb sb sb sb sb ss? ss? sI}"

int orders_write(const struct orders *orders)
{
	json_auto_t *all =
		json_pack(FIELDS, "cpu", orders->cpu, "emulate", orders->emulate, "stats",
			  orders->stats, "gpu", orders->has_gpu, "offline", orders->offline,
			  "binfmt", orders->has_binfmt, "network", orders->shares_network, "shell",
			  orders->opens_shell, "cache", orders->cache.folder, "server",
			  orders->cache.address, "size", (json_int_t)orders->cache.size);

	errno = EILSEQ;
	return all ? json_dump_file(all, path_join(orders->build, ORDERS_FILE), 0) : -1;
}

int orders_read(const char *build, struct orders *orders, struct error *err)
{
	json_auto_t *all = json_load_file(path_join(build, ORDERS_FILE), 0, NULL);

	if (!all)
		return fail(err, "--" BUILD_OPTION " is for `crossbox build` alone\nleave it out");
	*orders = (struct orders){
		build,
		json_text(all, "cpu"),
		.emulate = json_is_true(json_object_get(all, "emulate")),
		.stats = json_is_true(json_object_get(all, "stats")),
		.has_gpu = json_is_true(json_object_get(all, "gpu")),
		.offline = json_is_true(json_object_get(all, "offline")),
		.has_binfmt = json_is_true(json_object_get(all, "binfmt")),
		.shares_network = json_is_true(json_object_get(all, "network")),
		.opens_shell = json_is_true(json_object_get(all, "shell")),
		.cache = {json_text(all, "cache"), json_text(all, "server"),
			  .size = (uint64_t)json_integer_value(json_object_get(all, "size"))},
	};
	return 0;
}

static int read_flag(const char *key, const char *value, bool *flag, struct error *err)
{
	*flag = text_matches(lower_case(value), KEY_TRUE);
	if (*flag || text_matches(lower_case(value), KEY_FALSE))
		return 0;
	return fail(err, "the annotation %s does not take '%s'\nwrite true or false", key, value);
}

int orders_add_annotations(json_t *annotations, struct orders *orders, struct error *err)
{
	const char *key;
	json_t *member;

	json_object_foreach (annotations, key, member) {
		const char *name = after_prefix(key, ANNOTATION),
			   *value = json_text(annotations, key);

		if (!name)
			continue;
		if (!value || !text_matches(name, "emulate|cpu|stats|gpu"))
			return fail(err,
				    "the annotation %s is unknown\nafter " ANNOTATION
				    " write emulate, cpu, stats or gpu",
				    key);
		if (equal(name, "cpu"))
			orders->cpu = value;
		else if (read_flag(key, value,
				   equal(name, "gpu")	  ? &orders->has_gpu
				   : equal(name, "stats") ? &orders->stats
							  : &orders->emulate,
				   err) < 0)
			return -1;
	}
	return 0;
}

/* It may be we who are called runc there, for a daemon that knows no other name. */
static const char *find_other(const char *name)
{
	const char *path = getenv("PATH"), *own = path_absolute("/proc/self/exe");

	LIST_EACH (const char, folder, text_split(path && *path ? path : USUAL_PATH, ":")) {
		const char *found = path_search(name, folder);

		if (found && !equal(path_absolute(found), own))
			return found;
	}
	return NULL;
}

/* runc first: crun refuses a machine with both versions of cgroups. */
const char *runtime_behind(void)
{
	const char *named = getenv(RUNTIME_VARIABLE), *runc = find_other("runc");

	if (named && *named)
		return find_other(named);
	return runc ? runc : find_other("crun");
}
