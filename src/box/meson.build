box_sources = files(
  'boxfile.c', 'compatible.c', 'key.c', 'keys.c', 'lines.c', 'load.c', 'places.c', 'plan.c',
  'request.c', 'root.c', 'setting.c', 'view.c',
)
