has_cuda = get_option('cuda').allowed() and add_languages('cuda', required: false, native: false)
if not has_cuda and find_program('nvcc', required: get_option('cuda')).found()
  probe = run_command('nvcc', '--compile', '--x=cu', '/dev/null',
                      '--output-file', meson.current_build_dir() / 'empty.o', check: false)
  error('nvcc is installed, but cannot build a program:\n' + probe.stderr()
        + 'Install a g++ that this nvcc supports, and run install.sh again or pass -Dcuda_ccbindir=COMPILER.\n'
        + 'To build without CUDA, run install.sh --no-cuda or pass -Dcuda=disabled.')
endif

maths = cc.find_library('m')

core_library = shared_library(
  'bipole',
  files('analysis.c', 'chain.c', 'device.c', 'error.c', 'image.c', 'job.c', 'metadata.c', 'modules.c', 'pool.c', 'result.c',
        'run.c', 'scene.c', 'settings.c', 'signals.c', 'table.c')
  + filter_sources + cpu_sources,
  c_args: exact_maths + ['-DBP_HAS_CUDA=@0@'.format(has_cuda.to_int())],
  include_directories: root,
  dependencies: [glib, maths] + filter_dependencies + cpu_dependencies,
  link_whole: cpu_kernels,
  # GEGL unloads and reloads its modules, and the pools and threads must outlive that.
  link_args: '-Wl,-z,nodelete',
  install: true,
  install_dir: private_libdir,
)

bipole_core = declare_dependency(include_directories: root, link_with: core_library, dependencies: [glib, maths])
