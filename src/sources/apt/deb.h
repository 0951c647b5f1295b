/* Debian's binary packages. Beside its tree, a layer keeps each one's control files. */
#pragma once

#include "unpack/unpack.h"

/* Unpacks with /bin, /sbin, /lib and /lib64 merged into /usr. */
int deb_unpack(struct unpacker *unpacker, const struct pinned_file *file, struct error *err);
/* The links that go with that. */
int deb_link_merged_folders(const struct unpacker *unpacker, struct error *err);

/* A control file of an unpacked package: "control", "list", "postinst" and so on; or NULL. */
const char *deb_control_file(const struct task *task, const struct pinned_file *file,
			     const char *name);
/* The first line of a field, or NULL. */
const char *control_field(const char *control, const char *name);
/* The source package and its version, by which twins are paired. */
void control_origin(const char *control, const char **package, const char **version);
