"""The real GPU's memory, queried and allocated from another process."""

import contextlib
import ctypes

MEGABYTE = 1 << 20


class GpuMemory:
    def __init__(self):
        self.driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        assert self.driver.cuInit(0) == 0
        assert self.driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
        assert self.driver.cuCtxSetCurrent(context) == 0

    def get_free_megabytes(self):
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        assert self.driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
        return free.value // MEGABYTE

    @contextlib.contextmanager
    def allocate_all_but(self, megabytes):
        """Allocates GPU memory until `megabytes` remain free."""
        with contextlib.ExitStack() as held:
            for size in 1024, 32, 2:
                while self.get_free_megabytes() - size >= megabytes:
                    block = ctypes.c_uint64()
                    if self.driver.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(size * MEGABYTE)):
                        break
                    held.callback(self.driver.cuMemFree_v2, block)
            yield
