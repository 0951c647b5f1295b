/* The variables of a box: how one file's [env] changes those that it inherits. */
#include "box/boxfile.h"

/* What stands between the items of a variable. The first row that matches counts. */
static const struct {
	const char *names, *separator;
} separators[] = {
	{"CUDAARCHS|WINEPATH|WINEDLLOVERRIDES|SKBUILD_CMAKE_ARGS|SKBUILD_CMAKE_DEFINE", ";"},
	{"*PATH|*_DIRS|PKG_CONFIG_LIBDIR|LD_PRELOAD|GLIBC_TUNABLES", ":"},
	{"no_proxy|NO_PROXY", ","},
};

static const char *separator_of(const char *name)
{
	TABLE_EACH (row, separators)
		if (text_matches(name, row->names))
			return row->separator;
	return " ";
}

/* An empty item in a search path would be the working folder. */
static const char *extended(const char *old, const struct setting *setting)
{
	const char *separator = *old && *setting->value ? separator_of(setting->key) : "";

	if (setting->change == CHANGE_APPEND)
		return format("%s%s%s", old, separator, setting->value);
	return format("%s%s%s", setting->value, separator, old);
}

/* 'path' is another variable than the inherited PATH, and is hardly ever meant. Proxy settings
 * do come in both spellings. */
static int check_letter_case(const struct setting *setting, const struct list *inherited,
			     struct error *err)
{
	LIST_EACH (const struct setting, older, *inherited) {
		if (strcasecmp(setting->key, older->key) == 0 && !equal(setting->key, older->key) &&
		    !strcasestr(older->key, "_proxy"))
			return fail(err,
				    "%s: letter case counts in a variable's name, "
				    "so '%s' would not change '%s'\ndid you mean '%s'?",
				    setting_where(setting), setting->key, older->key, older->key);
	}
	return 0;
}

static void apply(struct list *env, const struct setting *setting)
{
	struct setting *known = (struct setting *)setting_find(env, setting->key);
	const char *unset = equal(setting->key, "PATH") ? USUAL_PATH : "";
	struct setting changed = *setting;

	if (setting->change != CHANGE_REPLACE)
		changed.value = extended(known ? known->value : unset, setting);
	if (!known) {
		known = NEW(struct setting);
		list_add(env, known);
	}
	*known = changed;
}

int variables_inherit(struct list *env, const struct list *own, struct error *err)
{
	LIST_EACH (const struct setting, setting, *own)
		if (check_letter_case(setting, env, err) < 0)
			return -1;
	LIST_EACH (const struct setting, setting, *own)
		apply(env, setting);
	return 0;
}
