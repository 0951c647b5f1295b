sources += files('gc.c', 'graft.c', 'json.c', 'lock.c', 'origins.c', 'record.c', 'seal.c',
  'store.c')
