/* What programs expect to find about their user and their machine. */
#include "environment/environment.h"
#include "sources/apt/settings.h"

enum { MOST_BYTES = 1 << 24 };

static const char *read_inside(int root, const char *name)
{
	AUTO_CLOSE int fd = inroot_open(root, format("/etc/%s", name), O_RDONLY | O_NONBLOCK);
	const char *text = fd < 0 ? NULL : fd_read(fd, MOST_BYTES, NULL);

	if (!text || !*text)
		return "";
	return has_suffix(text, "\n") ? text : format("%s\n", text);
}

/* A new file, since the old one may be a link, or another user's. */
static int replace(int etc, const char *name, const char *text, struct error *err)
{
	if ((unlinkat(etc, name, 0) < 0 && errno != ENOENT) ||
	    file_write(etc, name, text, 0644) < 0)
		return fail_errno(err, "cannot write /etc/%s in the box", name);
	return 0;
}

/* In passwd and in group, the id is the third field. */
static int add_account(int root, int etc, const char *name, unsigned id, const char *rest,
		       struct error *err)
{
	const char *text = read_inside(root, name), *field = format("%u:", id);

	LIST_EACH (const char, line, text_split(text, "\n")) {
		const char *second = strchr(line, ':'),
			   *third = second ? strchr(second + 1, ':') : NULL;

		if (third && after_prefix(third + 1, field))
			return 0;
	}
	return replace(etc, name,
		       format("%s%s:x:%s%s\n", text, id ? BOX_USER : "root", field, rest), err);
}

static int describe_network(const struct plan *plan, int etc, struct error *err)
{
	const char *hosts = NULL, *resolver = NULL;

	if (plan->shares_network) {
		hosts = file_read_text("/etc/hosts", MOST_BYTES);
		resolver = file_read_text("/etc/resolv.conf", MOST_BYTES);
	}
	if (plan->router.count)
		resolver = format("nameserver " ROUTER_RESOLVER "\n%s",
				  text_replace(resolver ? resolver : "", "nameserver", "#"));
	if (resolver && replace(etc, "resolv.conf", resolver, err) < 0)
		return -1;
	return replace(etc, "hosts",
		       format("127.0.0.1 localhost %s\n::1 localhost\n%s", plan->hostname,
			      hosts ? hosts : ""),
		       err);
}

static int keep_apt_as_root(const struct environment *given, int root, struct error *err)
{
	const struct editor tree = {root, "/", .stays_in_place = true, .keeps_entries = true};
	struct error failure;
	bool is_root = given->plan->acts_as_root || given->caller_is_root;

	if (!is_root || !edit_exists(&tree, APT_SETTINGS_FOLDER) ||
	    apt_write_settings(&tree, "", &failure) == 0)
		return 0;
	errno = failure.code;
	if (errno == EROFS || errno == EACCES) /* nor could apt install anything there */
		return 0;
	return fail_errno(err, "cannot write apt's settings in the box");
}

/* The kernel says only "No such file or directory" of a program whose loader is missing. In
 * the loader's place, the dispatcher says which. */
static void add_loader_notice(const struct plan *plan, int root)
{
	if (!plan->view || plan->upper.changes)
		return;

	AUTO_CLOSE int folder = inroot_make_folder(root, "/lib64");

	if (folder >= 0 && symlinkat(TOOLS_DISPATCHER, folder, arch_host()->loader) < 0)
		return; /* the root is read-only */
}

int etc_write(const struct environment *given, bool has_one_id, int root, int changes,
	      struct error *err)
{
	const struct plan *plan = given->plan;
	AUTO_CLOSE int etc = inroot_make_folder(changes, "/etc");
	AUTO_CLOSE int home = inroot_make_folder(changes, plan_home(plan));

	if (etc < 0 || home < 0)
		return fail_errno(err, "cannot make /etc and %s in the box", plan_home(plan));
	if (!inroot_exists(root, path_join("/lib64", arch_host()->loader)))
		add_loader_notice(plan, changes);
	if (add_account(root, etc, "passwd", plan->uid,
			format("%u::%s:/bin/sh", plan->gid, plan_home(plan)), err) < 0 ||
	    add_account(root, etc, "group", plan->gid, "", err) < 0 ||
	    (root == changes && has_one_id && keep_apt_as_root(given, root, err) < 0))
		return -1;
	return describe_network(plan, etc, err);
}
