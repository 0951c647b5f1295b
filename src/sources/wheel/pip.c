#include "fetch/fetch.h"
#include "sources/wheel/wheel.h"

#define PYTHON_BOX "python-host"
#define OLDEST_PIP "22.2" /* the first with --report */

/* Debian 12's Python and glibc. */
#define DEFAULT_PYTHON "3.11"
enum { NEWEST_GLIBC = 36, OLDEST_GLIBC = 5 };

/* pip's own line is too long to be quoted whole, and has every update of every release. */
static int name_releases(const struct task *task, const char *messages, struct error *err)
{
	static const char start[] = "(from versions: ";
	const char *asked = strstr(messages, "satisfies the requirement " TOOLKIT_PACKAGE);
	const char *list = asked ? strstr(asked, start) : NULL;
	struct list releases = {0};

	if (!list)
		return -1;
	LIST_EACH (const char, version, text_split(text_before(list + strlen(start), ")"), ", ")) {
		struct list numbers = text_split(version, ".");
		const char *release = format("%s.%s", numbers.count ? (char *)numbers.items[0] : "",
					     numbers.count > 1 ? (char *)numbers.items[1] : "0");

		/* Before 13 the wheels lack nvcc. */
		if (strtoul(version, NULL, 10) >= 13 && !text_in(&releases, release))
			list_add(&releases, release);
	}
	if (!releases.count)
		return -1;
	return fail(err, "NVIDIA has no wheels of the CUDA release that %s asks for\nthere are %s",
		    task->box->name, text_join(&releases, ", "));
}

static const struct client pip = {
	.name = "pip",
	.package = "python3-pip",
	.remedy =
		"check the names and versions, that they have wheels for this architecture, and the "
		"index's password if it needs one",
	.lacks = "*(from versions: [0-9]*",
	.explain = name_releases,
};

/* In a folder of our own, since Python would import a project's pip.py. */
static struct process python_command(const struct task *task, struct list arguments)
{
	struct process process = {.argv = LIST_OF("python3"), .folder = task->store->staging};

	/* The host's PYTHONPATH is for another Python, and nothing may be written in a view. */
	if (task->client_root) {
		process.argv = host_box_command(task->client_root, "python3");
		LIST_ADD(&process.argv, "-I", "-X",
			 format("pycache_prefix=%s/bytecode", task->store->staging));
	}
	list_append(&process.argv, arguments);
	return process;
}

const char *pip_client_box(const struct task *task)
{
	const char *version = client_ask(
		task->store,
		python_command(task, LIST_OF("-c", "import pip; print(pip.__version__)")));

	if (isdigit((unsigned char)*version) && strverscmp(version, OLDEST_PIP) >= 0)
		return NULL;
	notice("this machine has no pip " OLDEST_PIP " or later, so that of the box " PYTHON_BOX
	       " is used");
	return PYTHON_BOX;
}

/* From the lines SECTION.KEY='VALUE' of `pip config list`. */
static const char *configured(struct task *task, const char *section, const char *key)
{
	const char *settings = format(
		"\n%s", client_ask(task->store,
				   python_command(task, LIST_OF("-m", "pip", "config", "list"))));
	const char *start = format("\n%s.%s=", section, key);
	const char *value = strstr(settings, start);
	size_t length = value ? strcspn(value += strlen(start), "\n") : 0;

	return length > 2 ? text_replace(text_copy(value + 1, length - 2), "\\n", " ") : NULL;
}

/* As `pip install` sees it, or NULL. The variables count also where there is no pip to ask. */
static const char *setting(struct task *task, const char *key)
{
	char *variable = text_replace(format("PIP_%s", key), "-", "_");

	for (char *at = variable; *at; at++)
		*at = (char)toupper(*at);

	const char *value = getenv(variable);

	if (!value || !*value)
		value = configured(task, "install", key);
	return value ? value : configured(task, "global", key);
}

static size_t shared_length(const char *one, const char *other)
{
	size_t length = 0;

	while (one[length] && one[length] == other[length])
		length++;
	return length;
}

