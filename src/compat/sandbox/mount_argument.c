#include "base/path.h"
#include "compat/sandbox/compat.h"

static const struct {
	const char *name;
	enum mount_kind kind;
} types[] = {
	{"rw", MOUNT_WRITABLE},
	{"ro", MOUNT_READ_ONLY},
	{"ov", MOUNT_OVERLAY},
	{"rov", MOUNT_OVERLAY_READ_ONLY},
};

static bool read_type(const char *name, struct mount *mount)
{
	TABLE_EACH (type, types) {
		if (equal(type->name, name)) {
			mount->kind = type->kind;
			return true;
		}
	}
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
