/* Downloads, kept in the store under their SHA-256. Each is fetched once, however many
 * processes want it, and is checked each time that it is used. */
#pragma once

#include "sources/source.h"

const char *download_path(const char *sha256);
/* Whether the store has the file, undamaged. */
bool download_is_there(const char *sha256);

/* Brings a pinned file to its download_path. A size of 0 is filled in. */
int download_pinned(struct task *task, struct pinned_file *file, struct error *err);
/* Brings whatever the URL gives now there, and fills in the file's SHA-256 and size. */
int download_unpinned(struct task *task, const char *url, struct pinned_file *file,
		      struct error *err);
/* Moves a file from the staging folder there, and fills in the same. */
int download_adopt(const char *path, struct pinned_file *file, struct error *err);

/* Fails for a layer that would need the network under --offline. */
int download_allowed(const struct task *task, const char *url, struct error *err);
/* The first line of that failure. */
void wrong_checksum(const char *what, const char *expected, const char *actual, struct error *err);

/* One of a pin's files from its download_path, with the origin that the lock gives it. */
int unpack_download(struct unpacker *unpacker, const struct pinned_file *file, struct error *err);
/* Each of the task's files in that way. */
int unpack_downloads(struct task *task, struct unpacker *unpacker, struct error *err);
