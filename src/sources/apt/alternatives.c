/* update-alternatives, read from postinst scripts. Plain assignments are followed; a call that
 * needs more of the shell than that is passed over. */
#include "sources/apt/apt.h"

enum { MOST_VARIABLES = 200, MOST_WORD = 1024 };

/* `variables` holds NAME=VALUE; the latest counts. */
static const char *value_of(const struct list *variables, const char *name, size_t length)
{
	for (size_t i = variables->count; i--;) {
		const char *variable = variables->items[i];

		if (strncmp(variable, name, length) == 0 && variable[length] == '=')
			return variable + length + 1;
	}
	return NULL;
}

/* Without quotes, and with known variables replaced. Others keep their '$'. */
static const char *expand(const char *word, const struct list *variables)
{
	char text[MOST_WORD];
	size_t used = 0;

	for (const char *at = word; *at && used < sizeof(text); at++) {
		bool braced = *at == '$' && at[1] == '{';
		const char *name = at + 1 + braced;
		size_t length = *at == '$' ? strspn(name, WORD_LETTERS) : 0;
		const char *value = length ? value_of(variables, name, length) : NULL;

		if (value && (!braced || name[length] == '}')) {
			while (*value && used < sizeof(text))
				text[used++] = *value++;
			at = name + length - !braced;
		} else if (*at != '"' && *at != '\'') {
			text[used++] = *at;
		}
	}
	return used < sizeof(text) ? text_copy(text, used) : "$";
}

static bool is_plain(const char *word)
{
	return *word && !strpbrk(word, "$`*");
}

static struct alternative *read_triple(char *const *words)
{
	if (!is_plain(words[0]) || !is_plain(words[1]) || !is_plain(words[2]) ||
	    words[0][0] != '/' || !path_clean(words[0])[1] || words[2][0] != '/' ||
	    words[1][0] == '.' || strchr(words[1], '/'))
		return NULL;
	return MAKE(struct alternative, .link = words[0], .name = words[1], .path = words[2]);
}

static void read_call(const struct list *words, struct list *alternatives)
{
	char **argv = list_argv(words);
	struct alternative *master = NULL, *slave;

	for (size_t i = 0; i + 3 < words->count; i++) {
		if (equal(argv[i], "--install") && argv[i + 4] &&
		    (master = read_triple(argv + i + 1))) {
			master->priority = strtol(argv[i + 4], NULL, 10);
			list_add(alternatives, master);
		} else if (equal(argv[i], "--slave") && master &&
			   (slave = read_triple(argv + i + 1))) {
			list_add(&master->slaves, slave);
		}
	}
}

void alternatives_parse(const char *script, struct list *alternatives)
{
	struct list lines = text_split(text_replace(script, "\\\n", " "), "\n"), variables = {0};

	LIST_EACH (const char, line, lines) {
		struct list words = text_split(line, " \t;");

		if (!words.count || *(char *)words.items[0] == '#')
			continue;
		for (size_t i = 0; i < words.count; i++)
			words.items[i] = (void *)expand(words.items[i], &variables);

		const char *first = words.items[0];

		if (words.count == 1 && first[strspn(first, WORD_LETTERS)] == '=' &&
		    variables.count < MOST_VARIABLES)
			list_add(&variables, first);
		else if (strstr(line, "update-alternatives"))
			read_call(&words, alternatives);
	}
}

static int make_links(const struct alternative *alternative, const struct editor *tree,
		      struct error *err)
{
	const char *choice = path_join("etc/alternatives", alternative->name);

	if (!edit_exists(tree, alternative->path) || edit_exists(tree, alternative->link))
		return 0;
	if (edit_link(tree, choice, alternative->path, err) < 0)
		return -1;
	return edit_link(tree, alternative->link, choice, err);
}

static int install(const struct alternative *master, const struct editor *tree, struct error *err)
{
	struct list links = {0}, paths = {0};

	if (make_links(master, tree, err) < 0)
		return -1;
	LIST_EACH (const struct alternative, slave, master->slaves) {
		if (make_links(slave, tree, err) < 0)
			return -1;
		list_add(&links, format("%s\n%s\n", slave->name, slave->link));
		list_add(&paths, format("%s\n", slave->path));
	}
	if (!edit_exists(tree, "var/lib/dpkg/alternatives"))
		return 0;
	return edit_default(tree, path_join("var/lib/dpkg/alternatives", master->name),
			    format("auto\n%s\n%s\n%s\n%ld\n%s\n", master->link,
				   text_join(&links, ""), master->path, master->priority,
				   text_join(&paths, "")),
			    err);
}

static bool wins(const struct alternative *candidate, const struct list *all,
		 const struct editor *tree)
{
	LIST_EACH (const struct alternative, rival, *all)
		if (equal(rival->name, candidate->name) && rival->priority > candidate->priority &&
		    edit_exists(tree, rival->path))
			return false;
	return edit_exists(tree, candidate->path);
}

int alternatives_configure(const struct list *tasks, const struct editor *tree, struct error *err)
{
	struct list all = {0};

	LIST_EACH (const struct task, task, *tasks) {
		LIST_EACH (const struct pinned_file, file, task->pin.files) {
			const char *script = task->is_installed
						     ? NULL
						     : deb_control_file(task, file, "postinst");

			if (script && strstr(script, "update-alternatives"))
				alternatives_parse(script, &all);
		}
	}
	/* One alternative's path may be another's link, as cc may be to gcc. */
	for (int round = 0; round < 2; round++)
		LIST_EACH (const struct alternative, alternative, all)
			if (wins(alternative, &all, tree) && install(alternative, tree, err) < 0)
				return -1;
	return 0;
}
