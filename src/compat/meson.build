sources += files('sandbox/arguments.c', 'sandbox/caller.c', 'sandbox/changes.c',
  'sandbox/mount_argument.c', 'sandbox/shards.c', 'sandbox/translate.c')
