/* The flags that say who a container is and what it may do. None gives it more than the caller has.
 */
#include <sys/resource.h>

#include "engine/internal.h"

/* What Docker gives any container, and what a process may do to its own children anyway. */
#define USUAL_CAPABILITIES                                                                          \
	"audit_write|chown|dac_override|fowner|fsetid|kill|mknod|net_bind_service|net_raw|setfcap|" \
	"setgid|setpcap|setuid|sys_chroot|sys_ptrace"

static int refuse_more(const struct call *call, const char *flag, const char *value,
		       struct error *err)
{
	return fail(err, "%s: %s%s%s would give the container more than you have\nleave it out",
		    call->command, flag, *value ? " " : "", value);
}

static int refuse_unknown(const struct call *call, const char *flag, const char *value,
			  const char *known, struct error *err)
{
	return fail(err, "%s: crossbox does not have %s %s\nit has: %s", call->command, flag, value,
		    known);
}

/* The fields of the line in passwd or group with that name or number; or none. */
static struct list account(int root, const char *file, const char *wanted)
{
	const char *text = inroot_read(root, file);

	LIST_EACH (const char, line,
		   text_split(text_replace(text ? text : "", "::", ":x:"), "\n")) {
		struct list fields = text_split(line, ":");

		if (fields.count > 2 &&
		    (equal(fields.items[0], wanted) || equal(fields.items[2], wanted)))
			return fields;
	}
	return (struct list){0};
}

int user_find(const struct call *call, int root, const char *text, struct user *user,
	      struct error *err)
{
	struct list names = text_split(text, ":");
	const char *uid = names.count && !equal(names.items[0], "root") ? names.items[0] : "0";
	const char *gid = names.count > 1 && !equal(names.items[1], "root") ? names.items[1] : "0";
	struct list person = account(root, "etc/passwd", uid),
		    group = account(root, "etc/group", gid);
	uint64_t numbers[2];

	if (group.count)
		gid = group.items[2];
	if (person.count > 3 && names.count < 2)
		gid = person.items[3];
	if (!parse_number(person.count ? person.items[2] : uid, UINT32_MAX - 1, &numbers[0]) ||
	    !parse_number(gid, UINT32_MAX - 1, &numbers[1]))
		return fail(
			err,
			"%s: the container has no user or group '%s'\nwrite --user UID:GID, in numbers",
			call->command, text);
	*user = (struct user){(uid_t)numbers[0], (gid_t)numbers[1],
			      .home = person.count > 5 ? person.items[5] : NULL};
	return 0;
}

/* podman's keep-id makes the caller's own ids the container's. */
int user_of_namespace(const struct call *call, const char **user, struct error *err)
{
	const char *mode = call->flags.user_namespace;
	const char *uid = format("%u", geteuid()), *gid = format("%u", getegid());

	if (!mode || text_matches(mode, "host|private|auto|"))
		return 0;
	LIST_EACH (const char, word, text_split(mode, ":,")) {
		if (after_prefix(word, "uid="))
			uid = after_prefix(word, "uid=");
		else if (after_prefix(word, "gid="))
			gid = after_prefix(word, "gid=");
		else if (!equal(word, "keep-id"))
			return refuse_unknown(call, "--userns", mode,
					      "host, private, auto, keep-id", err);
	}
	if (!call->flags.user)
		*user = format("%s:%s", uid, gid);
	return 0;
}

static bool read_amount(const char *text, rlim_t *amount)
{
	uint64_t number = RLIM_INFINITY;
	bool is_known =
		text_matches(text, "-1|unlimited") || parse_number(text, INT64_MAX, &number);

	*amount = number;
	return is_known;
}

static int add_ulimit(const struct call *call, const char *text, struct list *limits,
		      struct error *err)
{
	/* In the order of their numbers. */
	struct list names =
		text_split("cpu fsize data stack core rss nproc nofile memlock as locks "
			   "sigpending msgqueue nice rtprio rttime",
			   " ");
	struct list words = text_split(text, "=:");
	struct resource_limit *limit = NEW(struct resource_limit);
	struct rlimit own;

	while (names.items[limit->resource] &&
	       !equal(names.items[limit->resource], list_argv(&words)[0]))
		limit->resource++;
	if (words.count < 2 || words.count > 3 || !names.items[limit->resource] ||
	    !read_amount(words.items[1], &limit->amounts.rlim_cur) ||
	    !read_amount(words.items[words.count - 1], &limit->amounts.rlim_max) ||
	    limit->amounts.rlim_cur > limit->amounts.rlim_max)
		return fail(
			err,
			"%s: --ulimit does not take '%s'\nwrite NAME=SOFT[:HARD], with one of: %s",
			call->command, text, text_join(&names, " "));
	if (getrlimit(limit->resource, &own) == 0 && limit->amounts.rlim_max > own.rlim_max)
		return refuse_more(
			call, "--ulimit",
			format("%s, above your own %llu,", text, (unsigned long long)own.rlim_max),
			err);
	list_add(limits, limit);
	return 0;
}

/* crossbox applies no label and no profile, and always sets no_new_privs. */
static int check_security_option(const struct call *call, const char *option, struct error *err)
{
	if (text_matches(option, "seccomp[=:]unconfined"))
		notice("--security-opt %s: crossbox's filter stays; it lets a program trace its children",
		       option);
	else if (text_matches(option, "systempaths[=:]*|unmask=*|no-new-privileges[=:]false"))
		return refuse_more(call, "--security-opt", option, err);
	else if (!text_matches(option, "label[=:]disable|apparmor[=:]unconfined|no-new-privileges|"
				       "no-new-privileges[=:]true"))
		return refuse_unknown(
			call, "--security-opt", option,
			"no-new-privileges, label=disable, apparmor=unconfined, seccomp=unconfined",
			err);
	return 0;
}

int rights_choose(const struct call *call, struct request *request, struct error *err)
{
	const struct flags *flags = &call->flags;

	if (flags->is_privileged)
		return refuse_more(call, "--privileged", "", err);
	LIST_EACH (const char, names, flags->capabilities)
		LIST_EACH (const char, name, text_split(names, ","))
			if (!text_matches(text_replace(lower_case(name), "cap_", ""),
					  USUAL_CAPABILITIES))
				return refuse_more(call, "--cap-add", name, err);
	LIST_EACH (const char, option, flags->security_options)
		if (check_security_option(call, option, err) < 0)
			return -1;
	LIST_EACH (const char, limit, flags->ulimits)
		if (add_ulimit(call, limit, &request->limits.resources, err) < 0)
			return -1;
	if (flags->ipc && !text_matches(flags->ipc, "host|private|shareable"))
		return refuse_unknown(call, "--ipc", flags->ipc, "host, private, shareable", err);
	request->shares_ipc = equal(flags->ipc, "host");
	if (request->shares_ipc && path_exists("/dev/shm"))
		LIST_ADD(&request->binds, "/dev/shm", "/dev/shm");
	request->limits.shared_memory = flags->shared_memory;
	request->limits.memory = flags->memory;
	request->limits.pids = flags->pids;
	return 0;
}
