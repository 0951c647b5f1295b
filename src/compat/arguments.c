#include "compat/compat.h"

#define AT(field) offsetof(struct sandbox_arguments, field)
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

static bool read_type(const char *name, struct mount *mount)
{
	static const char *const types[] = {[MOUNT_WRITABLE] = "rw",
					    [MOUNT_READ_ONLY] = "ro",
					    [MOUNT_OVERLAY] = "ov",
					    [MOUNT_OVERLAY_READ_ONLY] = "rov"};

	for (mount->kind = 0; mount->kind < COUNT_OF(types); mount->kind++)
		if (equal(types[mount->kind], name))
			return true;
	return false;
}

static int skip(const char *text, const char *why, struct error *err)
{
	error_set(err, 0, "skipping the mount '%s': %s", text, why);
	return MOUNT_ARGUMENT_SKIPPED;
}

int mount_argument_parse(const char *text, bool takes_type, struct mount *mount, struct error *err)
{
	const char *colon = strchr(text, ':');

	if (!colon)
		return fail(err, "the mount '%s' has no place inside\nwrite HOST:INSIDE", text);

	const char *inside = colon + 1;
	size_t length = takes_type ? strcspn(inside, ":") : strlen(inside);

	if (*text != '/')
		return skip(text, "its host path is not absolute", err);
	if (inside[length] && !read_type(inside + length + 1, mount))
		return skip(text, "its type is none of rw, ro, ov and rov", err);
	mount->host = text_copy(text, (size_t)(colon - text));
	mount->guest = path_clean(format("/%s", text_copy(inside, length)));
	if (equal(mount->guest, "/") || path_below(mount->guest, TOOLS_FOLDER))
		return fail(err,
			    "the mount '%s' would hide %s\n"
			    "mount it in another place; --rootfs gives the root",
			    text, mount->guest);
	return 0;
}

static int read_id(const struct option_row *row, const char *value, void *field, struct error *err)
{
	if (option_number.read(row, value, field, err) < 0)
		return fail(err, "'%s' is not an id\ngive a whole number", value);
	return 0;
}

static int read_size(const struct option_row *row, const char *value, void *field,
		     struct error *err)
{
	(void)row;
	if (!parse_size(value, field))
		return fail(err, "'%s' is not a size\ngive one such as 512M or 4G", value);
	return 0;
}

static int read_mount(const struct option_row *row, const char *value, void *mounts,
		      struct error *err)
{
	struct mount *mount = MAKE(struct mount, .kind = row->offset == AT(maps) ? MOUNT_READ_ONLY
										 : MOUNT_WRITABLE);
	int result = mount_argument_parse(value, row->offset == AT(mounts), mount, err);

	if (result == MOUNT_ARGUMENT_SKIPPED)
		notice("warning: %s", err->text);
	else if (result == 0)
		list_add(mounts, mount);
	return result < 0 ? -1 : 0;
}

static const struct option_type option_id = {1, .read = read_id};
static const struct option_type option_size_or_zero = {1, .read = read_size};
static const struct option_type option_mount = {1, .read = read_mount};

static const struct option_row options[] = {
	{"--rootfs", &option_text, .offset = AT(rootfs)},
	{"--cd", &option_text, .offset = AT(folder)},
	{"--entrypoint", &option_text, .offset = AT(entrypoint)},
	{"--persist", &option_text, .offset = AT(persist)},
	{"--hostname", &option_text, .offset = AT(hostname)},
	{"--mount", &option_mount, .offset = AT(mounts)},
	{"--map", &option_mount, .offset = AT(maps)},
	{"--workspace", &option_mount, .offset = AT(workspaces)},
	{"--uid", &option_id, .offset = AT(uid)},
	{"--gid", &option_id, .offset = AT(gid)},
	{"--tmpfs-size", &option_size_or_zero, .offset = AT(tmpfs_size)},
	{"--verbose", &option_flag, .offset = AT(verbose)},
	{"--userxattr", &option_flag, .offset = AT(userxattr)},
	{"--help", &option_flag, .offset = AT(help)},
	{0},
};

int arguments_parse(char **argv, struct sandbox_arguments *arguments, struct error *err)
{
	const struct option_row *const tables[] = {options, NULL};
	struct option_parser parser = {tables, .takes_command = true};
	struct list operands = {0};

	*arguments = (struct sandbox_arguments){.folder = "/", .tmpfs_size = 1 << 30};

	enum option_result result = options_parse(&parser, argv, arguments, &operands, err);

	if (result == OPTIONS_BAD_VALUE)
		return -1;
	if (result == OPTIONS_MISSING_VALUE)
		return fail(err, "%s lacks a value\n" SEE_HELP, parser.name);
	if (result != OPTIONS_OK)
		return fail(err, "unknown option '%s' for `sandbox`\n" SEE_HELP, parser.word);
	arguments->command = LIST_OF(arguments->entrypoint);
	list_append(&arguments->command, operands);
	if (arguments->help || (arguments->rootfs && arguments->command.count))
		return 0;
	return fail(err, "`sandbox` needs %s\n" SEE_HELP,
		    arguments->rootfs ? "a command" : "--rootfs");
}
