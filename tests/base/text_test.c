#include "tests/support/layout_fixture.h"

static void printable_text_is_strict_utf8(void **state)
{
	static const char *const cases[][2] = {
		{"a\té€😀\n", "a\té€😀\n"},
		{"\033[0m\r", "?[0m?"},
		{"\xc0\x80", "??"},
		{"\xed\xa0\x80", "???"},
		{"\xf4\x90\x80\x80", "????"},
		{"\xe2\x82", "??"},
		{"\xc2\x9b", "?"},
		{"\xef\xbf\xbf", "?"},
		{"\xf8\x90\x80\x80", "????"},
	};

	(void)state;
	const int unwanted = CHARS_CONTROL | CHARS_DELETE | CHARS_WIDE_CONTROL;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(utf8_sanitise(cases[i][0], strlen(cases[i][0]), unwanted),
				    cases[i][1]);
	assert_string_equal(utf8_sanitise("a\0b", 3, unwanted), "a?b");
	assert_string_equal(utf8_sanitise("\t\n\033\177", 4, CHARS_LAYOUT | CHARS_DELETE),
			    "??\033?");
	assert_string_equal(utf8_sanitise("\033\xc2\x9b\xff", 4, 0), "\033\xc2\x9b?");
}

static void numbers_and_sizes_are_whole(void **state)
{
	static const char *const bad[] = {"", "-1", " 1", "1.5G", "G", "1X", "1GG", "16777216T"};
	uint64_t value;

	(void)state;
	TABLE_EACH (text, bad)
		assert_false(parse_size(*text, &value));
	assert_true(parse_size("3GiB", &value) && value == 3ULL << 30);
	assert_true(parse_number("10", 10, &value) && !parse_number("11", 10, &value));
	assert_string_equal(format_size(1536), "1.5 KiB");
}

static void words_split_quote_and_suggest(void **state)
{
	struct list words = text_split(" run,,shell ", ", ");

	(void)state;
	assert_string_equal(text_join(&words, "|"), "run|shell");
	assert_string_equal(text_suggest("SHEL", &words), "did you mean 'shell'?");
	assert_string_equal(text_suggest("other", &words), "choose from: run, shell");
	assert_string_equal(text_quote("it's"), "'it'\\''s'");
	assert_string_equal(text_quote(""), "''");
	assert_true(text_matches("a.cu", "*.c|*.cu") && !text_matches("a.cc", "*.c|*.cu"));
	assert_true(text_matches("", "*|a") && text_matches("", "|a") &&
		    text_matches("b", "*[a-c]"));
	assert_true(text_matches("-x", "-?") && text_matches("a*", "*\\*") &&
		    !text_matches("", "*a"));
}

static void paths_are_compared_by_component(void **state)
{
	(void)state;
	assert_string_equal(path_clean("/../a//./b/../c/"), "/a/c");
	assert_string_equal(path_below("/a/b", "/a"), "b");
	assert_string_equal(path_below("/a", "/"), "a");
	assert_null(path_below("/ab", "/a"));
}

static void a_path_of_any_depth_becomes_absolute(void **state)
{
	const size_t size = 400000;
	char *path = allocate(size + 1);

	(void)state;
	for (size_t i = 0; i < size; i++)
		path[i] = "/x"[i % 2];
	assert_true(equal(path_absolute(path), path));
	assert_string_equal(path_absolute("/proc/self/root/no/such/../file/"), "/no/file");
	assert_string_equal(path_absolute("no-such"), path_join(path_absolute("."), "no-such"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(printable_text_is_strict_utf8),
		cmocka_unit_test(numbers_and_sizes_are_whole),
		cmocka_unit_test(words_split_quote_and_suggest),
		cmocka_unit_test(paths_are_compared_by_component),
		cmocka_unit_test(a_path_of_any_depth_becomes_absolute),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
