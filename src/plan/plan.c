#include "plan/plan.h"

void plan_init(struct plan *plan)
{
	*plan = (struct plan){.uid = geteuid(),
			      .gid = getegid(),
			      .streams = {-1, -1, -1},
			      .status_fd = -1,
			      .notices = -1};
}

struct mount *plan_mount(struct plan *plan, enum mount_kind kind, const char *host,
			 const char *guest)
{
	struct mount *mount = MAKE(struct mount, .kind = kind, .host = host, .guest = guest);

	list_add(&plan->mounts, mount);
	return mount;
}

const struct mount *plan_mount_at(const struct plan *plan, const char *guest)
{
	const struct mount *found = NULL;

	LIST_EACH (const struct mount, mount, plan->mounts)
		if (path_below(guest, mount->guest) &&
		    (!found || path_below(mount->guest, found->guest)))
			found = mount;
	return found;
}

void plan_protect(struct plan *plan, const char *folder)
{
	for (size_t i = 0, count = plan->mounts.count; i < count; i++) {
		const struct mount *mount = plan->mounts.items[i];
		const char *below = path_below(folder, mount->host);

		if (mount->kind == MOUNT_WRITABLE && below && *below && path_exists(folder))
			plan_mount(plan, MOUNT_READ_ONLY, folder, path_join(mount->guest, below))
				->is_precaution = true;
	}
}

const char *exec_mode_name(enum exec_mode mode)
{
	return text_split(EXEC_MODE_NAMES, "|").items[mode];
}

static void **env_find(const struct list *env, const char *name)
{
	size_t length = strcspn(name, "=");

	for (size_t i = 0; i < env->count; i++)
		if (strncmp(env->items[i], name, length) == 0 &&
		    ((char *)env->items[i])[length] == '=')
			return &env->items[i];
	return NULL;
}

void env_set(struct list *env, const char *setting)
{
	void **found = env_find(env, setting);

	if (found)
		*found = (void *)setting;
	else
		list_add(env, setting);
}

const char *env_get(const struct list *env, const char *name)
{
	void **found = env_find(env, name);

	return found ? (char *)*found + strlen(name) + 1 : NULL;
}

bool env_is_chosen(const struct list *env, const char *name)
{
	return env_get(env, name) && !equal(env_get(env, name), getenv(name));
}

const char *plan_home(const struct plan *plan)
{
	return plan->uid == 0 ? "/root" : "/home/" BOX_USER;
}

static const char *relocate_value(const char *value, const char *root)
{
	struct list items = {0};

	for (const char *at = value; at;) {
		size_t length = strcspn(at, ":");
		const char *item = text_copy(at, length), *inside = format("%s%s", root, item);

		list_add(&items, item[0] == '/' && item[1] && path_exists(inside) ? inside : item);
		at = at[length] ? at + length + 1 : NULL;
	}
	return text_join(&items, ":");
}

/* A folder of PATH that the box lacks would otherwise be the host's. */
static const char *relocate_setting(const char *setting, const char *root)
{
	const char *value = strchr(setting, '=') + 1;

	if (after_prefix(setting, "PATH="))
		return format("PATH=%s",
			      text_replace(format(":%s", value), ":/", format(":%s/", root)) + 1);
	return format("%.*s%s", (int)(value - setting), setting, relocate_value(value, root));
}

struct list plan_environment(const struct plan *plan, const char *root)
{
	struct list env = {0};

	LIST_EACH (const char, setting, plan->box_env)
		env_set(&env, *root ? relocate_setting(setting, root) : setting);
	LIST_EACH (const char, setting, plan->env)
		env_set(&env, setting);
	return env;
}

const char *jobserver_fifo(const char *flags, char **fifo)
{
	static const char option[] = "--jobserver-auth=";
	const char *variables = strstr(flags, " -- "), *value = NULL;

	for (const char *at = flags; (at = strstr(at, option)) && (!variables || at < variables);)
		value = at += strlen(option);
	if (!value || !(value = after_prefix(value, "fifo:")))
		return NULL;
	*fifo = allocate(strlen(value) + 1);
	for (char *to = *fifo; *value && *value != ' '; value++) {
		if (*value == '\\' && value[1])
			value++;
		*to++ = *value;
	}
	return value;
}
