/* Of runc's command line, the little that crossbox-runtime has to know. */
#include "runtime/internal.h"

#define FLAGS                                                                                        \
	"d|detach|t|tty|h|help|v|version|debug|systemd-cgroup|no-new-privs|no-pivot|no-new-keyring|" \
	"no-subreaper|keep|ignore-paused|f|force|a|all|q|quiet"

static void take_option(struct runc_call *call, const char *name, const char *value)
{
	if (!call->verb && equal(name, "log"))
		call->log = value;
	else if (!call->verb && equal(name, "log-format"))
		call->logs_json = equal(value, "json");
	else if (text_matches(name, "b|bundle"))
		call->bundle = value;
	else if (text_matches(name, "p|process"))
		call->process = value;
}

void runc_read(char **argv, struct runc_call *call)
{
	*call = (struct runc_call){LIST_OF(*argv), .bundle = "."};
	while (*++argv) {
		const char *word = *argv, *name = word + strspn(word, "-");

		if (!call->verb && after_prefix(word, "--" BUILD_OPTION "=")) {
			call->build = strchr(word, '=') + 1;
			continue;
		}
		list_add(&call->argv, word);
		if (call->id_at && equal(call->verb, "exec"))
			continue;
		if (name == word && !call->verb) {
			call->verb = word;
			call->verb_at = call->argv.count - 1;
		} else if (name == word) {
			call->id_at = call->id_at ? call->id_at : call->argv.count - 1;
		} else if (strchr(name, '=')) {
			take_option(call, text_before(name, "="), strchr(name, '=') + 1);
		} else if (*name && argv[1] && !text_matches(name, FLAGS)) {
			list_add(&call->argv, *++argv);
			take_option(call, name, *argv);
		}
	}
}

json_t *runc_state(const struct runc_call *call)
{
	char *output = NULL, *errors;
	struct process query = {.output = &output, .errors = &errors};

	for (size_t i = 0; i < call->verb_at; i++)
		list_add(&query.argv, call->argv.items[i]);
	LIST_ADD(&query.argv, "state", call->argv.items[call->id_at]);
	return process_run(&query, IGNORED) == 0 ? json_loads(output, 0, NULL) : NULL;
}

void runc_log(const struct runc_call *call, const struct error *err)
{
	const char *text = format("crossbox: %s", text_replace(err->text, "\n", "; "));
	json_auto_t *record = json_pack("{ss so}", "level", "error", "msg", json_any_text(text));
	AUTO_CLOSE int log =
		call->log ? open(call->log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644) : -1;

	if (log >= 0)
		dprintf(log, "%s\n", call->logs_json ? json_format(record, JSON_COMPACT) : text);
}