/* Where pip looks for the task's wheels. */
static struct list indexes_of(struct task *task)
{
	struct list urls = LIST_OF(task_mirror(task));

	LIST_EACH (const char, key, LIST_OF("index-url", "extra-index-url", "find-links"))
		if (setting(task, key))
			list_add(&urls, setting(task, key));
	return text_split(text_join(&urls, " "), " \t\n");
}

/* pip's report leaves passwords out. Of several indexes on one server, each with a password of its
 * own, the one whose address is most like the file's gives it. */
static const char *with_password(struct task *task, const char *url)
{
	const char *best = url;
	size_t most = 0;

	LIST_EACH (const char, index, indexes_of(task)) {
		size_t length = shared_length(url, url_public(index));

		if (length > most && !equal(url_borrow(url, index), url)) {
			best = url_borrow(url, index);
			most = length;
		}
	}
	return best;
}

/* pip would take a piece of such a password for a port, and print it. */
static int check_passwords(struct task *task, struct error *err)
{
	LIST_EACH (const char, index, indexes_of(task)) {
		if (url_has_bare_password(index))
			return fail(
				err,
				"%s: the address of the index %s cannot be read\n"
				"in the index's password, write '/' as %%2F, '#' as %%23 and '?' as %%3F",
				layer_where(task->layer, "mirror"), url_shown(index));
		if (task_mirror(task))
			break;
	}
	return 0;
}

void pip_prepare_transfer(struct task *task, struct transfer *transfer)
{
	if (url_is_local(transfer->url))
		return;
	transfer->url = with_password(task, transfer->url);
	transfer->proxy = setting(task, "proxy");
	transfer->more_certificates = setting(task, "cert");
}

/* pip takes each tag literally, and prefers the earlier. */
static void add_platforms(struct list *argv, const char *machine)
{
	for (int minor = NEWEST_GLIBC; minor >= OLDEST_GLIBC; minor--)
		list_add(argv, format("--platform=manylinux_2_%d_%s", minor, machine));
	LIST_ADD(argv, format("--platform=manylinux2014_%s", machine),
		 format("--platform=linux_%s", machine));
}

/* A variable outranks pip.conf, but pip ignores an empty one. A space is a list of nothing. Files
 * of requirements and of constraints can name indexes too. */
static void add_settings(struct task *task, struct list *env)
{
	const char *mirror = task_mirror(task);

	LIST_ADD(env, "PIP_REQUIRE_VIRTUALENV=0", "PIP_USER=0", "PIP_NO_DEPS=0",
		 "PIP_REQUIREMENT= ", mirror ? "PIP_FIND_LINKS= " : "PIP_FIND_LINKS=");
	if (mirror)
		LIST_ADD(env, format("PIP_INDEX_URL=%s", mirror), "PIP_PYPI_URL=", "PIP_NO_INDEX=0",
			 "PIP_EXTRA_INDEX_URL= ", "PIP_CONSTRAINT= ");
	/* Debian's pip knows only Debian's place for them. */
	if (task->client_root && host_certificates() && !setting(task, "cert"))
		list_add(env, format("PIP_CERT=%s", host_certificates()));
}

int pip_resolve(struct task *task, const struct list *requirements, char **report,
		struct error *err)
{
	const char *python = layer_text(task->layer, "python");
	struct process process = python_command(task, LIST_OF("-m", "pip", "install"));

	if (check_passwords(task, err) < 0 || store_scratch(task->store, &process.folder, err) < 0)
		return -1;
	LIST_ADD(&process.argv, "--dry-run", "--quiet", "--report=-", "--no-input",
		 "--disable-pip-version-check", "--ignore-installed",
		 "--only-binary=:all:", "--target=unused",
		 format("--python-version=%s", python ? python : DEFAULT_PYTHON));
	add_platforms(&process.argv, task->layer->arch->machine);
	if (!layer_flag(task->layer, "depends", true))
		list_add(&process.argv, "--no-deps");
	list_append(&process.argv, *requirements);
	list_add(&process.env, format("TMPDIR=%s", process.folder));
	add_settings(task, &process.env);
	return client_run(task, &pip, process, report, err);
}
