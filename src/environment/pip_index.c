/* With --net, pip and uv in the box use the caller's package index. */

#include "box/boxfile.h"
#include "environment/environment.h"

enum kind {
	PLAIN,
	PROXY,
	INDEX,	/* chooses where packages come from */
	PLACES, /* the same, by URLs or paths */
	SECRET,
};

static const struct index_setting {
	const char *variable;
	enum kind kind;
} settings[] = {
	{"PIP_INDEX_URL", PLACES},   {"PIP_EXTRA_INDEX_URL", PLACES},
	{"PIP_FIND_LINKS", PLACES},  {"PIP_NO_INDEX", INDEX},
	{"PIP_TRUSTED_HOST", PLAIN}, {"PIP_PROXY", PROXY},
	{"PIP_TIMEOUT", PLAIN},	     {"PIP_DEFAULT_TIMEOUT", PLAIN},
	{"PIP_RETRIES", PLAIN},	     {"PIP_DISABLE_PIP_VERSION_CHECK", PLAIN},
	{"PIP_CLIENT_CERT", SECRET}, {"UV_DEFAULT_INDEX", PLACES},
	{"UV_INDEX_URL", PLACES},    {"UV_EXTRA_INDEX_URL", PLACES},
	{"http_proxy", PROXY},	     {"HTTP_PROXY", PROXY},
	{"https_proxy", PROXY},	     {"HTTPS_PROXY", PROXY},
	{"no_proxy", PLAIN},	     {"NO_PROXY", PLAIN},
	{"all_proxy", PROXY},	     {"ALL_PROXY", PROXY},
};

/* Lowest first. pip is not asked: it takes longer than a whole run, and the host may lack it. */
static struct list pip_files(void)
{
	const char *named = getenv("PIP_CONFIG_FILE"), *home = getenv("HOME");
	const char *shared = getenv("XDG_CONFIG_DIRS"), *own = getenv("XDG_CONFIG_HOME");
	struct list folders = text_split(shared && *shared ? shared : "/etc/xdg", ":"), files = {0};

	if (equal(named, "/dev/null"))
		return files;
	LIST_EACH (const char, folder, folders)
		list_add(&files, path_join(folder, "pip/pip.conf"));
	list_add(&files, "/etc/pip.conf");
	if (home && !(named && path_exists(named))) {
		list_add(&files, path_join(home, ".pip/pip.conf"));
		list_add(&files,
			 path_join(own && *own ? own : path_join(home, ".config"), "pip/pip.conf"));
	}
	if (getenv("VIRTUAL_ENV"))
		list_add(&files, path_join(getenv("VIRTUAL_ENV"), "pip.conf"));
	if (named && *named)
		list_add(&files, named);
	return files;
}

/* "index-url = URL" as PIP_INDEX_URL=URL; NULL if the line is no setting. */
static const char *as_variable(const char *line)
{
	const char *key = line + strspn(line, "-"), *rest = key + strcspn(key, " \t=:");
	char *name = text_copy(key, (size_t)(rest - key));

	rest += strspn(rest, " \t");
	if (!*rest || !strchr("=:", *rest))
		return NULL;
	for (char *at = name; *at; at++)
		*at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
	return format("PIP_%s=%s", name, rest + 1 + strspn(rest + 1, " \t"));
}

static void read_section(const struct list *lines, const char *header, struct list *env)
{
	bool is_inside = false;

	LIST_EACH (const struct line, line, *lines) {
		if (*line->text == '[')
			is_inside = equal(line->text, header);
		else if (is_inside && as_variable(line->text))
			env_set(env, as_variable(line->text));
	}
}

/* A variable holds for all of pip's commands, so their sections are merged. */
static struct list read_pip_files(struct list *remarks)
{
	static const char *const sections[] = {"[global]", "[download]", "[wheel]", "[install]"};
	struct list lines = {0}, env = {0};
	struct error fault;
	size_t size;

