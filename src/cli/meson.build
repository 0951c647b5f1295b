sources += files('complete.c', 'options.c', 'run_options.c')
runner_verbs = files('main.c', 'doctor.c', 'matrix.c', 'run.c', 'shell.c', 'verify.c', 'which.c', 'wrap.c')
helper_verbs = files('main.c', 'audit.c', 'export.c', 'gc.c', 'list.c', 'lock.c', 'pull.c')
