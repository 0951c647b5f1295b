sources += files('attach.c', 'commands.c', 'container.c', 'copy.c', 'describe.c', 'engine.c',
  'flags.c', 'images.c', 'lifecycle.c', 'template.c')
