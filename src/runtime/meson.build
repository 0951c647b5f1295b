sources += files('config.c', 'edit.c', 'init.c', 'orders.c', 'outside.c', 'runc.c')
