#include "tests/support/layout_fixture.h"

#include "layouts/cuda/layout.h"

static const struct layer *no_layer(const struct box_files *files, const char *path)
{
	(void)files;
	(void)path;
	return NULL;
}

static int check_files(struct fixture *fixture, const struct box *box)
{
	return box_check_compatible(
		box, &(struct box_files){.root = fixture->root, .layer_of = no_layer},
		&fixture->err);
}

static int check(struct fixture *fixture, struct box *box, int release, int gcc, int glibc)
{
	put_file(fixture, "usr/local/cuda/include/cuda.h",
		 format("#define CUDA_VERSION %d\n", release));
	put_file(fixture, "usr/include/features.h",
		 format("#define\t__GLIBC_MINOR__\t%d\n", glibc));
	put_file(fixture, format("usr/bin/aarch64-linux-gnu-gcc-%d", gcc), "");
	put_link(fixture, "usr/bin/gcc", format("/usr/bin/aarch64-linux-gnu-gcc-%d", gcc));
	box->name = "test";
	box->arch = arch_named("aarch64");
	box->sysroot = "";
	return check_files(fixture, box);
}

static void pairs_follow_the_tables(void **state)
{
	static const struct {
		int release, gcc, glibc;
		const char *complaint;
	} cases[] = {
		{11080, 11, 36, NULL},
		{11080, 12, 36, "CUDA 11.8 with gcc 12"},
		{12030, 13, 36, "up to 12"},
		{12040, 13, 37, NULL},
		{12040, 13, 38, "math-vector.h"},
		{12080, 14, 40, NULL},
		{12090, 14, 41, "sinpi"},
		{13000, 15, 41, NULL},
		{13010, 15, 42, "rsqrt"},
		{14000, 20, 50, NULL},
	};
	struct fixture *fixture = *state;

	TABLE_EACH (row, cases) {
		assert_int_equal(
			check(fixture, NEW(struct box), row->release, row->gcc, row->glibc),
			row->complaint ? -1 : 0);
		assert_true(!row->complaint || strstr(fixture->err.text, row->complaint));
	}
}

static void box_may_choose_another_compiler(void **state)
{
	struct box box = {0};

	list_add(&box.env,
		 &(struct setting){.key = "NVCC_PREPEND_FLAGS", .value = "-ccbin g++-11"});
	assert_int_equal(check(*state, &box, 11080, 12, 36), 0);
	assert_int_equal(check(*state, &box, 11080, 12, 38), -1);
}

static void unnumbered_gcc_is_known_by_its_folder(void **state)
{
	struct fixture *fixture = *state;
	struct box box = {0};

	assert_int_equal(check(fixture, &box, 11080, 11, 28), 0);
	put_file(fixture, "usr/bin/plain", "");
	put_link(fixture, "usr/bin/gcc", "plain");
	put_file(fixture, "usr/lib/gcc/aarch64-redhat-linux/14/crtbegin.o", "");
	assert_int_equal(check_files(fixture, &box), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TREE_TEST(pairs_follow_the_tables),
		TREE_TEST(box_may_choose_another_compiler),
		TREE_TEST(unnumbered_gcc_is_known_by_its_folder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
