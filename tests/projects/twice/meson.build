project('twice', 'c', 'cuda')

message('probe:', meson.get_compiler('c').run(files('probe.c')[0]).stdout())

library = shared_library('twice', 'twice.cu', cuda_args: '-arch=sm_80')
test('main', executable('main', 'main.c', link_with: library))
test('runtime', executable('runtime', 'runtime.c', dependencies: dependency('cuda')))
