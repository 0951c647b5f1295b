sources += files('compare.c', 'print.c', 'verify.c')
