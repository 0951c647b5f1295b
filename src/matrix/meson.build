sources += files('junit.c', 'log.c', 'matrix.c', 'print.c')
