"""The settings and counters of the mock GPU, tests/mocks/gpu.c."""

import ctypes
import mmap

SETTINGS = ("failing_call", "failing_block", "fatal_block", "memory_limit", "bypasses_cache")
COUNTERS = ("calls", "blocks", "held_blocks", "device_bytes", "trims")


class MockGpuControl(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in SETTINGS + COUNTERS]

    def set(self, **settings):
        """Resets the other settings and the counters of calls and blocks to 0."""
        for name in (*SETTINGS, "calls", "blocks"):
            setattr(self, name, settings.get(name, 0))


def install_mock_gpu(directory, build):
    """Returns the control block, and the environment variables that preload the mock."""
    path = directory / "panel"
    path.write_bytes(bytes(MockGpuControl()))
    with path.open("r+b") as file:
        control = MockGpuControl.from_buffer(mmap.mmap(file.fileno(), 0))
    return control, {"BIPOLE_MOCK_GPU_CONTROL": str(path), "LD_PRELOAD": str(build / "tests/mocks/gpu.so")}
