sources += files('boxfile.c', 'keys.c', 'lines.c', 'load.c', 'places.c', 'root.c', 'setting.c')
