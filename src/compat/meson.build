sources += files('sandbox/arguments.c', 'sandbox/caller.c', 'sandbox/changes.c', 'sandbox/shards.c',
  'sandbox/translate.c')
sources += files('docker/attach.c', 'docker/commands.c', 'docker/container.c', 'docker/copy.c', 'docker/describe.c',
  'docker/engine.c', 'docker/flags.c', 'docker/image.c', 'docker/lifecycle.c',
  'docker/template.c')
