sources += files('client.c', 'layer.c', 'licence.c', 'lock.c', 'pull.c', 'resolve.c')
