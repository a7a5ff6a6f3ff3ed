shared_library('cuda', 'driver.c', soversion: 1)
