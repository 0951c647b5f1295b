#include "tests/support/layout_fixture.h"

#include <stdlib.h>

#include "run/planning.h"

static int plan_for(const struct request *request, struct plan *plan)
{
	struct box box = {.arch = arch_named("aarch64"), .sysroot = ""};
	struct error err;

	return request_plan(request, &box, plan, &err);
}

static void only_chosen_variables_pass(void **state)
{
	struct request request = REQUEST_DEFAULTS;
	struct plan plan;

	(void)state;
	setenv("PRIVATE", "1", 1);
	setenv("ASKED", "2", 1);
	setenv("http_proxy", "3", 1);
	LIST_ADD(&request.env, "ASKED", "LANG=mine");
	assert_int_equal(plan_for(&request, &plan), 0);

	struct list env = plan_environment(&plan, "");

	assert_null(env_get(&env, "PRIVATE"));
	assert_null(env_get(&env, "http_proxy"));
	assert_string_equal(env_get(&env, "ASKED"), "2");
	assert_string_equal(env_get(&env, "LANG"), "mine");
	env = plan_environment(&plan, "/box");
	assert_null(strstr(env_get(&env, "PATH"), ":/usr"));
}

static void a_folder_is_mounted_before_what_lies_in_it(void **state)
{
	struct fixture *fixture = *state;
	struct request request = REQUEST_DEFAULTS;
	struct list guests = {0};
	struct plan plan;

	put_file(fixture, "store/file", "");
	LIST_ADD(&request.binds, "/dev/null", "/zz/inner");
	LIST_ADD(&request.binds, fixture->folder, "/zz/");
	assert_int_equal(plan_for(&request, &plan), 0);
	plan_protect(&plan, path_absolute(path_join(fixture->folder, "store")));
	LIST_EACH (const struct mount, mount, plan.mounts)
		if (path_below(mount->guest, "/zz"))
			list_add(&guests, format("%s%s", mount->guest,
						 mount->kind == MOUNT_WRITABLE ? "" : "(ro)"));
	assert_string_equal(text_join(&guests, " "), "/zz /zz/inner /zz/store(ro)");
}

static void a_bind_needs_a_place_in_the_box(void **state)
{
	static const char *const guests[] = {"relative", "/", "/a/..", TOOLS_TABLE};
	struct plan plan;

	(void)state;
	TABLE_EACH (guest, guests) {
		struct request request = REQUEST_DEFAULTS;

		LIST_ADD(&request.binds, "/dev/null", *guest);
		assert_int_equal(plan_for(&request, &plan), -1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_chosen_variables_pass),
		TREE_TEST(a_folder_is_mounted_before_what_lies_in_it),
		cmocka_unit_test(a_bind_needs_a_place_in_the_box),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
