#include "tests/support/layout_fixture.h"

#include "box/box.h"
#include "box/boxfile.h"

#define HEAD "[box]\nformat = 1\n"

/* "NUMBER:TEXT|...", or the message. */
static const char *lines_of(const char *data, size_t size)
{
	struct list lines = {0}, shown = {0};
	struct error err;

	if (lines_read("file", data, size, &lines, &err) < 0)
		return format("%s", err.text);
	LIST_EACH (const struct line, line, lines)
		list_add(&shown, format("%d:%s", line->number, line->text));
	return text_join(&shown, "|");
}

static void lines_are_joined_and_keep_their_numbers(void **state)
{
	static const char *const cases[][2] = {
		{"a = 1\r\n\r\nb = 2\rc = 3", "1:a = 1|3:b = 2|4:c = 3"},
		{"a = 1 \\\n2\n\t3 # c\nb = 4", "1:a = 1 2 3|4:b = 4"},
		{"a = 1\n  b = 2", "1:a = 1|2:b = 2"},
		{"a = 1\n  b=2", "1:a = 1 b=2"},
		{"a = \"1 # 2\" 3;4 ;5", "1:a = \"1 # 2\" 3;4"},
		{"[a]; b", "1:[a]"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(lines_of(cases[i][0], strlen(cases[i][0])), cases[i][1]);
}

static void utf16_is_whole_or_refused(void **state)
{
	static const char text[] = "\xff\xfex\0\xe9\0";

	(void)state;
	assert_string_equal(lines_of(text, 6), "1:xé");
	assert_non_null(strstr(lines_of(text, 5), "save it as UTF-8"));
	assert_non_null(strstr(lines_of(text + 2, 4), "save it as UTF-8"));
}

static void a_box_changes_what_it_inherits(void **state)
{
	struct fixture *fixture = *state;
	struct box_choice choice = {.name = path_join(fixture->folder, "child.ini")};
	struct box box;

	put_file(fixture, "base/parent.ini",
		 HEAD "[layer a]\nsource = dir\npath = a\nmount = /a\n"
		      "[layer b]\nsource = apt\npackages = b\n[env]\nA = 1\nhttp_proxy = 2\n");
	put_file(fixture, "child.ini",
		 HEAD "from = base/parent.ini\nunder = /target\n[layer b]\nsource = dir\npath = b\n"
		      "[layer a]\ninclude = 'x y', z\n[env]\nA = 3\nHTTP_PROXY = 4\n");
	assert_int_equal(box_load(&choice, &box, &fixture->err), 0);

	const struct layer *changed = box.layers.items[0], *replaced = box.layers.items[1];
	struct list words = layer_words(changed, "include");

	assert_string_equal(text_join(&words, "|"), "x y|z");
	assert_true(has_suffix(layer_path(changed, "path"), "/base/a"));
	assert_string_equal(changed->mount, "/target/a");
	assert_null(layer_text(replaced, "packages"));
	assert_string_equal(setting_find(&box.env, "A")->value, "3");
	assert_int_equal(box.env.count, 3);
}

static void wheels_for_a_python_do_not_replace_it(void **state)
{
	struct fixture *fixture = *state;
	struct box_choice choice = {.name = path_join(fixture->folder, "child.ini")};
	struct box box;

	put_file(fixture, "parent.ini", HEAD "[layer python]\nsource = dir\npath = a\n");
	put_file(fixture, "child.ini",
		 HEAD "from = parent.ini\n[layer python]\nsource = wheel\npackages = pip\n"
		      "mount = /usr/lib/python3.13/site-packages\n");
	assert_int_equal(box_load(&choice, &box, &fixture->err), 0);
	assert_string_equal(box_layer(&box, "python")->source, "dir");
	assert_string_equal(box_layer(&box, "python-wheels")->source, "wheel");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_joined_and_keep_their_numbers),
		cmocka_unit_test(utf16_is_whole_or_refused),
		TREE_TEST(a_box_changes_what_it_inherits),
		TREE_TEST(wheels_for_a_python_do_not_replace_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
