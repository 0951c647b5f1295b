sources += files('binfmt.c', 'blocker.c', 'command.c', 'descendants.c', 'doctor.c', 'etc.c',
  'init.c', 'landlock.c', 'limits.c', 'message.c', 'mount_calls.c', 'mounts.c', 'namespaces.c',
  'persist.c', 'plan.c', 'privileges.c', 'probe.c', 'route.c', 'run.c', 'seccomp.c', 'stats.c',
  'supervise.c', 'terminal.c', 'tracer.c')
