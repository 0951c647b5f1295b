layout_sources = files(
  'cuda.c', 'driver_api.c', 'edit.c', 'layout.c', 'old_glibc.c', 'stub.c',
)
