sources += files('gc.c', 'pairs.c', 'record.c', 'seal.c', 'store.c', 'views.c')
