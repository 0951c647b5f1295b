compat_sources = files('arguments.c', 'caller.c', 'changes.c', 'mount_argument.c', 'shards.c', 'translate.c')
