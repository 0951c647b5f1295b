#include "compat/sandbox/arguments.h"

#include "base/text.h"
#include "compat/sandbox/mount_argument.h"

#define AT(field) offsetof(struct arguments, field)
#define SEE_HELP "see `sandbox --help`"

const char arguments_help[] =
	"Usage: sandbox --rootfs DIR [OPTION...] [--] COMMAND...\n"
	"The runner for Sandbox.jl and BinaryBuilder. Foreign programs run by themselves.\n\n"
	"Options:\n"
	"  --rootfs DIR                the root, as a writable overlay\n"
	"  --cd DIR                    start there; it is made if missing\n"
	"  --mount HOST:INSIDE[:TYPE]  rw (default), ro, ov (overlay) or rov; last first\n"
	"  --workspace HOST:INSIDE     a writable mount\n"
	"  --map HOST:INSIDE           a read-only one; those in one /opt/X are merged\n"
	"  --entrypoint EXE            put before the command\n"
	"  --persist DIR               keep changes to the overlays there\n"
	"  --userxattr                 accepted; used wherever the kernel has it\n"
	"  --uid N, --gid N            the ids inside; default: 0\n"
	"  --tmpfs-size SIZE           limit changes that are not kept; default: 1G\n"
	"  --hostname NAME             default: the host's\n"
	"  --verbose                   describe the run on standard error\n"
	"  --help                      show this text\n\n"
	"Example:\n"
	"  sandbox --rootfs /srv/debian-arm64 --mount \"$PWD:/work\" --cd /work -- /usr/bin/make\n";

typedef int value_reader(const char *value, void *field, struct error *err);

static int read_text(const char *value, void *field, struct error *err)
{
	(void)err;
	*(const char **)field = value;
	return 0;
}

static int read_id(const char *value, void *field, struct error *err)
{
	return parse_number(value, UINT32_MAX - 1, field)
		       ? 0
		       : fail(err, "'%s' is not an id\ngive a whole number", value);
}

static int read_size(const char *value, void *field, struct error *err)
{
	return parse_size(value, field)
		       ? 0
		       : fail(err, "'%s' is not a size\ngive one such as 512M or 4G", value);
}

static int add_mount(const char *value, enum mount_kind kind, bool takes_type, struct list *mounts,
		     struct error *err)
{
	struct mount *mount = NEW(struct mount);

	mount->kind = kind;

	int result = mount_argument_parse(value, takes_type, mount, err);

	if (result == MOUNT_ARGUMENT_SKIPPED)
		notice("warning: %s", err->text);
	else if (result == 0)
		list_add(mounts, mount);
	return result < 0 ? -1 : 0;
}

static int read_mount(const char *value, void *field, struct error *err)
{
	return add_mount(value, MOUNT_WRITABLE, true, field, err);
}

static int read_map(const char *value, void *field, struct error *err)
{
	return add_mount(value, MOUNT_READ_ONLY, false, field, err);
}

static int read_workspace(const char *value, void *field, struct error *err)
{
	return add_mount(value, MOUNT_WRITABLE, false, field, err);
}

static const struct option {
	const char *name;
	value_reader *read; /* NULL for a flag */
	size_t offset;
} options[] = {
	{"--rootfs", read_text, AT(rootfs)},
	{"--cd", read_text, AT(folder)},
	{"--entrypoint", read_text, AT(entrypoint)},
	{"--persist", read_text, AT(persist)},
	{"--hostname", read_text, AT(hostname)},
	{"--mount", read_mount, AT(mounts)},
	{"--map", read_map, AT(maps)},
	{"--workspace", read_workspace, AT(workspaces)},
	{"--uid", read_id, AT(uid)},
	{"--gid", read_id, AT(gid)},
	{"--tmpfs-size", read_size, AT(tmpfs_size)},
	{"--verbose", NULL, AT(verbose)},
	{"--userxattr", NULL, AT(userxattr)},
	{"--help", NULL, AT(help)},
};

static const struct option *find_option(const char *word)
{
	const char *name = text_copy(word, strcspn(word, "="));

	TABLE_EACH (option, options)
		if (equal(option->name, option->read ? name : word))
			return option;
	return NULL;
}

/* Returns how many words the option took. */
static int read_option(char **argv, struct arguments *arguments, struct error *err)
{
	const struct option *option = find_option(argv[0]);
	const char *equals = strchr(argv[0], '='), *value = equals ? equals + 1 : argv[1];

	if (!option)
		return fail(err, "unknown option '%s' for `sandbox`\n" SEE_HELP, argv[0]);

	void *field = (char *)arguments + option->offset;

	if (!option->read) {
		*(bool *)field = true;
		return 1;
	}
	if (!value)
		return fail(err, "%s lacks a value\n" SEE_HELP, option->name);
	if (option->read(value, field, err) < 0)
		return -1;
	return equals ? 1 : 2;
}

int arguments_parse(char **argv, struct arguments *arguments, struct error *err)
{
	*arguments = (struct arguments){.folder = "/", .tmpfs_size = 1 << 30};
	for (int taken; *argv && **argv == '-' && !equal(*argv, "--"); argv += taken)
		if ((taken = read_option(argv, arguments, err)) < 0)
			return -1;
	if (arguments->entrypoint)
		list_add(&arguments->command, arguments->entrypoint);
	list_add_all(&arguments->command, (const char *const *)argv + equal(*argv, "--"));
	if (arguments->help || (arguments->rootfs && arguments->command.count))
		return 0;
	return fail(err, "`sandbox` needs %s\n" SEE_HELP,
		    arguments->rootfs ? "a command" : "--rootfs");
}
