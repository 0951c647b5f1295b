sources += files('edit.c', 'origins.c', 'reader.c', 'select.c', 'subdir.c', 'unpack.c')
