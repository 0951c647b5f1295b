seccomp = dependency('libseccomp')
executable('restrict', 'support/restrict.c', dependencies: seccomp)

if not get_option('tests') and not get_option('fuzzers')
  subdir_done()
endif

sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
sanitized_args = sanitizers + ['-O1', '-fno-omit-frame-pointer']
if get_option('fuzzers')
  sanitized_args += '-fsanitize=fuzzer-no-link'
endif
sanitized_deps = helper_deps + [seccomp, dependency('libcap'), dependency('libzstd')]
sanitized = declare_dependency(
  link_with: static_library('sanitized', sources, build_id,
    include_directories: includes,
    c_args: sanitized_args,
    dependencies: sanitized_deps,
  ),
  include_directories: includes,
  compile_args: sanitized_args,
  link_args: sanitizers,
  dependencies: sanitized_deps,
)

# Each of these C files is a program. After adding one, run `ninja -C build reconfigure`.
foreach option, pattern : {'tests': '*_test.c', 'fuzzers': './fuzz/*.c'}
  if not get_option(option)
    continue
  endif
  found = run_command('env', '-C', meson.current_source_dir(), 'find', '.', '-path', pattern,
    check: true)
  foreach source : found.stdout().strip().split('\n')
    name = fs.name(fs.parent(source)) + '-' + fs.stem(source).replace('_test', '')
    if option == 'tests'
      test(name, executable('unit-' + name, source, dependencies: [sanitized, dependency('cmocka')]))
    else
      executable(name, source, 'support/fuzz-limit.c',
        dependencies: sanitized,
        link_args: '-fsanitize=fuzzer',
      )
    endif
  endforeach
endforeach
