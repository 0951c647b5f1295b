sources += files('driver.c', 'install.c', 'libraries.c', 'signatures.c')
