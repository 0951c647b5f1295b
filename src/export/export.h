/* Writing a box as a container image. The same box and crossbox give the same bytes. */
#pragma once

#include "export/tarball.h"
#include "store/store.h"

enum export_format { EXPORT_OCI, EXPORT_TAR, EXPORT_BASE };

/* Pulls the box if need be. `file` appears whole or not at all; "-" is standard output. */
int export_box(struct store *store, const struct box_choice *choice, const struct box *box,
	       enum export_format format, const char *file, struct error *err);

/* What an exported box holds. Each format is a tarball_filler for a struct exported. */
#define IMAGE_RUNNER "/usr/local/bin/crossbox"

struct exported {
	const struct box_choice *choice;
	const struct box *box;
	const char *view_name;
	bool is_base;
	const char *base;     /* its files, once they are prepared */
	struct list licences; /* of its layers, without repeats */
};

/* See base.h. Sets *folder, unless that is NULL, to a copy of the view's root. */
int base_prepare(struct store *store, const char *view_name, const char **folder,
		 struct error *err);

/* The view's wrapped tree, the runner, and a way for x86_64 programs to load. */
tarball_filler rootfs_fill;
/* An OCI image layout with that as its layer, and the manifest.json that `docker load` reads. */
tarball_filler oci_fill;
