weights = custom_target(
  input: 'vision/weights.npz',
  output: 'weights.c',
  command: [find_program('../tools/embed-weights.py'), '@INPUT@', '@OUTPUT@'],
)

filter_dependencies = [dependency('json-glib-1.0', include_type: 'system')]

network_generator = files('median/network.c')

filter_sources = [weights] + network_generator + files(
  'catalogue.c',
  'common/bank.c',
  'common/components.c',
  'common/display-range.c',
  'common/inpaint.c',
  'common/inspection.c',
  'common/json.c',
  'common/labels.c',
  'common/lines.c',
  'common/nodata.c',
  'common/overlap-save.c',
  'common/quickselect.c',
  'common/source-range.c',
  'common/text.c',
  'contours/contours.c',
  'edges/canny.c',
  'edges/edges.c',
  'edges/gaussian.c',
  'edges/laplacian.c',
  'edges/sliding.c',
  'edges/sobel.c',
  'edges/thresholds.c',
  'frequency/gabor.c',
  'frequency/spectrum.c',
  'frequency/wavelet.c',
  'knn/guide.c',
  'knn/knn.c',
  'knn/label-source.c',
  'knn/neighbours.c',
  'median/median.c',
  'median/select.c',
  'segment/connectivity.c',
  'segment/detail.c',
  'segment/hierarchy.c',
  'segment/merging.c',
  'segment/paint.c',
  'segment/segment.c',
  'snap/basin-labelling.c',
  'snap/selection-distance.c',
  'snap/snap.c',
  'snap/window.c',
  'stages/capture-maps.c',
  'stages/capture.c',
  'stages/stages.c',
  'surfaces/filling.c',
  'surfaces/surfaces.c',
  'trace/simplify.c',
  'trace/skeleton.c',
  'trace/trace.c',
  'vision/boundaries.c',
  'vision/exposure.c',
  'vision/model-input.c',
  'vision/simple-cells.c',
)

subdir('calibrate')
subdir('zones')

print_networks = executable('print-networks', files('../tools/print-networks.c') + network_generator,
                            include_directories: root, dependencies: glib, override_options: ['b_sanitize=none'])
networks = custom_target(output: 'networks.h', command: [print_networks, '@OUTPUT@'])
