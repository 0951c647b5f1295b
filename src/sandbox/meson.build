sources += files('apparmor.c', 'background.c', 'blocker.c', 'cache_server.c', 'command.c',
  'emulated.c', 'features.c', 'pairer.c', 'init.c', 'jobserver.c', 'run.c', 'run_folder.c', 'stats.c', 'supervise.c', 'terminal.c',
  'confine/broker.c', 'confine/landlock.c', 'confine/limits.c', 'confine/namespaces.c',
  'confine/network.c', 'confine/privileges.c', 'confine/seccomp.c', 'confine/superuser.c',
  'exec/binfmt.c', 'exec/route.c', 'exec/tracer.c', 'mounts/boundary.c', 'mounts/calls.c',
  'mounts/disk.c', 'mounts/gpu.c', 'mounts/map.c', 'mounts/persist.c', 'mounts/root.c',
  'state/refusal.c')
