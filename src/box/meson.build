sources += files('allow.c', 'boxfile.c', 'keys.c', 'lines.c', 'load.c', 'parts.c', 'places.c', 'shipped.c', 'root.c',
  'setting.c', 'variables.c', 'with.c')
