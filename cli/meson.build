cli_dependencies = [bipole_batch, dependency('gmodule-2.0')]

directory_defines = ['-DBP_COMMAND_LOCALEDIR="@0@"'.format(get_option('prefix') / get_option('localedir'))]
if get_option('system_links')
  directory_defines += ['-DBP_SYSTEM_PLUG_INS="@0@"'.format(system_plug_ins),
                      '-DBP_SYSTEM_OPERATIONS="@0@"'.format(system_operations)]
endif

cuda_series = has_cuda ? meson.get_compiler('cuda').version().split('.')[0] : '0'

bipole_command = executable(
  'bipole', 'check.c', 'files.c', 'help.c', 'main.c', 'messages.c', 'video.c', 'workers.c',
  c_args: directory_defines + ['-DBP_CUDA_SERIES=' + cuda_series],
  dependencies: cli_dependencies,
  install: true,
  install_rpath: private_libdir,
)

# Prints docs/reference.md.
executable('write-reference', 'reference.c', dependencies: bipole_core)

custom_target('bipole.1', output: 'bipole.1', capture: true,
              command: executable('write-manual', 'help.c', 'manual.c', dependencies: bipole_geo),
              install: true, install_dir: get_option('mandir') / 'man1')

# Test programs that write out the input that io/ passes to a filter, and to an analysis.
executable('copy-image', '../tests/cli/copy-image.c', dependencies: bipole_io)
executable('copy-scene', '../tests/cli/copy-scene.c', dependencies: bipole_io)
