sources += files('cache.c', 'command.c', 'copy.c', 'debugger.c', 'gpu_driver.c', 'launch.c', 'named_paths.c',
  'options.c', 'planning.c', 'project.c', 'protect.c', 'router.c', 'survey.c')
