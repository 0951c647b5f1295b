sources += files('apparmor.c', 'background.c', 'binfmt.c', 'blocker.c', 'boundary.c', 'broker.c',
  'certificates.c', 'command.c', 'disk.c', 'doctor.c', 'etc.c', 'git.c', 'gpu.c', 'init.c',
  'jobserver.c', 'landlock.c', 'limits.c', 'map.c', 'message.c', 'mount_calls.c', 'mounts.c', 'namespaces.c', 'network.c',
  'persist.c', 'pip.c', 'plan.c', 'privileges.c', 'probe.c', 'refusal.c', 'route.c', 'run.c', 'seccomp.c',
  'stats.c', 'steps.c', 'superuser.c', 'supervise.c', 'terminal.c', 'tracer.c')
