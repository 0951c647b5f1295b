/* Temporary names differ from run to run, so keys and entries have a placeholder for each. */
#include "wrappers/cache/cacher/cacher.h"

/* A placeholder is this byte and a letter. */
enum { MARK = '\1', MOST_NAMES = 26 };

struct list subjects_of(const struct step_log *log, enum event_kind kind, size_t most)
{
	struct list subjects = {0};

	LOG_EACH (event, log)
		if (event->kind == (char)kind && subjects.count < most &&
		    !text_in(&subjects, event->subject))
			list_add(&subjects, event->subject);
	return subjects;
}

struct list names_of(const struct step_log *log)
{
	return subjects_of(log, EVENT_NAME, MOST_NAMES);
}

bool names_can_hide(struct bytes content)
{
	return !memchr(content.data, '\0', content.size) &&
	       !memchr(content.data, MARK, content.size);
}

static const char *placeholder(size_t index)
{
	return format("%c%c", MARK, (char)('A' + index));
}

/* The longest first, since one name may begin with another. */
const char *names_hide(const struct list *names, const char *text)
{
	for (uint32_t done = 0;;) {
		size_t longest = 0, length = 0;

		for (size_t i = 0; i < names->count; i++) {
			if (!(done >> i & 1) && strlen(names->items[i]) > length) {
				longest = i;
				length = strlen(names->items[i]);
			}
		}
		if (!length)
			return text;
		done |= UINT32_C(1) << longest;
		if (strstr(text, names->items[longest]))
			text = text_replace(text, names->items[longest], placeholder(longest));
	}
}

const char *names_show(const struct list *names, const char *text)
{
	for (size_t i = 0; i < names->count && strchr(text, MARK); i++)
		if (strstr(text, placeholder(i)))
			text = text_replace(text, placeholder(i), names->items[i]);
	return text;
}

bool names_occur(const struct list *names, struct bytes content)
{
	LIST_EACH (const char, name, *names) {
		const char *part = after_prefix(name, "tmpxft_") ? "tmpxft_" : name;

		if (memmem(content.data, content.size, part, strlen(part)))
			return true;
	}
	return false;
}
