project('bench', 'c', 'cpp')
compiler = meson.get_compiler('c')
foreach header : ['stdint.h', 'unistd.h', 'sys/mman.h']
  compiler.has_header(header)
endforeach
foreach function : ['mmap', 'strlcpy', 'memmem']
  compiler.has_function(function)
endforeach
compiler.sizeof('long')
executable('program', 'main.c', dependencies: [dependency('threads'), compiler.find_library('m')])
