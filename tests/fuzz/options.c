/* crossbox's own command lines, a word a line: every type of option, in every syntax. */
#include "input.h"

#include "base/options.h"

struct values {
	bool flag;
	const char *text;
	struct list list, pairs;
	int64_t number;
	uint64_t size;
	int choice;
};

#define ROW(field) "--" #field, &option_##field, .offset = offsetof(struct values, field)

static const struct option_row plain[] = {{ROW(flag)}, {ROW(text)}, {ROW(list)}, {ROW(pairs)}, {0}};
static const struct option_row checked[] = {
	{ROW(number)}, {ROW(size)}, {ROW(choice), .values = "auto|binfmt|trace"}, {0}};
static const struct option_row *const tables[] = {plain, checked, NULL};

/* An operand is a word of the line itself, and they keep their order. */
static void check_operands(const struct list *operands, char **argv)
{
	LIST_EACH (const char, operand, *operands) {
		while (*argv && *argv != operand)
			argv++;
		REQUIRE(*argv++);
	}
}

static void parse(char **argv, unsigned syntax)
{
	struct option_parser parser = {
		tables, .takes_command = syntax & 1, .dash_is_operand = syntax & 2,
		.dashes_are_no_value = syntax & 4, .whole_words_only = syntax & 8};
	struct values values = {.size = 1};
	struct list operands = {0};
	struct error err = {0};
	enum option_result result = options_parse(&parser, argv, &values, &operands, &err);

	REQUIRE((result == OPTIONS_BAD_VALUE) == (*err.text != '\0'));
	if (result != OPTIONS_OK) {
		REQUIRE(after_prefix(parser.word, parser.name));
		REQUIRE((result == OPTIONS_UNKNOWN) == !parser.row);
		return;
	}
	REQUIRE(values.number >= 0 && values.number < UINT32_MAX && values.size > 0);
	REQUIRE(values.choice >= 0 && values.choice <= 2 && values.pairs.count % 2 == 0);
	check_operands(&operands, argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *rest = text_copy((const char *)data, size);
	struct list words = {0};

	while (rest)
		list_add(&words, strsep(&rest, "\n"));
	for (unsigned syntax = 0; syntax < 16; syntax++)
		parse(list_argv(&words), syntax);
	memory_release();
	return 0;
}
