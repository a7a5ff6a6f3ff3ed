tiff = dependency('libtiff-4', version: '>= 4.5')
babl = dependency('babl-0.1')
gdal = dependency('gdal', version: '>= 3.8', required: get_option('gdal'), include_type: 'system')

# What the plug-in and the modules link too.
geo_library = static_library('bipole-geo', 'atomic-write.c', 'bands.c', 'decode-error.c', 'envi-header.c',
                             'file-header.c', 'file-type.c', 'formats.c', 'geo.c', 'path-registry.c', 'netpbm.c',
                             'output-mark.c', 'paths.c', 'ranks.c', 'sidecars.c',
                             c_args: '-DBP_HAS_GDAL=@0@'.format(gdal.found().to_int()),
                             dependencies: bipole_core, gnu_symbol_visibility: 'hidden')
bipole_geo = declare_dependency(link_with: geo_library, dependencies: bipole_core)

io_module = {
  'name_prefix': '',
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': private_libdir,
  'install_rpath': private_libdir,
}

shared_module('bipole-vips',
              'libvips/colour.c', 'libvips/common.c', 'libvips/decode.c', 'libvips/module.c', 'libvips/read.c',
              'libvips/write.c',
              dependencies: [bipole_geo, babl, dependency('vips', version: '>= 8.15'), dependency('zlib')],
              kwargs: io_module)

shared_module('bipole-exr', 'exr/module.c',
              dependencies: [bipole_geo, dependency('OpenEXR', version: '>= 3.1', include_type: 'system')],
              kwargs: io_module)

shared_module('bipole-exif', 'exif/module.c',
              dependencies: dependency('gexiv2', version: '>= 0.14', include_type: 'system'),
              include_directories: root, kwargs: io_module)

if gdal.found()
  shared_module('bipole-gdal',
                'gdal/classes.c', 'gdal/envi-fields.c', 'gdal/layout.c', 'gdal/metadata.c', 'gdal/module.c',
                'gdal/band-metadata.c', 'gdal/open.c', 'gdal/packed-metadata.c', 'gdal/georeference.c', 'gdal/read.c',
                'gdal/rows-in.c', 'gdal/rows-out.c', 'gdal/tags.c', 'gdal/write.c',
                dependencies: [bipole_geo, gdal, tiff], kwargs: io_module)
endif

io_dependencies = [
  bipole_geo,
  babl.partial_dependency(compile_args: true),
  dependency('gio-2.0'),
  dependency('libpng'),
  tiff,
]

bipole_io = declare_dependency(
  link_with: static_library('bipole-io', 'bitfield-bmp.c', 'codecs.c', 'decoder.c', 'encoder.c', 'image-file.c',
                            'inheritance.c', 'input.c', 'interleave.c', 'maps.c', 'modules.c', 'output.c',
                            'palette.c', 'pixel-size.c', 'scenes.c', 'montage.c', 'tiff-tags.c',
                            'transforms.c',
                            dependencies: io_dependencies),
  dependencies: io_dependencies,
)
