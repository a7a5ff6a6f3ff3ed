if not has_gimp
  subdir_done()
endif

directory_defines = [
  '-DBP_LOCALE_DIRECTORY="@0@"'.format(get_option('prefix') / get_option('localedir')),
  '-DBP_ICON_DIRECTORY="@0@"'.format(icon_folder),
]

# What both ends need: the module inside GIMP, and the plug-in in its own process.
bridge = static_library('bridge', 'buffers.c', 'call.c', 'formats.c',
                        dependencies: [bipole_core, gegl], gnu_symbol_visibility: 'hidden')

install_data(icons, install_dir: icon_folder)

subdir('operations')
subdir('procedures')

if get_option('system_links')
  system_plug_ins = gimp.get_variable('gimplibdir') / 'plug-ins'
  system_operations = gegl.get_variable('pluginsdir')
  install_symlink('bipole', install_dir: system_plug_ins, pointing_to: private_libdir / 'plug-ins' / 'bipole')
  install_symlink('bipole-operations.so', install_dir: system_operations,
                  pointing_to: private_libdir / 'gegl' / 'bipole-operations.so')
endif
