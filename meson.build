project('crossbox', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

common_args = ['-D_GNU_SOURCE', '-Wconversion']
add_project_arguments(common_args, language: 'c')
fs = import('fs')
includes = include_directories('src', '.')
libexec = 'libexec/crossbox'
data = 'share/crossbox'

sources = []
foreach folder : ['base', 'box', 'unpack', 'fetch', 'store', 'sources', 'layouts', 'view', 'twins',
                  'pull', 'pairs', 'plan', 'environment', 'sandbox', 'cache', 'run', 'doctor', 'outside', 'export',
                  'matrix', 'verify', 'audit', 'compat', 'runtime', 'build', 'engine', 'cli']
  subdir('src' / folder)
endforeach
subdir('wrappers')
subdir('rootfs')

dispatcher = custom_target('crossbox-dispatch',
  input: musl_compile.process(dispatcher_sources, wrapper_sources, base_portable,
    preserve_path_from: meson.project_source_root()),
  output: 'crossbox-dispatch',
  command: dispatcher_link,
  install: true,
  install_dir: libexec,
)

libraries = []
foreach name, recipe : bare_libraries
  libraries += custom_target('crossbox-' + name + '.so',
    input: recipe[0],
    output: 'crossbox-' + name + '.so',
    depend_files: bare_headers,
    command: recipe[1],
    install: true,
    install_dir: libexec,
  )
endforeach

cacher = executable('crossbox-cacher', cacher_sources, base_portable,
  include_directories: includes,
  dependencies: [dependency('nettle', static: true), dependency('libzstd', static: true)],
  link_args: ['-static', '-s'],
  install: true,
  install_dir: libexec,
)

# The runner is static: it starts faster, and it runs inside any root.
static_deps = []
foreach name : ['nettle', 'jansson', 'libseccomp', 'libcap', 'libelf']
  static_deps += dependency(name, static: true)
endforeach
helper_deps = []
foreach name : ['nettle', 'hogweed', 'gmp', 'jansson', 'libcurl', 'libarchive', 'libelf', 'libdw', 'zlib', 'yaml-0.1',
                'hiredis']
  helper_deps += dependency(name)
endforeach

# Each program takes from this archive only what it calls.
library = static_library('crossbox', sources, include_directories: includes)

build_id = custom_target('build_id.c',
  input: [library, dispatcher, cacher, libraries, 'data/python-twin.py', 'data/cuda-launch.h'],
  output: 'build_id.c',
  command: [find_program('scripts/build-id'), meson.project_version(), '@INPUT@'],
  capture: true,
)

runner = executable('crossbox', verbs, build_id,
  c_args: '-DBUILDING_RUNNER',
  include_directories: includes,
  link_with: library,
  dependencies: static_deps,
  link_args: '-static',
  install: true,
)

foreach name, main : {'sandbox': 'sandbox_main.c', 'overlay_probe': 'overlay_probe.c'}
  executable(name, 'src/compat' / main, build_id,
    include_directories: includes,
    link_with: library,
    dependencies: static_deps,
    link_args: '-static',
    install: true,
    install_dir: libexec,
  )
endforeach

executable('crossbox-runtime', 'src/runtime/main.c', build_id,
  include_directories: includes,
  link_with: library,
  dependencies: static_deps,
  link_args: '-static',
  install: true,
)

helper = executable('crossbox-fetch', verbs, build_id,
  c_args: '-DBUILDING_HELPER',
  include_directories: includes,
  link_with: library,
  dependencies: helper_deps,
  install: true,
  install_dir: libexec,
)

foreach name : ['crossbox.apparmor', 'conda-solve.py', 'cuda-launch.h', 'python-twin.py', 'rpm-solve.py']
  configure_file(input: 'data' / name, output: name, copy: true, install_dir: data)
endforeach

install_data('COPYING', install_dir: 'share/doc/crossbox')
install_subdir('docs', install_dir: 'share/doc/crossbox', strip_directory: true)

subdir('data/completions')
subdir('data/man')
subdir('tests')
