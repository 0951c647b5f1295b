sources += files('bases.c', 'buildah.c', 'context.c', 'dockerfile.c', 'enter.c', 'ids.c', 'images.c', 'names.c', 'outputs.c', 'steps.c')
