sources += files('bases.c', 'build.c', 'buildah.c', 'enter.c', 'ids.c', 'images.c', 'names.c', 'outputs.c', 'steps.c')
