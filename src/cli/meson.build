cli_shared = files('main.c', 'options.c')
cli_runner = files('doctor.c', 'verify.c', 'run.c', 'run_options.c', 'session.c', 'shell.c', 'which.c')
