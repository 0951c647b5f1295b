sources += files('gc.c', 'mounts.c', 'record.c', 'seal.c', 'store.c', 'views.c')
