twins_sources = files('adapt.c', 'image.c', 'install.c', 'pair.c', 'table.c', 'wrapped.c')
