sources += files('assemble.c', 'layer.c', 'licence.c', 'lock.c', 'pull.c', 'resolve.c')
