sources += files('binfmt.c', 'blocker.c', 'command.c', 'descendants.c', 'doctor.c', 'etc.c',
  'filter.c', 'init.c', 'landlock.c', 'message.c', 'mounts.c', 'namespaces.c', 'persist.c',
  'plan.c', 'privileges.c', 'probe.c', 'restraint.c', 'root.c', 'route.c', 'run.c', 'stats.c',
  'supervise.c', 'terminal.c', 'tracer.c')
