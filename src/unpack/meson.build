sources += files('edit.c', 'origins.c', 'reader.c', 'select.c', 'unpack.c')
