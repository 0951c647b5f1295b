sources += files('assemble.c', 'derive.c', 'install.c', 'layer.c', 'licence.c', 'lock.c', 'pinned.c', 'pull.c',
  'resolve.c', 'shelf.c')
