sources += files('call.c', 'folder.c', 'texts.c', 'wrap.c')
