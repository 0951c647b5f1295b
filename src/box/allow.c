/* An allowance is a file of three lines: its format, a digest of what was allowed, and the path. */
#include "box/allow.h"

#include "base/digest.h"
#include "box/keys.h"
#include "box/places.h"

#define ALLOW_FORMAT "crossbox-allow 1"

/* Not in a folder `crossbox`, like the one that a shell's box writes its history to; nor in the
 * store, which may be shared or read-only. */
const char *allow_folder(void)
{
	return data_path("crossbox-allowed");
}

static const char *record_path(const char *file)
{
	return path_join(allow_folder(), digest_of(file, strlen(file)));
}

bool allow_is_needed(const struct setting *setting)
{
	return setting->confined_to && key_reaches_host(setting);
}

const char *allow_describe(const struct setting *setting)
{
	struct list values = key_run_values(setting), quoted = {0};

	LIST_EACH (const char, value, values)
		list_add(&quoted, text_quote(value));
	return format("%s = %s", setting->key, text_join(&quoted, " "));
}

static const char *record_of(const struct box *box)
{
	struct digest digest = digest_start();

	LIST_EACH (const struct file_text, text, box->texts) {
		digest_add_text(&digest, text->file);
		digest_add_text(&digest, digest_of(text->data, text->size));
	}
	/* With links resolved: a build can put one in the place of a folder that the file names. */
	LIST_EACH (const struct setting, setting, box->run)
		digest_add_text(&digest, allow_describe(setting));
	return format(ALLOW_FORMAT "\n%s\n%s\n", digest_finish(&digest), box->file);
}

/* Whoever wrote the box file could have written an allowance that lies in its folder. */
static int check_folder(const struct box *box, struct error *err)
{
	const char *folder = allow_folder();

	if (!folder)
		error_set(err, 0, "%s cannot be allowed: there is no HOME to keep that in",
			  box->file);
	else if (path_below(folder, path_folder(box->file)))
		error_set(err, 0,
			  "%s cannot be allowed: allowances are kept in its own folder, in %s",
			  box->file, folder);
	else
		return 0;
	return advise(err, "name it with --box or CROSSBOX_BOX, or set XDG_DATA_HOME to a folder "
			   "elsewhere");
}

int allow_check(const struct box *box, const struct setting *setting, struct error *err)
{
	if (check_folder(box, err) < 0)
		return -1;

	const char *kept = file_read_text(record_path(box->file), 1 << 16);
	const char *state = "is not allowed to";

	if (equal(kept, record_of(box)))
		return 0;
	if (kept && after_prefix(kept, ALLOW_FORMAT "\n"))
		state = "has changed since it was allowed, or a file or link that it leads to has";
	else if (kept)
		state = "was allowed in a format that this crossbox does not read";
	return fail(err,
		    "%s: '%s = %s' reaches the host, and this box file %s\n"
		    "read it, and if you trust it run `crossbox allow %s`, or name it with --box",
		    setting_where(setting), setting->key, setting->value, state,
		    text_quote(box->file));
}

int allow_grant(const struct box *box, struct error *err)
{
	const char *record = record_of(box);

	if (check_folder(box, err) < 0)
		return -1;
	if (folder_make(allow_folder()) == 0 &&
	    file_replace(record_path(box->file), record, strlen(record), 0600) == 0)
		return 0;
	error_set(err, errno, "cannot write in %s", allow_folder());
	return advise(err,
		      "set XDG_DATA_HOME to a folder that can be written, or name the box file "
		      "with --box");
}

int allow_revoke(const char *file, struct error *err)
{
	if (!allow_folder())
		return 0;
	if (unlink(record_path(file)) == 0)
		return 1;
	return errno == ENOENT ? 0 : fail_errno(err, "cannot remove %s", record_path(file));
}
