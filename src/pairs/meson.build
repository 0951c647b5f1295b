sources += files('boxes.c', 'pairs.c', 'pin.c', 'pythons.c', 'repositories.c')
