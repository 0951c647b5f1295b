sources += files('folder.c', 'keeper.c', 'redis.c')
