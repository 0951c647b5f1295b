/* Reading an OCI image layout: a folder, or a tar of one. Each blob is checked against its name. */
#pragma once

#include "sources/source.h"

#define OCI_BLOBS "blobs/sha256/"
#define OCI_CONFIG "config" /* the name of the last blob, in a layer that has this key */

/* Adds a struct pinned_file to `blobs` for each layer of the image that has the task's
 * architecture and, unless that is NULL, the `tag`. */
int oci_list_blobs(struct task *task, const char *layout, const char *tag, struct list *blobs,
		   struct error *err);
/* Copies a blob to its download_path, unless it is there. */
int oci_fetch_blob(struct task *task, const char *layout, const char *sha256, struct error *err);

/* The architectures for which the layer's `image` is offered. */
int oci_platforms(struct task *task, struct list *platforms, struct error *err);

/* One of an image's layers on top of those before it: what it deletes, then what it adds. */
int whiteout_unpack(struct unpacker *unpacker, const struct pinned_file *blob, struct error *err);
