layout_sources = files('layout.c')
