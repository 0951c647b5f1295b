#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include "compat/compat.h"

static void mount_arguments_are_read_skipped_or_refused(void **state)
{
	static const struct {
		const char *text, *guest;
		int result;
		enum mount_kind kind;
	} cases[] = {
		{"/a:/b", "/b", 0, MOUNT_WRITABLE},
		{"/a:b/../../c/:ro", "/c", 0, MOUNT_READ_ONLY},
		{"/a:/b:ov", "/b", 0, MOUNT_OVERLAY},
		{"/a:/b:rov", "/b", 0, MOUNT_OVERLAY_READ_ONLY},
		{"a:/b", .result = MOUNT_ARGUMENT_SKIPPED},
		{"/a:/b:", .result = MOUNT_ARGUMENT_SKIPPED},
		{"/a", .result = -1},
		{"/a:", .result = -1},
		{"/a:/.crossbox/run", .result = -1},
	};

	(void)state;
	TABLE_EACH (row, cases) {
		struct mount mount = {0};
		struct error err;

		assert_int_equal(mount_argument_parse(row->text, true, &mount, &err), row->result);
		assert_true(row->result ||
			    (equal(mount.guest, row->guest) && mount.kind == row->kind));
	}
}

static void kept_changes_have_the_other_runners_names(void **state)
{
	(void)state;
	assert_string_equal(changes_name("/"), "rootfs");
	assert_string_equal(changes_name("/overlayed"), "overlayed-437e7689");
}

static void shards_come_merged_before_workspaces(void **state)
{
	struct list words = text_split("--rootfs=/ --workspace /tmp:/w --map /usr:/opt/t/a "
				       "--map /etc:/opt/t/b --map /usr:/opt/t/c /bin/sh --uid",
				       " ");
	struct sandbox_arguments arguments;
	struct plan plan;
	struct error err;

	(void)state;
	assert_int_equal(arguments_parse(list_argv(&words), &arguments, &err), 0);
	assert_int_equal(translate(&arguments, (char *[]){NULL}, &plan, &err), 0);
	assert_string_equal(text_join(&plan.argv, " "), "/bin/sh --uid");
	assert_int_equal(plan.mounts.count, 2);

	const struct mount *merged = plan.mounts.items[0];

	assert_string_equal(merged->guest, "/opt/t");
	assert_string_equal(merged->host, "/usr");
	assert_string_equal(text_join(&merged->beneath, " "), "/etc");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mount_arguments_are_read_skipped_or_refused),
		cmocka_unit_test(kept_changes_have_the_other_runners_names),
		cmocka_unit_test(shards_come_merged_before_workspaces),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	memory_release();
	return failures;
}
