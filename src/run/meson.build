sources += files('command.c', 'copy.c', 'launch.c', 'request.c')
