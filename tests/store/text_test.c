/* The store's decisions that need no disk. */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has its own */

#include "base/text.h"
#include "fetch/fetch.h"
#include "sources/apk/apk.h"
#include "sources/apt/apt.h"
#include <sys/mman.h>

static void urls_lose_and_borrow_passwords(void **state)
{
	(void)state;
	assert_string_equal(url_public("https://me:p@ss@a.test/x@y"), "https://a.test/x@y");
	assert_string_equal(url_shown("https://a.test/x?token=1"), "https://a.test/x");
	assert_string_equal(url_borrow("https://a.test/x", "https://me:p@a.test/simple"),
			    "https://me:p@a.test/x");
	assert_string_equal(url_borrow("https://a.test.b/x", "https://me:p@a.test"),
			    "https://a.test.b/x");
	assert_string_equal(url_borrow("http://a.test/x", "https://me:p@a.test"),
			    "http://a.test/x");
	assert_string_equal(url_borrow("https://a.test:81/x", "https://me:p@a.test"),
			    "https://a.test:81/x");
	assert_string_equal(url_borrow("https://a.test/x", "https://token@a.test"),
			    "https://token@a.test/x");
	/* What reaches a lock keeps its spelling. */
	assert_string_equal(url_public("http://me@A.test:80/./a//%7e"),
			    "http://A.test:80/./a//%7e");
	assert_string_equal(url_public("http://a.test"), "http://a.test");
	assert_string_equal(url_file_name("http://a.test/g%2b%2b.deb#x"), "g++.deb");
}

static void a_lock_has_only_web_and_relative_urls(void **state)
{
	static const char *const unsafe[] = {
		"",
		"file:///etc",
		"FILE:/etc",
		"/etc",
		"../x",
		"a/%2e%2E/x",
		"ftp://a.test",
		"a b",
		"http://a.test/../x",
		"%00/../x",
	};

	(void)state;
	TABLE_EACH (url, unsafe)
		assert_false(url_is_safe(*url));
	assert_true(url_is_safe("https://a.test/a..b"));
	assert_true(url_is_safe("pool/a_1:2.deb"));
}

static void member_names_are_cleaned(void **state)
{
	char clean[PATH_MAX];

	(void)state;
	assert_true(member_name_clean("/./a//..b/./c/", clean));
	assert_string_equal(clean, "a/..b/c");
	assert_false(member_name_clean("a/../b", clean));
	assert_false(member_name_clean(format("%*s", PATH_MAX, "x"), clean));
	assert_string_equal(path_after_pattern("nvidia/cu13/bin/nvcc", "nvidia/*"), "bin/nvcc");
	assert_string_equal(path_after_pattern("usr", "usr"), "");
	assert_null(path_after_pattern("usr2/bin", "usr"));
}

static void links_take_the_short_way(void **state)
{
	(void)state;
	assert_string_equal(relative_link("/usr/bin/cc", "/etc/cc"), "../../etc/cc");
	assert_string_equal(relative_link("/usr/bin/cc", "/usr/bin/gcc"), "gcc");
	assert_string_equal(relative_link("/usr/bin/X11", "/usr/bin"), ".");
	assert_string_equal(relative_link("/a/top", "/"), "..");
}

static void origins_are_source_packages(void **state)
{
	static const char *const cases[][2] = {
		{"Package: sed\nVersion: 4.9-1\n", "sed 4.9-1"},
		{"Package: g++-12\nSource: gcc-12\nVersion: 12.4\n", "gcc-12 12.4"},
		{"Package: bash\nSource: bash (5.2-2)\nVersion: 5.2-2+b8\n", "bash 5.2-2"},
		{"Package: x\nSource: gcc-12-cross (31)\nVersion: 1cross1\n"
		 "Built-Using: gcc-12-base (= 1), gcc-12 (= 12.4.0-5)\n",
		 "gcc-12 12.4.0-5"},
	};
	const char *package, *version;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		control_origin(cases[i][0], &package, &version);
		assert_string_equal(format("%s %s", package, version), cases[i][1]);
	}
}

static void alternatives_that_need_a_shell_are_passed_over(void **state)
{
	struct list found = {0};

	(void)state;
	alternatives_parse(
		"# update-alternatives --install /a a /b 1\n"
		"update-alternatives --install /a a /$unknown 1\n"
		"update-alternatives --install /a ../a /b 1\n"
		"update-alternatives --install /a a\n"
		"d=/usr/bin\n"
		"if x; then update-alternatives --install $d/cc cc \"${d}/gcc\" 20; fi\n",
		&found);
	assert_int_equal(found.count, 1);

	const struct alternative *cc = found.items[0];

	assert_string_equal(format("%s %s %ld", cc->link, cc->path, cc->priority),
			    "/usr/bin/cc /usr/bin/gcc 20");
}

static void alpine_versions_are_ordered(void **state)
{
	static const char *const rising[] = {"1.2_alpha1-r0", "1.2_rc1-r0", "1.2-r2", "1.2-r10",
					     "1.2_p1-r0",     "1.2.1-r0",   "1.10-r0"};

	(void)state;
	for (size_t i = 1; i < COUNT_OF(rising); i++) {
		assert_true(apk_version_compare(rising[i - 1], rising[i]) < 0);
		assert_true(apk_version_compare(rising[i], rising[i - 1]) > 0);
	}
	assert_int_equal(apk_version_compare("1.2-r3", "1.2"), 0);
}

static void local_locks_are_read_from_the_deepest_mount(void **state)
{
	const char *text = "/dev/a / ext4 rw,nolock 0 0\n"
			   "s:/h /home nfs4 rw,vers=4.2,local_lock=none 0 0\n"
			   "s:/o /home/old\\040one nfs rw,vers=3,nolock,local_lock=all 0 0\n"
			   "m:/l /work lustre rw,localflock 0 0\n"
			   "m:/l /work/shared lustre rw,flock 0 0\n";
	AUTO_CLOSE int fd = memfd_create("mounts", 0);
	const char *mounts = fd_path(fd);

	(void)state;
	fd_write(fd, text, strlen(text));
	assert_null(local_locks_option(mounts, "/store"));
	assert_null(local_locks_option(mounts, "/home/old"));
	assert_null(local_locks_option(mounts, "/work/shared/store"));
	assert_string_equal(local_locks_option(mounts, "/home/old one/store"), "nolock");
	assert_string_equal(local_locks_option(mounts, "/work/store"), "localflock");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(urls_lose_and_borrow_passwords),
		cmocka_unit_test(a_lock_has_only_web_and_relative_urls),
		cmocka_unit_test(member_names_are_cleaned),
		cmocka_unit_test(links_take_the_short_way),
		cmocka_unit_test(origins_are_source_packages),
		cmocka_unit_test(alternatives_that_need_a_shell_are_passed_over),
		cmocka_unit_test(alpine_versions_are_ordered),
		cmocka_unit_test(local_locks_are_read_from_the_deepest_mount),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
