sources += files('cuda/compatible.c', 'cuda/debian.c', 'cuda/driver_api.c', 'cuda/layout.c',
  'cuda/stub.c', 'manylinux/archive.c', 'manylinux/libraries.c', 'manylinux/old_glibc.c',
  'manylinux/python.c')
