sources += files('reader.c', 'select.c', 'unpack.c')
