sources += files('call.c', 'contents.c', 'folder.c', 'texts.c')
