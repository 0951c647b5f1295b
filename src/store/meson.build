sources += files('gc.c', 'record.c', 'seal.c', 'store.c', 'views.c')
