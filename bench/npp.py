"""NVIDIA's NPP on CuPy's arrays. Each function prepares a call and returns it, so that only the call is timed."""

import ctypes as c
from collections.abc import Callable
from functools import partial

import cupy

LIBRARY = c.CDLL("libnppif.so.13")
SUFFIXES = {"uint8": "8u", "uint16": "16u", "float32": "32f"}


class Pair(c.Structure):
    _fields_ = [("x", c.c_int), ("y", c.c_int)]


class Context(c.Structure):
    _fields_ = [
        ("stream", c.c_void_p),
        ("device", c.c_int * 4),
        ("shared", c.c_size_t),
        ("capability", c.c_int * 4),
    ]


def get_context() -> Context:
    properties = cupy.cuda.runtime.getDeviceProperties(0)
    device = (
        0,
        properties["multiProcessorCount"],
        properties["maxThreadsPerMultiProcessor"],
        properties["maxThreadsPerBlock"],
    )
    return Context(None, device, properties["sharedMemPerBlock"], (properties["major"], properties["minor"], 0, 0))


def call(name: str, *arguments: object) -> None:
    """An array stands for its address, and one of two dimensions for its pitch too."""
    expanded: list[object] = []
    for argument in arguments:
        is_array = isinstance(argument, cupy.ndarray)
        expanded += [c.c_void_p(argument.data.ptr), *argument.strides[:-1]] if is_array else [argument]  # type: ignore
    if status := getattr(LIBRARY, name)(*expanded):
        raise RuntimeError(f"{name} gave status {status}")


def get_size(image: cupy.ndarray) -> Pair:
    return Pair(*image.shape[::-1])


def median(image: cupy.ndarray, radius: int, result: cupy.ndarray) -> Callable[[], None]:
    suffix, side, scratch_size = SUFFIXES[image.dtype.name], Pair(2 * radius + 1, 2 * radius + 1), c.c_uint32()
    call(
        f"nppiFilterMedianGetBufferSize_{suffix}_C1R_Ctx",
        get_size(image),
        side,
        c.byref(scratch_size),
        get_context(),
    )
    inside = cupy.pad(image, radius, "edge")[radius:-radius, radius:-radius]
    scratch = cupy.empty(scratch_size.value + 1, "uint8")
    arguments = inside, result, get_size(image), side, Pair(radius, radius), scratch, get_context()
    return partial(call, f"nppiFilterMedian_{suffix}_C1R_Ctx", *arguments)


MASK_3X3, MASK_5X5, SOBEL, L2_NORM, REPEAT_BORDER = 200, 201, 0, 2, 2


def whole(image: cupy.ndarray) -> tuple[object, ...]:
    return image, get_size(image), Pair(0, 0)


def sobel_magnitude(image: cupy.ndarray) -> Callable[[], None]:
    results = None, 0, None, 0, cupy.empty(image.shape, "int16"), None, 0
    arguments = *whole(image), *results, get_size(image), MASK_3X3, L2_NORM, REPEAT_BORDER, get_context()
    return partial(call, "nppiGradientVectorSobelBorder_8u16s_C1R_Ctx", *arguments)


def gaussian(image: cupy.ndarray, result: cupy.ndarray) -> Callable[[], None]:
    arguments = *whole(image), result, get_size(image), MASK_5X5, REPEAT_BORDER, get_context()
    return partial(call, "nppiFilterGaussBorder_8u_C1R_Ctx", *arguments)


def canny(image: cupy.ndarray, low: float, high: float) -> Callable[[], None]:
    scratch_size = c.c_int()
    call("nppiFilterCannyBorderGetBufferSize", get_size(image), c.byref(scratch_size))
    settings = SOBEL, MASK_3X3, c.c_short(round(low)), c.c_short(round(high)), L2_NORM, REPEAT_BORDER
    arguments = *whole(image), cupy.empty_like(image), get_size(image), *settings
    return partial(
        call, "nppiFilterCannyBorder_8u_C1R_Ctx", *arguments, cupy.empty(scratch_size.value, "uint8"), get_context()
    )
