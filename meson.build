project('crossbox', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

common_args = ['-D_GNU_SOURCE', '-Wconversion', '-DVERSION="@0@"'.format(meson.project_version())]
add_project_arguments(common_args, language: 'c')
fs = import('fs')
includes = include_directories('src', '.')
libexec = 'libexec/crossbox'
data = 'share/crossbox'

subdir('src/base')
subdir('src/box')
subdir('src/twins')
subdir('src/store')
subdir('src/store/layout')
subdir('src/check/audit')
subdir('src/cli')
subdir('src/sandbox')
subdir('src/trace')
subdir('src/check')
subdir('src/check/matrix')
subdir('src/compat')
subdir('src/check/wrap')
subdir('wrappers')
subdir('rootfs')

dispatcher = custom_target('crossbox-dispatch',
  input: musl_compile.process(dispatcher_sources, base_portable),
  output: 'crossbox-dispatch',
  command: dispatcher_link,
  install: true,
  install_dir: libexec,
)

shim = custom_target('crossbox-shim.so',
  input: shim_source,
  output: 'crossbox-shim.so',
  depfile: 'crossbox-shim.d',
  command: shim_link,
  install: true,
  install_dir: libexec,
)

build_id = custom_target('build_id.h',
  input: [dispatcher, shim, twins_sources, store_sources],
  output: 'build_id.h',
  command: [find_program('scripts/build-id'), '@INPUT@'],
  capture: true,
)

# The runner is static: it starts faster, and it runs inside any root.
static_deps = []
foreach name : ['inih', 'nettle', 'jansson', 'libseccomp', 'libcap']
  static_deps += dependency(name, static: true)
endforeach
helper_deps = []
foreach name : ['inih', 'nettle', 'hogweed', 'gmp', 'jansson', 'libcurl', 'libarchive', 'libelf', 'zlib']
  helper_deps += dependency(name)
endforeach

core = static_library('core', base_sources, box_sources, build_id, include_directories: includes)

running = static_library('running', sandbox_sources, trace_sources, check_sources, wrap_sources,
  matrix_sources, compat_sources,
  include_directories: includes,
)

runner = executable('crossbox', cli_shared, cli_runner,
  include_directories: includes,
  link_with: [running, core],
  dependencies: static_deps,
  link_args: '-static',
  install: true,
)

foreach name, main : {'sandbox': 'sandbox_main.c', 'overlay_probe': 'overlay_probe.c'}
  executable(name, 'src/compat' / main,
    include_directories: includes,
    link_with: [running, core],
    dependencies: static_deps,
    link_args: '-static',
    install: true,
    install_dir: libexec,
  )
endforeach

helper = executable('crossbox-fetch',
  cli_shared, store_verbs, store_sources, layout_sources, twins_sources, audit_sources,
  include_directories: includes,
  link_with: core,
  dependencies: helper_deps,
  install: true,
  install_dir: libexec,
)

configure_file(input: 'data/crossbox.apparmor', output: '@PLAINNAME@', copy: true, install_dir: data)

install_data('COPYING', install_dir: 'share/doc/crossbox')
install_subdir('docs', install_dir: 'share/doc/crossbox', strip_directory: true)

subdir('completions')
subdir('man')
subdir('tests')
