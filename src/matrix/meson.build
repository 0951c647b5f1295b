sources += files('log.c', 'matrix.c', 'print.c')
