/* See MOVABLE_OPTION. */
#include "wrappers/protocol/machine.h"
#include "wrappers/qemu/guest/calls.h"

enum { OTHER_DEVICE = 18, NO_FOLLOW = 0x100, FILE_TYPE = 0170000, FOLDER = 0040000, EXCHANGE = 2 };

static bool make_movable(int folder, const char *path)
{
	unsigned long status[16]; /* a struct stat has the mode after the device and the inode */
	const char *argv[] = {NULL, MOVABLE_OPTION, path, NULL};

	status[2] = 0;
	return call(FSTATAT, folder, (long)path, (long)status, NO_FOLLOW) == 0 &&
	       (status[2] & FILE_TYPE) == FOLDER && run_dispatcher(folder, argv, (int[]){-1}) == 0;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
	long result = call5(RENAMEAT2, from_folder, (long)from, to_folder, (long)to, flags);

	if (result != -OTHER_DEVICE)
		return with_errno(result);

	bool may_go = make_movable(from_folder, from);

	if (((flags & EXCHANGE) && make_movable(to_folder, to)) || may_go)
		result = call5(RENAMEAT2, from_folder, (long)from, to_folder, (long)to, flags);
	return with_errno(result);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
	return renameat2(from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to)
{
	return renameat2(WORKING_FOLDER, from, WORKING_FOLDER, to, 0);
}
