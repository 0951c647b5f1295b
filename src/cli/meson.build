cli_shared = files('complete.c', 'main.c', 'options.c')
cli_runner = files(
  'doctor.c', 'matrix.c', 'run.c', 'run_options.c', 'session.c', 'shell.c', 'verify.c', 'which.c',
  'wrap.c',
)
