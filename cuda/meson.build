if not has_cuda
  subdir_done()
endif

architectures = get_option('gpu_architectures')
if architectures.length() == 0
  architectures = run_command(meson.project_source_root() / 'tools/list-gpu-architectures', check: true).stdout().split()
endif
summary('GPU architectures', architectures, list_sep: ', ')

targets = ['-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[-1])]
foreach architecture : architectures
  targets += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach

shared_module(
  'bipole-cuda',
  files('backend.cu', 'cells.cu', 'convolve.cu', 'fft.cu', 'knn.cu', 'median-histogram.cu',
        'median-network.cu', 'median-patches.cu', 'pixels.cu', 'iterations.cu', 'slide.cu', 'smooth.cu', 'zones.cu'),
  networks,
  # Only the fused multiply-adds that the source asks for, so that all devices round alike.
  cuda_args: targets + ['--fmad=false', '--expt-relaxed-constexpr', '-lineinfo', '--threads=0',
                        '-Xcompiler=-Wno-missing-field-initializers'],
  override_options: ['cuda_std=c++20'],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_libdir,
)
