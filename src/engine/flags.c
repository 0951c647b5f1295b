/* Docker's flags. */
#include "engine/internal.h"

#define IN(field) offsetof(struct flags, field)

/* Docker also reads 2gb and 1.5g. */
static int read_size(const struct option_row *row, const char *value, void *field,
		     struct error *err)
{
	char *unit;
	double number = strtod(value, &unit);
	uint64_t scale;

	if (number > 0 && number < 1e15 &&
	    text_matches(lower_case(unit), "|b|[kmgt]|[kmgt]b|[kmgt]ib") &&
	    parse_size(format("1%s", text_before(lower_case(unit), "ib")), &scale) &&
	    number * (double)scale < 1e18) {
		*(uint64_t *)field = (uint64_t)(number * (double)scale);
		return 0;
	}
	return fail(err, "%s does not take '%s'\ngive a size, such as 512m or 4g", row->name,
		    value);
}

static const struct option_type docker_size = {1, .read = read_size};

/* A row's `values` is the flag's letter. One letter may serve several commands differently. */
static const struct option_row rows[] = {
	{"--all", &option_flag, IN(all), "a", NULL},
	{"--attach", &option_flag, IN(attach), "a", NULL},
	{"--cap-add", &option_list, IN(capabilities), "", NULL},
	{"--debug", &option_flag, IN(has_no_effect), "", NULL},
	{"--detach", &option_flag, IN(detach), "d", NULL},
	{"--entrypoint", &option_text, IN(entrypoint), "", NULL},
	{"--env", &option_list, IN(env), "e", NULL},
	{"--env-file", &option_list, IN(env_files), "", NULL},
	{"--follow", &option_flag, IN(follows), "f", NULL},
	{"--force", &option_flag, IN(force), "f", NULL},
	{"--format", &option_text, IN(format), "f", NULL},
	{"--gpus", &option_text, IN(gpus), "", NULL},
	{"--hostname", &option_text, IN(hostname), "h", NULL},
	{"--init", &option_flag, IN(has_no_effect), "", NULL},
	{"--input", &option_text, IN(file), "i", NULL},
	{"--interactive", &option_flag, IN(interactive), "i", NULL},
	{"--ipc", &option_text, IN(ipc), "", NULL},
	{"--label", &option_list, IN(labels), "l", NULL},
	{"--memory", &docker_size, IN(memory), "m", NULL},
	{"--mount", &option_list, IN(mounts), "", NULL},
	{"--name", &option_text, IN(name), "", NULL},
	{"--net", &option_text, IN(network), "", NULL},
	{"--network", &option_text, IN(network), "", NULL},
	{"--output", &option_text, IN(file), "o", NULL},
	{"--pids-limit", &option_number, IN(pids), "", NULL},
	{"--platform", &option_text, IN(platform), "", NULL},
	{"--privileged", &option_flag, IN(is_privileged), "", NULL},
	{"--pull", &option_text, IN(pull), "", NULL},
	{"--quiet", &option_flag, IN(quiet), "q", NULL},
	{"--rm", &option_flag, IN(removes), "", NULL},
	{"--security-opt", &option_list, IN(security_options), "", NULL},
	{"--shm-size", &docker_size, IN(shared_memory), "", NULL},
	{"--signal", &option_text, IN(signal), "s", NULL},
	{"--time", &option_number, IN(seconds), "t", NULL},
	{"--tty", &option_flag, IN(tty), "t", NULL},
	{"--type", &option_text, IN(type), "", NULL},
	{"--ulimit", &option_list, IN(ulimits), "", NULL},
	{"--user", &option_text, IN(user), "u", NULL},
	{"--userns", &option_text, IN(user_namespace), "", NULL},
	{"--volume", &option_list, IN(volumes), "v", NULL},
	{"--volumes", &option_flag, IN(has_no_effect), "v", NULL},
	{"--workdir", &option_text, IN(folder), "w", NULL},
};

static const struct option_row *table_of(const struct list *accepted)
{
	struct option_row *table = allocate(sizeof(rows) + sizeof(*rows)), *end = table;

	TABLE_EACH (row, rows)
		if (text_in(accepted, row->name))
			*end++ = *row;
	return table;
}

int flags_read(char **argv, const char *accepted, bool takes_command, struct call *call,
	       struct error *err)
{
	struct list names = text_split(accepted, " ");
	const struct option_row *const tables[] = {table_of(&names), NULL};
	struct option_parser parser = {tables, takes_command, .dash_is_operand = true,
				       .has_letters = true};

	call->flags.seconds = -1;
	switch (options_parse(&parser, argv, &call->flags, &call->operands, err)) {
	case OPTIONS_OK:
		return 0;
	case OPTIONS_UNKNOWN:
		text_sort(&names);
		return fail(err, "%s: crossbox does not have the flag %s\n%s%s", call->command,
			    parser.name, names.count ? "it has: " : "leave it out",
			    text_join(&names, " "));
	case OPTIONS_SURPLUS_VALUE:
		return fail(err, "%s: %s takes only true or false\nwrite it alone, or leave it out",
			    call->command, parser.name);
	case OPTIONS_MISSING_VALUE:
		return fail(err, "%s: %s lacks its value\nwrite it after the flag", call->command,
			    parser.name);
	default:
		return -1;
	}
}
