#include "fetch/fetch.h"
#include "sources/apt/apt.h"

#define KEPT_SETTINGS                                                                               \
	"Acquire::http*|Acquire::Check-*|Acquire::Max-*Time*|Acquire::ForceIPv*|Acquire::Retries*|" \
	"Dir::Etc::netrc*"

/* apt reads this file first, so it can turn off all the others, with their hooks and pins. */
static const char own_settings[] = "Dir::Etc::main \"/dev/null\";\n"
				   "Dir::Etc::parts \"/dev/null\";\n"
				   "Dir::Etc::sourceparts \"/dev/null\";\n"
				   "Dir::Etc::preferences \"/dev/null\";\n"
				   "Dir::Etc::preferencesparts \"/dev/null\";\n"
				   "Dir::Etc::trusted \"/dev/null\";\n"
				   "Dir::Cache::srcpkgcache \"\";\n"
				   "Debug::NoLocking \"true\";\n"
				   "APT::Sandbox::User \"root\";\n"
				   "APT::Install-Recommends \"false\";\n"
				   "APT::Cmd::Pattern-Only \"true\";\n"
				   "APT::Update::Error-Mode \"any\";\n"
				   "Acquire::ForceHash \"SHA256\";\n"
				   "Acquire::Languages \"none\";\n"
				   "Acquire::Retries \"2\";\n";

static const struct client list_client = {
	.name = "apt-get",
	.package = "apt",
	.remedy = "check the network, and the layer's mirror, suite, components and keyring",
	.explain = keyring_explain,
};

static const struct client name_client = {
	.name = "apt-get",
	.package = "apt",
	.remedy = "check the names and versions against the layer's suite and components",
	.lacks = "*",
};

static const struct client record_client = {
	.name = "apt-cache",
	.package = "apt",
	.remedy = "run `crossbox lock`, to pin every layer to what the archive has now",
};

static const char *archive_of(const struct task *task, const char *mirror, const char *suite)
{
	return has_suffix(suite, "-security") && !debian_setting(task, "mirror")
		       ? security_archive(mirror)
		       : mirror;
}

const char *debian_source_lines(const struct task *task, const char *type, const char *mirror)
{
	struct list lines = {0};

	if (equal(debian_setting(task, "suite")->value, "flat"))
		return format("%s %s /\n", type, mirror);
	LIST_EACH (const char, suite, setting_words(debian_setting(task, "suite")))
		list_add(&lines, format("%s %s %s %s\n", type, archive_of(task, mirror, suite),
					suite, debian_setting(task, "components")->value));
	return text_join(&lines, "");
}

/* What one state folder is for. Layers that agree in all of it share the downloaded lists. */
struct state {
	struct list sources, keyrings;
	const char *arch, *mirror, *folder;
};

static int add_archive(struct state *state, const struct task *task, const char *type,
		       struct error *err)
{
	state->mirror = task_mirror(task) ? task_mirror(task) : host_debian_mirror(task->store);
	if (!state->mirror)
		return fail(err,
			    "%s: this machine knows no Debian mirror for layer '%s'\n"
			    "set " DEBIAN_MIRROR_VARIABLE " to one, or install debootstrap",
			    layer_where(task->layer, NULL), task->layer->name);

	const char *lines = debian_source_lines(task, type, state->mirror);

	text_add_once(&state->sources, lines);
	LIST_EACH (const char, keyring, keyrings_of(task))
		text_add_once(&state->keyrings, keyring);
	return 0;
}

static int prepare(const struct task *task, const struct state *state, struct error *err)
{
	const char *folder = state->folder;
	const char *settings =
		format("%s%s", own_settings, host_apt_settings(task->store, KEPT_SETTINGS));

	if (folder_make(path_join(folder, "lists/partial")) < 0 ||
	    folder_make(path_join(folder, "archives/partial")) < 0 ||
	    folder_make(path_join(folder, "keys")) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, "status"), "", 0600) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, "apt.conf"), settings, 0600) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, "sources.list"), text_join(&state->sources, ""),
		       0600) < 0)
		return fail_errno(err, "cannot write in %s", folder);
	for (size_t i = 0; i < state->keyrings.count; i++)
		if (keyring_copy(task, state->keyrings.items[i],
				 format("%s/keys/%zu.gpg", folder, i), err) < 0)
			return -1;
	return 0;
}

