shared_module('gpu', 'gpu.c', name_prefix: '', dependencies: harness)
subdir('old-driver')
