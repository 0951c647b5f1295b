cli_shared = files('main.c', 'options.c')
cli_runner = files('run.c', 'run_options.c', 'session.c', 'shell.c', 'which.c')
