sources += files('compatible.c', 'debian.c', 'driver_api.c', 'layout.c', 'stub.c')
