sources += files('bases.c', 'build.c', 'buildah.c', 'context.c', 'enter.c', 'ids.c', 'images.c', 'names.c', 'outputs.c', 'steps.c')
