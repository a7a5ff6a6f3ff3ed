harness = declare_dependency(
  link_with: static_library('harness', 'call.c', 'harness.c', 'spy.c', dependencies: bipole_core),
  dependencies: bipole_core,
)

foreach name : ['bank', 'calibrate', 'contours', 'edges', 'engine', 'frequency', 'hierarchy', 'knn', 'lines', 'median',
               'nodata', 'resource-limits', 'range', 'segment', 'snap', 'stages', 'surfaces', 'trace', 'zones']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: harness),
       protocol: 'tap', timeout: 900, is_parallel: false)
endforeach
