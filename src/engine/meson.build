sources += files('attach.c', 'built.c', 'commands.c', 'container.c', 'copy.c', 'describe.c', 'flags.c',
  'images.c', 'last.c', 'lifecycle.c', 'rights.c', 'serve.c', 'template.c', 'volumes.c')
