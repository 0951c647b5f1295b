sources += files('allow.c', 'boxfile.c', 'keys.c', 'lines.c', 'load.c', 'parts.c', 'places.c',
  'root.c', 'setting.c', 'shipped.c', 'variables.c', 'with.c')
