sources += files('merge.c', 'open.c', 'processors.c', 'providers.c', 'wrapped.c')
