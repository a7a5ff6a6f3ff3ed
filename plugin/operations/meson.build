# GEGL closes each module after a first look. `nodelete` keeps this one, with its types and the engine's state.
shared_module('bipole-operations',
              'call-operation.c', 'filter-operation.c', 'module.c', 'properties.c', 'keep-alive.c',
              'stretch-operation.c',
              name_prefix: '', c_args: directory_defines, gnu_symbol_visibility: 'hidden', link_args: '-Wl,-z,nodelete',
              link_with: bridge, dependencies: [bipole_core, gegl],
              install: true, install_dir: private_libdir / 'gegl', install_rpath: private_libdir)
