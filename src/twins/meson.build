twins_sources = files('install.c')
