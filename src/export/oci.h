/* An OCI image layout with one layer, and the manifest.json that `docker load` looks for. */
#pragma once

#include "export/rootfs.h"

/* A tarball_filler for a struct image. */
int oci_fill(struct tarball *tarball, const void *image, struct error *err);
