/* The ids of a builder's user namespace. */
#include <pwd.h>

#include "build/internal.h"

enum { LEAST_IDS = 65535 };

/* The C library's own lookup would load modules, which a static program cannot. */
static const char *user_name(void)
{
	char *output = NULL, *errors;

	if (process_run(
		    &(struct process){LIST_OF("id", "-un"), .output = &output, .errors = &errors},
		    IGNORED) == 0)
		return text_before(output, "\n");
	return format("%u", geteuid());
}

/* For newuidmap: the caller becomes 0, and its ranges follow. Empty if they are too few. */
static struct list ranges_of(const char *file, unsigned own)
{
	struct list words = LIST_OF("0", format("%u", own), "1");
	const char *name = user_name();
	uint64_t next = 1, count;

	LIST_EACH (const char, line, text_split(file_read_text(file, 1 << 26), "\r\n")) {
		struct list fields = text_split(line, ":");

		if (fields.count != 3 || !parse_number(fields.items[2], UINT32_MAX, &count) ||
		    !(equal(fields.items[0], name) ||
		      equal(fields.items[0], format("%u", geteuid()))))
			continue;
		LIST_ADD(&words, format("%llu", (unsigned long long)next), fields.items[1],
			 fields.items[2]);
		next += count;
	}
	return next >= LEAST_IDS ? words : (struct list){0};
}

int ids_check(struct error *err)
{
	if (geteuid() == 0)
		return 0;
	if (!ranges_of("/etc/subuid", 0).count || !ranges_of("/etc/subgid", 0).count)
		return fail(
			err,
			"an image's files have many owners, and %s has no %d subordinate ids to keep them with\n"
			"have them given, from a range that /etc/subuid does not use yet, as in:\n"
			"sudo usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 %s",
			user_name(), LEAST_IDS, user_name());
	if (!path_search("newuidmap", getenv("PATH")) || !path_search("newgidmap", getenv("PATH")))
		return fail(
			err,
			"an image's files have many owners, and keeping them needs newuidmap and newgidmap\n"
			"install the package uidmap, or shadow-utils");
	return 0;
}

/* Root keeps its ids, but for the last: with all of them buildah would take itself for the
 * machine's root. */
static int map_as_root(pid_t child, const char *kind, struct error *err)
{
	struct list lines = {0};

	LIST_EACH (const char, line,
		   text_split(file_read_text(format("/proc/self/%s_map", kind), 1 << 16), "\n")) {
		const struct list words = text_split(line, " ");
		char **fields = list_argv(&words);

		list_add(&lines, format("%s %s %s\n", fields[0], fields[0],
					equal(fields[2], "4294967295") ? "4294967294" : fields[2]));
	}
	if (file_write(AT_FDCWD, format("/proc/%d/%s_map", child, kind), text_join(&lines, ""), 0) <
	    0)
		return fail_errno(
			err,
			"cannot give the builder its ids\nroot needs CAP_SETUID and CAP_SETGID for that");
	return 0;
}

static int map_as_user(pid_t child, const char *kind, unsigned own, struct error *err)
{
	char *said;
	struct process mapper = {LIST_OF(format("new%smap", kind), format("%d", child)),
				 .output = &said, .errors = &said};

	list_append(&mapper.argv, ranges_of(format("/etc/sub%s", kind), own));

	int status = process_run(&mapper, err);

	if (status > 0)
		return fail(
			err,
			"cannot give the builder your subordinate ids: %s\n"
			"check /etc/sub%s; in a container, new%smap needs CAP_SETUID and CAP_SETGID",
			text_before(said, "\n"), kind, kind);
	return status;
}

int ids_map(pid_t child, struct error *err)
{
	if (geteuid() == 0)
		return map_as_root(child, "uid", err) < 0 ? -1 : map_as_root(child, "gid", err);
	return map_as_user(child, "uid", geteuid(), err) < 0
		       ? -1
		       : map_as_user(child, "gid", getegid(), err);
}
