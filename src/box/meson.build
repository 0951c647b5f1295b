sources += files('allow.c', 'boxfile.c', 'keys.c', 'lines.c', 'load.c', 'places.c', 'root.c',
  'setting.c', 'variables.c', 'with.c')
