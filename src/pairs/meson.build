sources += files('boxes.c', 'libraries.c', 'pairs.c', 'pin.c', 'pythons.c', 'repositories.c')
