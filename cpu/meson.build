cpu_sources = files('backend.c', 'fft-line.c', 'fft.c', 'resource-limits.c', 'programs.c', 'threads.c', 'tiles.c')
cpu_dependencies = [dependency('fftw3f')]

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-march=x86-64-v3'],
    'avx512': ['-march=x86-64-v4', '-mprefer-vector-width=512'],
  }
endif

# Only the fused multiply-adds that the source asks for, so that all devices round alike.
exact_maths = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']

# The inner loops are the ones meant for vectors, and GCC would sometimes swap them out.
keep_loop_order = cc.get_supported_arguments('-fno-loop-interchange', '-fno-loop-unroll-and-jam')

kernel_sources = files(
  'kernels/cells.c',
  'kernels/convolve.c',
  'kernels/median-histogram.c',
  'kernels/median-network.c',
  'kernels/median-patches.c',
  'kernels/iterations.c',
  'kernels/slide.c',
  'kernels/smooth.c',
  'kernels/strips.c',
  'kernels/table.c',
  'kernels/zones.c',
)

cpu_kernels = []
foreach isa, flags : instruction_sets
  cpu_kernels += static_library(
    'kernels-' + isa,
    kernel_sources,
    networks,
    c_args: ['-DBP_ISA=' + isa] + flags + exact_maths + keep_loop_order,
    include_directories: root,
    dependencies: glib,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
