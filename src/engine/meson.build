sources += files('attach.c', 'commands.c', 'container.c', 'copy.c', 'describe.c', 'flags.c',
  'images.c', 'lifecycle.c', 'serve.c', 'template.c')
