/* A local folder, copied as it is now. */
#include "sources/source.h"

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const char *folder = layer_path(task->layer, "path");
	struct stat status;

	if (stat(folder, &status) == 0 && !S_ISDIR(status.st_mode))
		return fail(err, "%s: %s is not a folder\nfor an archive, write 'source = tar'",
			    layer_where(task->layer, "path"), folder);
	if (path_below(store_path(""), folder))
		return fail(err,
			    "%s: %s holds the store, so it cannot be a layer\n"
			    "name a folder below it, or set CROSSBOX_STORE to one outside it",
			    layer_where(task->layer, "path"), folder);
	return unpack_folder(unpacker, folder, err);
}

const struct source source_dir = {.name = "dir", .unpack = unpack};
