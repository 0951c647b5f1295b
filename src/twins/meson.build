twins_sources = files('adapt.c', 'install.c', 'pair.c', 'table.c', 'wrapped.c')
