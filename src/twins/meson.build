sources += files('bytecode.c', 'catalogue.c', 'emulator.c', 'install.c', 'loader_cache.c', 'losses.c', 'pairing.c', 'probes.c',
  'products.c', 'table.c', 'gpu/declarations.c', 'gpu/glue.c', 'gpu/libraries.c', 'gpu/signatures.c')
