/* A scratch tree for each test, whose state is a struct fixture. */
#pragma once

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"

struct fixture {
	const char *folder;
	int root;
	struct error err;
};

static inline int fixture_make(void **state)
{
	struct fixture *fixture = *state = NEW(struct fixture);

	fixture->folder = folder_make_temporary("crossbox-test-");
	fixture->root = fixture->folder ? open(fixture->folder, O_RDONLY | O_CLOEXEC) : -1;
	return fixture->root < 0;
}

static inline int fixture_remove(void **state)
{
	struct fixture *fixture = *state;

	close(fixture->root);
	return tree_remove(AT_FDCWD, fixture->folder, &fixture->err);
}

#define TREE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_make, fixture_remove)

static inline void put_file(const struct fixture *fixture, const char *path, const char *text)
{
	assert_int_equal(folder_make(path_folder(path_join(fixture->folder, path))), 0);
	assert_int_equal(file_write(fixture->root, path, text, 0644), 0);
}

static inline void put_link(const struct fixture *fixture, const char *path, const char *target)
{
	assert_int_equal(folder_make(path_folder(path_join(fixture->folder, path))), 0);
	unlinkat(fixture->root, path, 0);
	assert_int_equal(symlinkat(target, fixture->root, path), 0);
}
