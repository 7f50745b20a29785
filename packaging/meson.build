# The program writes its own pages. A cross build runs it under the cross file's exe_wrapper, or
# else runs a build of the same version for this machine.
if meson.can_run_host_binaries()
  page_writer = sillage
else
  page_writer = find_program('sillage', native: true, version: meson.project_version(),
    required: false,
  )
  assert(page_writer.found(),
    'The manual pages take an exe_wrapper in the cross file, or a native sillage on the PATH.')
endif
custom_target('manual-pages',
  output: 'man1',
  command: [page_writer, '--write-manual=@OUTPUT@'],
  install: true,
  install_dir: get_option('mandir'),
)

datadir = get_option('datadir')
install_data('completion.bash', rename: 'sillage', install_dir: datadir / 'bash-completion/completions')
install_data('completion.zsh', rename: '_sillage', install_dir: datadir / 'zsh/site-functions')
install_data('../README.md', install_dir: datadir / 'doc/sillage')
install_subdir('../docs', install_dir: datadir / 'doc/sillage')

configure_file(
  input: 'sillage.service.in',
  output: 'sillage.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
