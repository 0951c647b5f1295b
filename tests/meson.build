executable('restrict', 'support/restrict.c', dependencies: dependency('libseccomp'))
