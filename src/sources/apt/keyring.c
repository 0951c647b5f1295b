/* The keys that apt checks an archive's signature with. */
#include <nettle/base64.h>

#include "sources/apt/apt.h"

#define KEYRING_VARIABLE "CROSSBOX_DEBIAN_KEYRING"
#define KEYRING_NAME "debian-archive-keyring.gpg"
#define HOST_KEYRING "/usr/share/keyrings/" KEYRING_NAME
#define GET_KEYRING                                                                                \
	"copy " HOST_KEYRING " from a current Debian, and set " KEYRING_VARIABLE " to the copy"

/* Either of the host's keyring and the tarball's may be the newer one. */
struct list keyrings_of(const struct task *task)
{
	const struct setting *setting = debian_setting(task, "keyring");
	const char *chosen = getenv(KEYRING_VARIABLE), *bundled = bundled_file(KEYRING_NAME);

	if (setting || (chosen && *chosen))
		return LIST_OF(setting ? setting_path(setting) : path_absolute(chosen));
	return !bundled || path_exists(HOST_KEYRING) ? LIST_OF(HOST_KEYRING, bundled)
						     : LIST_OF(bundled);
}

/* gpgv reads no armour. A block has headers, then base64, then perhaps a checksum after '='. */
static bool remove_armour(const char **keys, size_t *size)
{
	struct list lines = text_split(*keys, "\r\n");
	uint8_t *bytes = allocate(*size);
	struct base64_decode_ctx decoder;
	bool is_inside = false;

	*keys = (char *)bytes;
	*size = 0;
	LIST_EACH (const char, line, lines) {
		size_t length = 0;

		if (*line == '-' || *line == '=') {
			is_inside = after_prefix(line, "-----BEGIN") != NULL;
			base64_decode_init(&decoder);
		} else if (is_inside && !strchr(line, ':') &&
			   !base64_decode_update(&decoder, &length, bytes + *size, strlen(line),
						 line)) {
			return false;
		}
		*size += length;
	}
	return true;
}

static const char *remedy_for(const struct task *task)
{
	if (debian_setting(task, "keyring"))
		return format("correct the 'keyring' at %s",
			      setting_where(debian_setting(task, "keyring")));
	return GET_KEYRING;
}

int keyring_copy(const struct task *task, const char *keyring, const char *copy, struct error *err)
{
	size_t size;
	const char *keys = file_read(AT_FDCWD, keyring, 1 << 26, &size);
	const char *install =
		equal(keyring, HOST_KEYRING) ? "install debian-archive-keyring; or " : "";

	if (!keys)
		return fail_errno(err, "cannot read the keyring %s\n%s%s", keyring, install,
				  remedy_for(task));
	if (after_prefix(keys, "-----") && !remove_armour(&keys, &size))
		return fail(err, "the keyring %s is damaged\n%s", keyring, remedy_for(task));
	if (file_replace(copy, keys, size, 0644) < 0)
		return fail_errno(err, "cannot write %s", copy);
	return 0;
}

int keyring_explain(const struct task *task, const char *messages, struct error *err)
{
	/* As gpgv and sqv put it. */
	if (!text_matches(messages, "*NO_PUBKEY*|*EXPKEYSIG*|*Missing key*"))
		return -1;

	struct list keyrings = keyrings_of(task);
	bool is_debians = !debian_setting(task, "keyring");

	return fail(err, "%s: the keyring %s %s: it has no valid key for suite '%s'\n%s\n%s%s",
		    layer_where(task->layer, "suite"), text_join(&keyrings, " with "),
		    is_debians ? "is too old, or the mirror is not Debian's"
			       : "is too old, or is another archive's",
		    debian_setting(task, "suite")->value, last_lines(messages, 2), remedy_for(task),
		    is_debians ? "\nfor an archive that is not Debian's, give the layer a 'keyring'"
			       : "");
}
