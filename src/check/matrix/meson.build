matrix_sources = files('copy.c', 'junit.c', 'log.c', 'matrix.c', 'print.c')
