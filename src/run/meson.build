sources += files('copy.c', 'launch.c', 'request.c', 'session.c')
