#include "box/keys.h"

#include "base/digest.h"
#include "base/platform_tag.h"
#include "wrappers/protocol/tools.h"

enum value_kind {
	TEXT,
	NAMES,
	CHANNELS,
	WORDS,
	FLAG,
	CHOICE,
	ARCH,
	HOST_PATH,
	BOX_PATH,
	URL,
	SHA256,
	POLICY,
	/* In [run], where an allowance takes the place of confinement to the file's folder. */
	ANY_HOST_PATH,
	BINDS,
	START_FOLDER,
};

struct key {
	const char *name;
	enum value_kind kind;
	enum key_stage stage;
	const char *sources;   /* those that take it */
	const char *needed_by; /* those that cannot do without it */
	const char *choices;
	bool named_only; /* not for a box file that was merely found */
	bool reaches_host;
	const char *harmless;	 /* the values with which it does not */
	bool is_harmless_inside; /* nor with a path in the box file's folder */
};

static const struct key box_keys[] = {
	{.name = "format", .kind = TEXT},      {.name = "from", .kind = TEXT},
	{.name = "description", .kind = TEXT}, {.name = "arch", .kind = ARCH},
	{.name = "under", .kind = BOX_PATH},   {.name = "wine", .kind = BOX_PATH},
	{.name = "with", .kind = NAMES},       {.name = "policy", .kind = POLICY},
};

/* Each is the option of that name in run/options.c, whose reader checks the value. */
static const struct key run_keys[] = {
	{"bind", BINDS, .reaches_host = true},
	{"ro-bind", BINDS, .reaches_host = true},
	{"top", FLAG, .reaches_host = true, .harmless = KEY_FALSE},
	{"chdir", START_FOLDER, .reaches_host = false},
	{"env", WORDS, .reaches_host = true},
	{"ignore-env", WORDS, .reaches_host = false},
	{"scratch", WORDS, .reaches_host = false},
	{"net", FLAG, .reaches_host = true, .harmless = KEY_FALSE},
	{"hostname", TEXT, .reaches_host = false},
	/* User 0 can leave a set-user-id file. */
	{"uid", TEXT, .reaches_host = true, .harmless = "[1-9]*"},
	{"gid", TEXT, .reaches_host = false},
	{"persist", ANY_HOST_PATH, .reaches_host = true},
	{"writable", FLAG, .reaches_host = false},
	{"cache", ANY_HOST_PATH, .reaches_host = true, .is_harmless_inside = true},
	{"cache-size", TEXT, .reaches_host = false},
	{"exec", TEXT, .reaches_host = false},
	{"isolation", TEXT, .reaches_host = true, .harmless = "auto|namespace"},
	{"emulate", FLAG, .reaches_host = false},
	{"cpu", TEXT, .reaches_host = false},
	{"timeout", TEXT, .reaches_host = false},
	{"memory", TEXT, .reaches_host = false},
	{"pids", TEXT, .reaches_host = false},
	{"tmpfs-size", TEXT, .reaches_host = false},
	{"gpu", FLAG, .reaches_host = true, .harmless = KEY_FALSE},
	{"stats", FLAG, .reaches_host = false},
};

