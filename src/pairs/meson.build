sources += files('boxes.c', 'pairs.c', 'pin.c', 'repositories.c')
