sources += files('assemble.c', 'merge.c', 'old_glibc.c', 'open.c', 'pair.c',
  'table.c', 'twins.c', 'wrapped.c')
