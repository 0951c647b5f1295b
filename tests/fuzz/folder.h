/* A working folder for a fuzzer whose parser opens files by name. It is removed at exit. */
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"
#include "base/tree.h"
#include "input.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);

static inline void remove_own_folder(void)
{
	struct error ignored;

	tree_remove(AT_FDCWD, path_absolute("."), &ignored);
}

/* libFuzzer's own paths have to be absolute from here on. */
static inline void enter_own_folder(void)
{
	const char *folder = folder_make_temporary("fuzz-");

	REQUIRE(folder && chdir(folder) == 0 && atexit(remove_own_folder) == 0);
}
