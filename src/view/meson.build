sources += files('assemble.c', 'emulator.c', 'gpu.c', 'lost.c', 'merge.c', 'archive.c', 'manylinux_libraries.c', 'manylinux_python.c', 'old_glibc.c', 'open.c',
  'pair.c', 'processors.c', 'products.c', 'questions.c', 'bytecode.c', 'supply.c', 'table.c', 'twins.c', 'wrapped.c')
