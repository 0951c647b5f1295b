sources += files('certificates.c', 'etc.c', 'git.c', 'pip_cache.c', 'pip_index.c', 'variables.c')
