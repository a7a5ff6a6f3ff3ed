gegl = dependency('gegl-0.4', version: '>= 0.4.58', required: get_option('gimp'), include_type: 'system')
gimp = dependency('gimp-3.0', required: get_option('gimp'), include_type: 'system')
gimp_ui = dependency('gimpui-3.0', required: get_option('gimp'), include_type: 'system')
has_gimp = gegl.found() and gimp.found() and gimp_ui.found()

if not has_gimp
  subdir_done()
endif

gimp_config = static_library('config', 'config.c', 'layers.c', 'last-values.c', 'run-request.c',
                             dependencies: [bipole_core, gimp], gnu_symbol_visibility: 'hidden')

shared_module('bipole-dialog',
              'batch-dialog.c', 'chain-editor.c', 'chooser.c', 'controls.c', 'dialog.c', 'results-pane.c',
              'pickers.c', 'presets.c', 'preview.c', 'status-area.c',
              name_prefix: '', gnu_symbol_visibility: 'hidden',
              link_with: gimp_config, dependencies: [bipole_core, gimp_ui],
              install: true, install_dir: private_libdir, install_rpath: private_libdir)