static struct process apt_tool(const struct state *state, const char *program)
{
	static const char *const places[][2] = {
		{"Dir::State", ""},
		{"Dir::State::status", "status"},
		{"Dir::Cache", ""},
		{"Dir::Etc::sourcelist", "sources.list"},
		{"Dir::Etc::trustedparts", "keys"},
	};
	struct process process = apt_command(program, state->folder);

	process.folder = state->folder;
	list_add(&process.env, format("APT_CONFIG=%s/apt.conf", state->folder));
	LIST_ADD(&process.argv, "-o", format("APT::Architecture=%s", state->arch), "-o",
		 format("APT::Architectures=%s", state->arch));
	for (size_t i = 0; i < COUNT_OF(places); i++)
		LIST_ADD(&process.argv, "-o",
			 format("%s=%s/%s", places[i][0], state->folder, places[i][1]));
	return process;
}

static int fail_again(const char *failure, struct error *err)
{
	error_set(err, 0, "%s", failure);
	err->code = strstr(failure, "does not have a Release file") ? ENOMEDIUM : 0;
	return -1;
}

/* A failure is kept too, so that it is waited for only once. */
static int update(struct task *task, struct state *state, struct error *err)
{
	struct list facts = LIST_OF(state->arch, text_join(&state->sources, ""));
	char *output;

	list_append(&facts, state->keyrings);
	state->folder = path_join(task->store->staging, store_name_for(&facts));

	const char *mark = path_join(state->folder, "failure");
	const char *failure = file_read_text(mark, sizeof(err->text));

	if (failure)
		return fail_again(failure, err);
	if (path_exists(state->folder))
		return 0;

	struct process process = apt_tool(state, "apt-get");

	LIST_ADD(&process.argv, "-qq", "update");
	if (prepare(task, state, err) == 0 &&
	    client_run(task, &list_client, process, &output, err) == 0)
		return 0;
	file_write(AT_FDCWD, mark, err->text, 0600);
	return err->code ? -1 : fail_again(format("%s", err->text), err);
}

/* 'URL' NAME_VERSION_ARCH.deb SIZE SHA256:DIGEST */
static bool parse_line(const char *line, struct pinned_file *file)
{
	const char *end = strrchr(line, '\'');

	if (*line != '\'' || end == line)
		return false;

	struct list words = text_split(end + 1, " ");

	if (words.count < 2 || !parse_number(words.items[1], INT64_MAX, &file->size))
		return false;
	file->url = text_copy(line + 1, (size_t)(end - line - 1));
	file->name = url_decode(words.items[0]);
	file->sha256 = words.count > 2 ? after_prefix(words.items[2], "SHA256:") : NULL;

	struct list parts = text_split(file->name, "_");

	if (parts.count < 2)
		return false;

	const char *version = parts.items[1];
	const char *suffix = strstr(version, strstr(version, ".orig") ? ".orig" : ".tar.");

	file->package = parts.items[0];
	file->version = suffix ? text_copy(version, (size_t)(suffix - version)) : version;
	return true;
}

static int open_state(struct task *task, const struct apt_query *query, struct state *state,
		      struct error *err)
{
	*state = (struct state){.arch = task->layer->arch->debian};
	LIST_EACH (const struct task, lower, query->lower)
		if (add_archive(state, lower, query->type, err) < 0)
			return -1;
	return add_archive(state, task, query->type, err) < 0 ? -1 : update(task, state, err);
}

int aptget_show(struct task *task, char **records, struct error *err)
{
	struct apt_query query = apt_query_of(task);
	struct state state;

	if (open_state(task, &query, &state, err) < 0)
		return -1;

	struct process process = apt_tool(&state, "apt-cache");

	LIST_ADD(&process.argv, "show", "--");
	LIST_EACH (const struct pinned_file, file, task->pin.files)
		list_add(&process.argv, file->package);
	return client_run(task, &record_client, process, records, err);
}

int aptget_pin(struct task *task, const struct apt_query *query, struct error *err)
{
	struct state state;
	char *output;

	if (open_state(task, query, &state, err) < 0)
		return -1;

	struct process process = apt_tool(&state, "apt-get");

	LIST_ADD(&process.argv, "-q", "--yes", "--print-uris");
	list_append(&process.argv, query->command);
	if (client_run(task, &name_client, process, &output, err) < 0)
		return -1;
	LIST_EACH (const char, line, text_split(output, "\n")) {
		struct pinned_file file = {0};

		if (parse_line(line, &file) && query->wants(task, &file) &&
		    task_pin(task, state.mirror, file, err) < 0)
			return -1;
	}
	task_sort_files(task);
	return 0;
}
