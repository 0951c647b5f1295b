# The part of base that the dispatcher links too; it needs nothing but a C library.
base_portable = files('arch.c', 'descendants.c', 'elf_file.c', 'error.c', 'file.c', 'inroot.c',
  'memory.c', 'packet.c', 'path.c', 'process.c', 'program.c', 'text.c', 'tree.c', 'utf8.c')
sources += base_portable + files('digest.c', 'json.c', 'options.c', 'platform_tag.c', 'progress.c')
