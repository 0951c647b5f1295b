sources += files('layer.c', 'licence.c', 'pull.c', 'resolve.c')
