layout_sources = files(
  'cuda.c', 'debian.c', 'driver_api.c', 'edit.c', 'layout.c', 'old_glibc.c', 'stub.c',
)
