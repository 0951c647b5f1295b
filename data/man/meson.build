scdoc = find_program('scdoc', required: false)
if not scdoc.found()
  subdir_done()
endif

foreach name, section : {'crossbox': '1', 'crossbox.ini': '5'}
  page = name + '.' + section
  custom_target(page,
    input: page + '.scd',
    output: page,
    command: [find_program('render'), runner, '@INPUT@'],
    depends: [runner, helper],
    depend_files: 'verbs.awk',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + section,
  )
endforeach
