#include "sources/apk/apk.h"

#define OPERATORS "<>=~"

void apk_index_parse(const char *text, const char *repository, struct list *apks)
{
	const struct apk blank = {.depends = "", .provides = "", .repository = repository};
	struct apk apk = blank;
	char *rest = format("%s\n", text);

	for (const char *line; (line = strsep(&rest, "\n"));) {
		const struct {
			const char *prefix, **value;
		} fields[] = {{"P:", &apk.name},
			      {"V:", &apk.version},
			      {"C:", &apk.checksum},
			      {"D:", &apk.depends},
			      {"p:", &apk.provides}};

		TABLE_EACH (field, fields)
			if (after_prefix(line, field->prefix))
				*field->value = line + 2;
		if (after_prefix(line, "k:"))
			apk.priority = strtol(line + 2, NULL, 10);
		if (*line)
			continue;
		if (apk.name && apk.version && apk.checksum)
			list_add(apks, COPY(&apk));
		apk = blank;
	}
}

/* 1.2.3_rc1-r4 */
struct version {
	const char *numbers, *suffix, *revision;
	int stage; /* below, at or above the plain version */
};

static struct version version_of(const char *text)
{
	const char *rest = text + strcspn(text, "_-");
	struct version version = {.numbers = text_before(text, "_-"),
				  .suffix = text_before(rest, "-"),
				  .revision = strchr(rest, '-')};

	if (*version.suffix)
		version.stage = text_matches(rest, "_alpha*|_beta*|_pre*|_rc*") ? -1 : 1;
	return version;
}

int apk_version_compare(const char *a, const char *b)
{
	struct version one = version_of(a), other = version_of(b);
	int order = strverscmp(one.numbers, other.numbers);

	if (!order)
		order = one.stage - other.stage;
	if (!order)
		order = strverscmp(one.suffix, other.suffix);
	if (!order && one.revision && other.revision)
		order = strverscmp(one.revision, other.revision);
	return order;
}

static bool meets(const char *version, const char *condition)
{
	const char *bound = condition + strspn(condition, OPERATORS);

	if (!*condition || !version)
		return !*condition;

	int order = apk_version_compare(version, bound);
	const char *rest = after_prefix(version, bound);

	if (strchr(condition, '~') && rest && strchr("._-", *rest))
		return true;
	if (order == 0)
		return strchr(condition, '=') != NULL;
	return strchr(condition, order < 0 ? '<' : '>') != NULL;
}

static bool provides(const struct apk *apk, const char *name, const char *condition)
{
	size_t length = strlen(name);

	if (equal(apk->name, name))
		return meets(apk->version, condition);
	for (const char *at = apk->provides; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
		if (strncmp(at, name, length) != 0 || !strchr(" =", at[length]))
			continue;

		const char *version = at + length + 1;

		return meets(at[length] == '=' ? text_before(version, " ") : NULL, condition);
	}
	return false;
}

static bool is_better(const struct apk *apk, const struct apk *best, const char *name)
{
	if (apk->is_chosen != best->is_chosen)
		return apk->is_chosen;
	if (equal(apk->name, name) != equal(best->name, name))
		return equal(apk->name, name);
	if (apk->priority != best->priority)
		return apk->priority > best->priority;
	return apk_version_compare(apk->version, best->version) > 0;
}

/* Adds the package to `chosen`, unless it is there. */
static bool choose(const struct list *apks, const char *word, struct list *chosen)
{
	const char *name = text_before(word, OPERATORS);
	struct apk *best = NULL;

	LIST_EACH (struct apk, apk, *apks)
		if (provides(apk, name, word + strlen(name)) &&
		    (!best || is_better(apk, best, name)))
			best = apk;
	if (best && !best->is_chosen) {
		best->is_chosen = true;
		list_add(chosen, best);
	}
	return best != NULL;
}

int apk_choose(const struct list *apks, const struct list *words, bool depends, const char *where,
	       struct error *err)
{
	struct list chosen = {0};

	LIST_EACH (const char, word, *words)
		if (!choose(apks, word, &chosen))
			return fail(err,
				    "%s: the index has no package '%s'\n"
				    "check its name and version, and the layer's components",
				    where, word);
	for (size_t i = 0; depends && i < chosen.count; i++) {
		const struct apk *apk = chosen.items[i];

		LIST_EACH (const char, need, text_split(apk->depends, " "))
			if (*need != '!' && !choose(apks, need, &chosen))
				return fail(
					err,
					"%s: %s needs '%s', which no package provides\n"
					"add the component that has it, or write 'depends = no'",
					where, apk->name, need);
	}
	return 0;
}
