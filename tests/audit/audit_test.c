#include "tests/support/layout_fixture.h"

#include "audit/audit.h"
#include "audit/internal.h"
#include "layouts/cuda/layout.h"

static void versions_compare_as_numbers(void **state)
{
	const char *newest[FAMILY_COUNT] = {0};
	struct list versions = text_split("GLIBC_2.9 GLIBC_2.17 GLIBC_PRIVATE GLIBCXX_3.4.30", " ");

	(void)state;
	LIST_EACH (const char, version, versions)
		family_raise(newest, version);
	assert_string_equal(newest[FAMILY_GLIBC], "2.17");
	assert_string_equal(newest[FAMILY_GLIBCXX], "3.4.30");
	assert_null(newest[FAMILY_CXXABI]);
}

static void tags_are_promises(void **state)
{
	static const struct {
		const char *tag, *glibc;
		bool loads;
	} cases[] = {
		{"manylinux_2_28_aarch64", "2.28", true},
		{"manylinux_2_28_aarch64", "2.34", false},
		{"manylinux2014_aarch64.manylinux_2_28_aarch64", "2.28", false},
		{"manylinux_2_39_aarch64", "2.17", false},
		{"manylinux_2_17_aarch64.manylinux_2_39_aarch64", "2.17", true},
		{"linux_aarch64", "2.34", true},
		{"linux_x86_64", "2.17", false},
		{"musllinux_1_2_aarch64", NULL, false},
		{"macosx_11_0_arm64", NULL, false},
		{"any", NULL, false},
	};
	struct target target = {.arch = arch_named("aarch64"), .glibc = "2.36"};

	(void)state;
	TABLE_EACH (row, cases) {
		struct report report = {.path = format("a-1-py3-none-%s.whl", row->tag),
					.newest = {[FAMILY_GLIBC] = row->glibc}};

		set_add(&report.architectures, "aarch64");
		wheel_check_tags(&report, &target);
		assert_int_equal(report_loads(&report), row->loads);
	}
}

static void fatbin_sizes_are_not_trusted(void **state)
{
	uint32_t words[20] = {0xba55ed50, 0x00100001, 64, [4] = 2, [5] = 64, [11] = 90};
	struct list names = {0};

	(void)state;
	gpu_scan_fatbins((unsigned char *)words, sizeof(words), &names);
	assert_string_equal(text_join(&names, " "), "sm_90");
	for (size_t i = 0; i < 2 * COUNT_OF(words); i++) {
		uint32_t *broken = memcpy(allocate(sizeof(words)), words, sizeof(words));

		broken[i / 2] = i % 2 ? UINT32_MAX : 0;
		gpu_scan_fatbins((unsigned char *)broken, sizeof(words), &names);
	}
}

static bool loads(struct fixture *fixture, const char *bytes, size_t size)
{
	struct list paths = {0}, reports = {0}, none = {0};
	struct target target;

	list_add(&paths, path_join(fixture->folder, "input"));

	AUTO_CLOSE int fd = open(paths.items[0], O_WRONLY | O_CREAT | O_TRUNC, 0600);

	assert_int_equal(fd_write(fd, bytes, size), 0);
	if (audit_read(&paths, &reports, &fixture->err) < 0 ||
	    target_open(&target, fixture->folder, arch_named("aarch64"), &none, &fixture->err) < 0)
		return false;
	audit_judge(&reports, &target);
	close(target.root);
	return report_loads(reports.items[0]);
}

static void any_damage_is_survived(void **state)
{
	struct list names = text_split("cuOne cuTwo", " ");
	size_t size;
	char *bytes = (char *)stub_build(STUB_DRIVER, arch_named("aarch64"), &names, 0, &size);

	assert_true(loads(*state, bytes, size));
	assert_false(loads(*state, bytes, size / 2));
	for (size_t i = 0; i < size; i++) {
		loads(*state, bytes, i);
		bytes[i] = (char)~bytes[i];
		loads(*state, bytes, size);
		bytes[i] = (char)~bytes[i];
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(versions_compare_as_numbers),
		cmocka_unit_test(tags_are_promises),
		cmocka_unit_test(fatbin_sizes_are_not_trusted),
		TREE_TEST(any_damage_is_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