static const struct key layer_keys[] = {
	{"source", CHOICE, KEY_RESOLVE, "*", "*",
	 .choices = "apt|wheel|redist|apk|oci|tar|dir|build|conda|text|rpm"},
	{"arch", ARCH, KEY_RESOLVE, .sources = "*"},
	{"packages", NAMES, KEY_RESOLVE, "apt|wheel|redist|apk|build|conda|rpm",
	 .needed_by = "apt|wheel|redist|apk|build|conda|rpm"},
	{"suite", NAMES, KEY_RESOLVE, .sources = "apt|apk|build"},
	{"components", NAMES, KEY_RESOLVE, .sources = "apt|apk|build|rpm"},
	{"depends", FLAG, KEY_RESOLVE, .sources = "apt|wheel|apk|conda|rpm"},
	{"mirror", URL, KEY_RESOLVE, "apt|wheel|redist|apk|build|conda|rpm", .needed_by = "rpm"},
	{"keyring", HOST_PATH, KEY_RESOLVE, "apt|apk|build|rpm", .needed_by = "apk|rpm"},
	{"whole", FLAG, KEY_RESOLVE, .sources = "build"},
	{"python", NAMES, KEY_RESOLVE, .sources = "wheel"},
	{"release", NAMES, KEY_RESOLVE, .sources = "redist"},
	{"follows", NAMES, KEY_RESOLVE, .sources = "wheel|redist|conda"},
	{"channels", CHANNELS, KEY_RESOLVE, .sources = "conda"},
	{"glibc", NAMES, KEY_RESOLVE, .sources = "conda"},
	{"image", TEXT, KEY_RESOLVE, .sources = "oci", .named_only = true},
	{"config", BOX_PATH, KEY_RESOLVE, .sources = "oci"},
	{"tag", NAMES, KEY_RESOLVE, .sources = "oci"},
	{"path", HOST_PATH, KEY_RESOLVE, "tar|dir|oci", .needed_by = "dir"},
	{"url", URL, KEY_RESOLVE, .sources = "tar"},
	{"sha256", SHA256, KEY_RESOLVE, .sources = "tar"},
	{"builder", TEXT, KEY_UNPACK, "build", "build", .named_only = true},
	{"run", TEXT, KEY_UNPACK, "build", "build", .named_only = true},
	{"lines", WORDS, KEY_UNPACK, "text", .needed_by = "text"},
	{"omit", WORDS, KEY_UNPACK, .sources = "apt"},
	{"subdir", TEXT, KEY_UNPACK, .sources = "*"},
	{"include", WORDS, KEY_UNPACK, .sources = "*"},
	{"exclude", WORDS, KEY_UNPACK, .sources = "*"},
	{"layout", CHOICE, KEY_UNPACK, "*", .choices = "cuda|old-glibc|manylinux_2_28"},
	{"version", TEXT, KEY_UNPACK, .sources = "tar|dir|oci"},
	{"mount", BOX_PATH, KEY_ASSEMBLE, .sources = "*"},
	{"links", WORDS, KEY_ASSEMBLE, .sources = "*"},
	{"licence", TEXT, KEY_ASSEMBLE, .sources = "*"},
	{"role", CHOICE, KEY_ASSEMBLE, "*",
	 .choices = "emulator|" TUNED_EMULATOR_ROLE "|runtime|" GPU_ROLE "|" GPU_EMULATOR_ROLE},
	{"headers", WORDS, KEY_ASSEMBLE, .sources = "*"},
	{"runtime", NAMES, KEY_ASSEMBLE, .sources = "*"},
	{"twins", WORDS, KEY_ASSEMBLE, .sources = "*"},
	{"emulate-if", WORDS, KEY_ASSEMBLE, .sources = "*"},
};

static const struct key *find_key(const struct key *keys, size_t count, const char *name,
				  struct list *names)
{
	for (size_t i = 0; i < count; i++) {
		if (equal(keys[i].name, name))
			return &keys[i];
		if (names)
			list_add(names, keys[i].name);
	}
	return NULL;
}

static const struct key *find_in_section(enum section section, const char *name, struct list *names)
{
	if (section == SECTION_BOX)
		return find_key(box_keys, COUNT_OF(box_keys), name, names);
	if (section == SECTION_RUN)
		return find_key(run_keys, COUNT_OF(run_keys), name, names);
	return find_key(layer_keys, COUNT_OF(layer_keys), name, names);
}

static int check_choice(struct setting *setting, struct list choices, struct error *err)
{
	setting->value = lower_case(setting->value);
	if (text_in(&choices, setting->value))
		return 0;
	return fail(err, "%s: unknown %s '%s'\n%s", setting_where(setting), setting->key,
		    setting->value, text_suggest(setting->value, &choices));
}

static int check_arch(struct setting *setting, struct error *err)
{
	struct list names = {0};

	setting->value = lower_case(setting->value);
	if (arch_named(setting->value)) {
		setting->value = arch_named(setting->value)->name;
		return 0;
	}
	for (size_t i = 0; arch_at(i); i++)
		list_add(&names, arch_at(i)->name);
	return fail(err, "%s: there is no emulator for the architecture '%s'\n%s",
		    setting_where(setting), setting->value, text_suggest(setting->value, &names));
}

/* In quotes, the commas of NAME[EXTRA,EXTRA] do not end the word. */
static const char *keep_brackets(const char *value)
{
	if (!strchr(value, '['))
		return value;
	value = text_replace(text_replace(text_replace(value, "\"", ""), "'", ""), ", ", ",");
	return text_replace(text_replace(value, "[", "\"["), "]", "]\"");
}

/* Names are handed to apt and pip, which must not take one for an option, a path or a URL. */
static int check_names(struct setting *setting, const char *signs, struct error *err)
{
	setting->value = keep_brackets(setting->value);

	struct list words = setting_words(setting);

	LIST_EACH (const char, word, words) {
		const char *at = word;

		while (isalnum((unsigned char)*at) || (at > word && *at && strchr(signs, *at)))
			at++;
		if (*at || at == word || strstr(word, "/.."))
			return fail(err,
				    "%s: '%s' is not a name\n"
				    "write names of letters, digits and . + - _, "
				    "with a version after = if you need one",
				    setting_where(setting), word);
	}
	if (!words.count)
		return fail(err, "%s: '%s' has no value\ngive one, or remove the line",
			    setting_where(setting), setting->key);
	setting->value = keep_brackets(text_join(&words, " "));
	return 0;
}

