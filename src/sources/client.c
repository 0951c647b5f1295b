#include "fetch/fetch.h"
#include "sources/source.h"

enum { QUOTED_LINES = 8, QUOTED_WIDTH = 240 };

const char *last_lines(const char *text, size_t count)
{
	struct list lines = text_split(text, "\r\n"), kept = {0};

	for (size_t i = lines.count > count ? lines.count - count : 0; i < lines.count; i++)
		list_add(&kept, format("| %.*s", QUOTED_WIDTH, (char *)lines.items[i]));
	return kept.count ? text_join(&kept, "\n") : "| (no message)";
}

struct answer {
	const char *command, *text;
};

const char *client_ask(struct store *store, struct process process)
{
	const char *command = text_join(&process.argv, "\n");
	char *output, *errors;

	LIST_EACH (const struct answer, answer, store->answers)
		if (equal(answer->command, command))
			return answer->text;
	process.output = &output;
	process.errors = &errors;

	const char *text = process_run(&process, IGNORED) == 0 ? output : "";

	list_add(&store->answers, MAKE(struct answer, command, text));
	return text;
}

int client_run(const struct task *task, const struct client *client, struct process process,
	       char **output, struct error *err)
{
	const char *where = layer_where(task->layer, "packages");
	char *errors;

	process.output = output;
	process.errors = &errors;
	list_add(&process.env, "LC_ALL=C.UTF-8");

	int status = process_run(&process, err);

	if (status == 0)
		return 0;
	if (status < 0 && err->code == ENOENT)
		return fail(err,
			    "%s: layer '%s' needs %s, which is not installed\n"
			    "install %s, or use crossbox's tarball, which needs none",
			    where, task->layer->name, client->name, client->package);
	if (status < 0)
		return -1;

	const char *said = url_scrub(format("%s\n%s", *output, errors));

	error_set(err, strstr(said, strerror(ENOSPC)) ? ENOSPC : 0,
		  "%s: %s cannot resolve layer '%s'", where, client->name, task->layer->name);
	if (err->code)
		return -1;
	error_add_line(err, "%s\n%s", last_lines(said, QUOTED_LINES), client->remedy);
	if (client->explain)
		client->explain(task, said, err);
	if (client->lacks && text_matches(said, client->lacks))
		err->code = ENOPKG;
	return -1;
}
