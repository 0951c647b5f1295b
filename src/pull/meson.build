sources += files('assemble.c', 'client.c', 'layer.c', 'licence.c', 'lock.c', 'pull.c', 'resolve.c')