static int check_host_path(const struct setting *setting, struct error *err)
{
	if (!setting->confined_to || path_below(setting_path(setting), setting->confined_to))
		return 0;
	return fail(err,
		    "%s: '%s' leads out of %s\n"
		    "a box file that was found reaches only its own folder; "
		    "if you trust this one, name it with --box",
		    setting_where(setting), setting->value, setting->confined_to);
}

static int check_box_path(struct setting *setting, struct error *err)
{
	const char *clean = path_clean(setting->value);

	if (setting->value[0] != '/' || path_below(clean, TOOLS_FOLDER))
		return fail(err,
			    "%s: '%s' is not a place in the box\n"
			    "write an absolute path outside " TOOLS_FOLDER ", such as /opt/sdk",
			    setting_where(setting), setting->value);
	setting->value = clean;
	return 0;
}

static int check_url(const struct setting *setting, struct error *err)
{
	const char *schemes =
		setting->confined_to ? "http://?*|https://?*" : "http://?*|https://?*|file:///*";

	if (text_matches(setting->value, schemes) && !strpbrk(setting->value, " \t\n"))
		return 0;
	return fail(err,
		    "%s: '%s' is not a URL that this box file may use\n"
		    "write http:// or https://, with %%20 for a space; "
		    "file:// needs the box file named with --box",
		    setting_where(setting), setting->value);
}

static int check_sha256(struct setting *setting, struct error *err)
{
	setting->value = lower_case(setting->value);
	if (is_sha256(setting->value))
		return 0;
	return fail(err, "%s: '%s' is not a SHA-256\nwrite the 64 hex digits that sha256sum prints",
		    setting_where(setting), setting->value);
}

static int check_policy(struct setting *setting, struct error *err)
{
	setting->value = lower_case(setting->value);
	if (platform_tag_parse(setting->value).libc)
		return 0;
	return fail(err,
		    "%s: '%s' is no manylinux or musllinux tag\nwrite one such as manylinux_2_28",
		    setting_where(setting), setting->value);
}

static int check_binds(const struct setting *setting, struct error *err)
{
	if (setting_words(setting).count % 2 == 0)
		return 0;
	return fail(err,
		    "%s: '%s' takes its paths in pairs\n"
		    "write each path of the host, and after it the place in the box",
		    setting_where(setting), setting->key);
}

static int check_value(const struct key *key, struct setting *setting, struct error *err)
{
	switch (key->kind) {
	case NAMES:
		return check_names(setting, ".+-_=~:<>!*[],", err);
	case CHANNELS:
		return check_names(setting, ".-_/", err);
	case FLAG:
		return check_choice(setting, text_split(KEY_TRUE "|" KEY_FALSE, "|"), err);
	case CHOICE:
		return check_choice(setting, text_split(key->choices, "|"), err);
	case ARCH:
		return check_arch(setting, err);
	case HOST_PATH:
		return check_host_path(setting, err);
	case BOX_PATH:
		return check_box_path(setting, err);
	case URL:
		return check_url(setting, err);
	case SHA256:
		return check_sha256(setting, err);
	case POLICY:
		return check_policy(setting, err);
	case BINDS:
		return check_binds(setting, err);
	default:
		return 0;
	}
}

static int check_variable(const struct setting *setting, struct error *err)
{
	const char *at = setting->key;

	while (isalpha((unsigned char)*at) || *at == '_' ||
	       (at > setting->key && isdigit((unsigned char)*at)))
		at++;
	if (!*at && at > setting->key)
		return 0;
	return fail(err, "%s: '%s' is not a variable's name\nuse letters, digits and _",
		    setting_where(setting), setting->key);
}

/* Quotes around a whole value are not part of it. Lists keep theirs for setting_words. */
static void unquote(struct setting *setting)
{
	const char *value = setting->value;

	if ((*value == '"' || *value == '\'') && value[1] &&
	    strchr(value + 1, *value) == value + strlen(value) - 1)
		setting->value = text_copy(value + 1, strlen(value) - 2);
}