	LIST_EACH (const char, file, pip_files()) {
		const char *data = file_read(AT_FDCWD, file, BOX_MOST_BYTES, &size);

		if (data && lines_read(file, data, size, &lines, &fault) < 0)
			list_add(remarks,
				 format("pip's settings are not all passed: %s", fault.text));
	}
	TABLE_EACH (section, sections)
		read_section(&lines, *section, &env);
	return env;
}

/* Without the user, the password and the query. A proxy may lack its scheme. */
static const char *without_secrets(const char *url)
{
	const char *scheme_end = strstr(url, "://"), *start = scheme_end ? scheme_end + 3 : url;
	const char *authority = text_before(start, "/"), *host = start;

	if (strchr(authority, '@'))
		host += strrchr(authority, '@') + 1 - authority;
	else if (strchr(authority, ':') && strchr(start, '@') &&
		 !text_matches(strrchr(authority, ':'), ":[0-9]|:[0-9]*[0-9]"))
		host = strrchr(start, '@') + 1; /* a slash in the password */
	return format("%.*s%.*s", (int)(start - url), url, (int)strcspn(host, "?"), host);
}

static const char *local_path(const char *place)
{
	if (after_prefix(place, "file://"))
		return place + strlen("file://");
	return strstr(place, "://") ? NULL : place;
}

static bool is_empty(const char *path)
{
	mode_t mode = path_mode(path);

	return !mode || (S_ISDIR(mode) && !tree_names(AT_FDCWD, path).count);
}

/* What of the value may pass. An index that the box cannot use is named all the same, so that pip
 * fails there and does not turn to the public one. */
static const char *passable_value(const struct index_setting *setting, const char *value,
				  const struct plan *plan, const char **remark)
{
	struct list kept = {0};
	const char *name = setting->variable;

	LIST_EACH (const char, word, text_split(value, " \t\n")) {
		const char *path = setting->kind == PLACES ? local_path(word) : NULL;

		if (path && !plan_mount_at(plan, path_absolute(path))) {
			if (equal(name, "PIP_FIND_LINKS") && is_empty(path))
				continue;
			*remark = format(
				"%s names %s, which the box does not see: --ro-bind shows it", name,
				path);
		} else if (!path && !equal(without_secrets(word), word)) {
			word = without_secrets(word);
			*remark = format("the password in %s is held back: --env %s passes it",
					 name, name);
		}
		list_add(&kept, word);
	}
	return text_join(&kept, " ");
}

static void pass_setting(const struct request *request, const struct index_setting *setting,
			 const char *value, struct plan *plan, struct list *remarks)
{
	const char *name = setting->variable, *remark = NULL;
	bool is_whole = variable_is_asked_for(request, name);

	if (!is_whole && setting->kind == SECRET) {
		remark =
			format("the key that %s names is held back: --ro-bind and --env %s pass it",
			       name, name);
		value = "";
	} else if (!is_whole && (setting->kind == PLACES || setting->kind == PROXY)) {
		value = passable_value(setting, value, plan, &remark);
	}
	if (*value)
		env_set(&plan->env, format("%s=%s", name, value));
	if (remark && !variable_is_ignored(request, name))
		list_add(remarks, format("%s, --ignore-env %s hides this", remark, name));
}

void pip_index_plan(const struct request *request, struct plan *plan, struct list *remarks)
{
	struct list configured = read_pip_files(remarks), planned = plan_environment(plan, "");
	/* A variable would outrank the file. */
	bool has_own_file = env_is_chosen(&planned, "PIP_CONFIG_FILE");
	bool has_own_index = env_is_chosen(&planned, "PIP_INDEX_URL");

	/* The sandbox gathers the certificates that our variables name. */
	if (env_get(&configured, "PIP_CERT"))
		setenv("PIP_CERT", env_get(&configured, "PIP_CERT"), 0);
	TABLE_EACH (setting, settings) {
		const char *name = setting->variable, *value = getenv(name);
		bool chooses_index = setting->kind == INDEX || setting->kind == PLACES;

		if (!value || !*value)
			value = env_get(&configured, name);
		if (!value || env_get(&planned, name) || (has_own_index && chooses_index) ||
		    (has_own_file && after_prefix(name, "PIP_")))
			continue;
		pass_setting(request, setting, value, plan, remarks);
	}
}
