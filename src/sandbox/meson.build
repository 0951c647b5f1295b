sandbox_sources = files(
  'binfmt.c', 'blocker.c', 'command.c', 'descendants.c', 'etc.c', 'filter.c', 'init.c',
  'landlock.c', 'message.c', 'mounts.c', 'namespaces.c', 'persist.c', 'privileges.c', 'probe.c',
  'restraint.c', 'root.c', 'run.c', 'stats.c', 'supervise.c', 'terminal.c',
)
