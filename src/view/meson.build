sources += files('assemble.c', 'emulator.c', 'lost.c', 'merge.c', 'old_glibc.c', 'open.c',
  'pair.c', 'processors.c', 'table.c', 'twins.c', 'wrapped.c')
