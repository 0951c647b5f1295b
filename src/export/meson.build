sources += files('export.c', 'oci.c', 'rootfs.c', 'tarball.c')
