sources += files('arguments.c', 'caller.c', 'changes.c', 'shards.c', 'translate.c')
