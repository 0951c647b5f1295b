# The part of base that the dispatcher links too; it needs nothing but a C library.
base_portable = files(
  'arch.c', 'dispatch.c', 'error.c', 'file.c', 'inroot.c', 'memory.c', 'path.c', 'process.c',
  'program.c', 'text.c', 'tree.c',
)
base_sources = base_portable + files('digest.c', 'image.c', 'json.c')
