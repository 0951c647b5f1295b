cli_shared = files('main.c', 'options.c')
cli_runner = []
