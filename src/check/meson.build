check_sources = files('launch.c')
