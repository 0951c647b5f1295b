sources += files('verb.c')
verbs = files('main.c', 'allow.c', 'audit.c', 'build.c', 'doctor.c', 'engine.c', 'export.c', 'gc.c', 'gdb.c', 'list.c', 'lock.c',
  'matrix.c', 'pull.c', 'run.c', 'shell.c', 'verify.c', 'which.c', 'wrap.c')
