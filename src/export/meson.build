sources += files('base.c', 'export.c', 'oci.c', 'rootfs.c', 'tarball.c')