int key_check(enum section section, struct setting *setting, struct error *err)
{
	struct list names = {0};

	if (section == SECTION_ENV) {
		unquote(setting);
		return check_variable(setting, err);
	}

	const struct key *key = find_in_section(section, setting->key, &names);

	if (!key && section == SECTION_RUN && equal(setting->key, "with"))
		return fail(err, "%s: 'with' changes the box itself\nmove the line to [box]",
			    setting_where(setting));
	if (!key)
		return fail(err, "%s: unknown key '%s'\n%s", setting_where(setting), setting->key,
			    text_suggest(setting->key, &names));
	if (key->kind != WORDS && key->kind != BINDS)
		unquote(setting);
	if (!*setting->value)
		return fail(err, "%s: '%s' has no value\ngive one, or remove the line",
			    setting_where(setting), setting->key);
	if (key->named_only && setting->confined_to)
		return fail(err,
			    "%s: a box file that was found may not use '%s'\n"
			    "if you trust this one, name it with --box",
			    setting_where(setting), setting->key);
	return check_value(key, setting, err);
}

bool key_reaches_host(const struct setting *setting)
{
	const struct key *key = find_in_section(SECTION_RUN, setting->key, NULL);

	if (key->is_harmless_inside && !is_address(setting->value) &&
	    path_below(setting_path(setting),
		       setting->confined_to ? setting->confined_to : path_folder(setting->file)))
		return false;
	return key->reaches_host && !(key->harmless && text_matches(setting->value, key->harmless));
}

struct list key_run_values(const struct setting *setting)
{
	enum value_kind kind = find_in_section(SECTION_RUN, setting->key, NULL)->kind;
	struct list values = {0};
	struct setting host = *setting;

	if (kind == WORDS || kind == BINDS)
		values = setting_words(setting);
	else if (kind == ANY_HOST_PATH && !is_address(setting->value))
		list_add(&values, setting_path(setting));
	else if (kind == START_FOLDER && *setting->value != '/')
		list_add(&values, path_join(path_folder(setting->file), setting->value));
	else if (kind != FLAG || text_matches(setting->value, KEY_TRUE))
		list_add(&values, setting->value);
	for (size_t i = 0; kind == BINDS && i < values.count; i += 2) {
		host.value = values.items[i];
		values.items[i] = (void *)setting_path(&host);
	}
	return values;
}

/* Sources that take their files from exactly one of two keys. */
static const struct {
	const char *source, *one, *other;
} alternatives[] = {{"tar", "path", "url"}, {"oci", "path", "image"}};

int key_check_layer(const struct layer *layer, struct error *err)
{
	const char *source = layer->source ? layer->source : "";

	TABLE_EACH (key, layer_keys) {
		bool is_set = layer_text(layer, key->name) != NULL;

		if (is_set && !text_matches(source, key->sources))
			return fail(err,
				    "%s: the source '%s' has no use for '%s'\n"
				    "remove the line; it is for %s",
				    layer_where(layer, key->name), source, key->name,
				    text_replace(key->sources, "|", ", "));
		if (!is_set && key->needed_by && text_matches(source, key->needed_by))
			return fail(err, "%s: layer '%s' lacks '%s'\nadd a line '%s = ...' to it",
				    layer_where(layer, NULL), layer->name, key->name, key->name);
	}
	if (equal(source, "redist") && !layer_text(layer, "release") &&
	    !layer_text(layer, "follows"))
		return fail(err, "%s: layer '%s' lacks 'release'\nadd a line 'release = ...' to it",
			    layer_where(layer, NULL), layer->name);
	if (layer_text(layer, "emulate-if") && !layer_text(layer, "twins"))
		return fail(err,
			    "%s: layer '%s' has no twins, so 'emulate-if' has no use\n"
			    "move the line to the layer that has 'twins'",
			    layer_where(layer, "emulate-if"), layer->name);
	TABLE_EACH (row, alternatives)
		if (equal(source, row->source) &&
		    !layer_text(layer, row->one) == !layer_text(layer, row->other))
			return fail(err,
				    "%s: layer '%s' needs either '%s' or '%s'\ngive exactly one",
				    layer_where(layer, NULL), layer->name, row->one, row->other);
	return 0;
}

const char *layer_digest_from(const struct layer *layer, enum key_stage first, enum key_stage last)
{
	struct list lines = {0};
	struct digest digest = digest_start();

	LIST_EACH (const struct setting, setting, layer->settings) {
		const struct key *key =
			find_key(layer_keys, COUNT_OF(layer_keys), setting->key, NULL);

		if (key && key->stage >= first && key->stage <= last && key->kind != ARCH)
			list_add(&lines, format("%s=%s", setting->key, setting->value));
	}
	text_sort(&lines);
	digest_add_text(&digest, layer->arch->name);
	LIST_EACH (const char, line, lines)
		digest_add_text(&digest, line);
	return digest_finish(&digest);
}

const char *layer_digest(const struct layer *layer, enum key_stage stage)
{
	return layer_digest_from(layer, KEY_RESOLVE, stage);
}
