sources += files('layers.c', 'merge.c', 'open.c', 'processors.c', 'wrapped.c')
