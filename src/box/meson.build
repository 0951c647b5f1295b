box_sources = files(
  'boxfile.c', 'key.c', 'keys.c', 'lines.c', 'load.c', 'places.c', 'plan.c', 'request.c', 'view.c', 'root.c', 'setting.c',
)
