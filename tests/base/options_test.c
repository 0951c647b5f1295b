#include "tests/support/layout_fixture.h"

#include "base/options.h"

struct values {
	bool flag;
	struct list pairs;
};

static const struct option_row rows[] = {
	{"--flag", &option_flag, .offset = offsetof(struct values, flag)},
	{"--pair", &option_pairs, .offset = offsetof(struct values, pairs)},
	{0},
};

static void each_syntax_takes_and_refuses_its_own(void **state)
{
	static const struct option_row *const tables[] = {rows, NULL};
	static const struct {
		const char *line, *read; /* the values, '/', then the operands */
		enum option_result result;
		struct option_parser parser;
	} cases[] = {
		{"a --pair=x y b -- --flag", "x y/a b --flag", .result = OPTIONS_OK},
		{"a --flag", "/a --flag", .parser.takes_command = true},
		{"-", .result = OPTIONS_UNKNOWN},
		{"-", "/-", .parser.dash_is_operand = true},
		{"--pair x --", "x --/", .result = OPTIONS_OK},
		{"--pair x --", NULL, OPTIONS_MISSING_VALUE, .parser.dashes_are_no_value = true},
		{"--pair x", .result = OPTIONS_MISSING_VALUE},
		{"--flag=1", .result = OPTIONS_SURPLUS_VALUE},
		{"--pair=x y", NULL, OPTIONS_UNKNOWN, .parser.whole_words_only = true},
		{"--", NULL, OPTIONS_UNKNOWN, .parser.whole_words_only = true},
	};

	(void)state;
	TABLE_EACH (row, cases) {
		struct list words = text_split(row->line, " "), operands = {0};
		struct option_parser parser = row->parser;
		struct values values = {0};
		struct error err;

		parser.tables = tables;
		assert_int_equal(
			options_parse(&parser, list_argv(&words), &values, &operands, &err),
			row->result);
		if (row->read)
			assert_string_equal(format("%s/%s", text_join(&values.pairs, " "),
						   text_join(&operands, " ")),
					    row->read);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_syntax_takes_and_refuses_its_own)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
