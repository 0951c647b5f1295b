sources += files('changes.c', 'layers.c', 'merge.c', 'open.c', 'processors.c', 'wrapped.c')
