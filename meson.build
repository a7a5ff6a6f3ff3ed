project('bipole', 'c', version: '0.1.0', license: 'MIT', meson_version: '>= 1.4',
        default_options: ['c_std=gnu23,gnu2x', 'buildtype=release', 'warning_level=2', 'libdir=lib'])

cc = meson.get_compiler('c')
root = include_directories('.')

# The core library and the modules that it opens live together, out of the linker's way.
private_libdir = get_option('prefix') / get_option('libdir') / 'bipole'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="bipole"',
  '-DBP_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wvla', '-Wmissing-prototypes', '-Wno-missing-field-initializers',
  language: 'c',
)

# So that LD_LIBRARY_PATH overrides a run path, whatever the linker's default.
add_project_link_arguments('-Wl,--enable-new-dtags', language: 'c')

if get_option('libfuzzer')
  unguided = meson.project_source_root() / 'tests/fuzz/unguided.txt'
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fsanitize-coverage-ignorelist=' + unguided, language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

glib = dependency('glib-2.0', version: '>= 2.76')

subdir('filters')
subdir('cpu')
subdir('engine')
subdir('cuda')

subdir('io')
subdir('batch')
subdir('icons')
subdir('ui')
subdir('plugin')
subdir('cli')
subdir('po')

subdir('tests/core')
subdir('tests/fuzz')
subdir('tests/mocks')
subdir('bench')
subdir('tools/score')
