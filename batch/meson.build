report_style = configure_file(
  output: 'report-style.h',
  configuration: {'BP_REPORT_STYLE': '"@0@"'.format(import('fs').read('report.css').replace('\n', '\\n'))},
)

batch_sources = files(
  'analysis-item.c', 'batch.c', 'cache-key.c', 'filter-item.c', 'frames.c', 'ground-truth.c', 'html.c', 'item.c',
  'listing.c', 'lock.c', 'manifest.c', 'matching.c', 'memory-budget.c', 'names.c', 'option-parser.c', 'options.c',
  'ownership.c', 'preview.c', 'progress.c', 'queue.c', 'report-item.c', 'report-score.c', 'report.c', 'score.c',
  'shard.c', 'stacking.c', 'temp-files.c', 'thumbnail.c', 'video.c',
)

bipole_batch = declare_dependency(
  link_with: static_library('bipole-batch', batch_sources, dependencies: bipole_io),
  dependencies: bipole_io,
)
