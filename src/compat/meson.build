sources += files('sandbox/arguments.c', 'sandbox/caller.c', 'sandbox/changes.c', 'sandbox/shards.c',
  'sandbox/translate.c')
