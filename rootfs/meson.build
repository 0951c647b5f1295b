# The build tree's programs find the box files beside them, in boxes/.
run_command('ln', '-sfn', meson.current_source_dir(), meson.project_build_root() / 'boxes', check: true)
install_subdir('.', install_dir: data / 'boxes', strip_directory: true, exclude_files: 'meson.build')
