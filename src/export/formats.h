/* What an exported box holds. Each format is a tarball_filler for a struct exported. */
#pragma once

#include "box/box.h"
#include "export/tarball.h"
#include "store/store.h"

#define IMAGE_RUNNER "/usr/local/bin/crossbox"

struct exported {
	const struct box *box;
	const char *view_name;
	struct list licences; /* of its layers, without repeats */
};

/* The view's wrapped tree, the runner, and a way for x86_64 programs to load. */
tarball_filler rootfs_fill;
/* An OCI image layout with that as its layer, and the manifest.json that `docker load` reads. */
tarball_filler oci_fill;
