sources += files('transfer.c', 'url.c')
