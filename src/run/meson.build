sources += files('command.c', 'copy.c', 'index.c', 'launch.c', 'options.c', 'project.c',
  'protect.c', 'request.c', 'variables.c')
