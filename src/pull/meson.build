sources += files('layer.c', 'licence.c', 'lock.c', 'pull.c', 'resolve.c')
