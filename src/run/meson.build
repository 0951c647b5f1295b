sources += files('cache.c', 'command.c', 'copy.c', 'index.c', 'launch.c', 'options.c', 'planning.c',
  'project.c', 'protect.c', 'variables.c')
