"""`median` against NPP and CuPy on the GPU, and against OpenCV and GEGL on the CPU."""

from functools import partial
from typing import Any

import cv2
from common import (
    THREADS,
    make_mosaic,
    print_heading,
    print_row,
    run_speed,
    time_gegl_ms,
    time_median_ms,
    time_once_ms,
)
from numpy.typing import NDArray

RADII = [1, 2, 3, 5, 7, 15, 32, 100]
DEPTHS = [8, 16, 32]


def time_bipole(image: NDArray[Any], device: str, settings: str, radii: list[int], *options: str) -> list[float]:
    cases = [f"median {settings} radius={radius}" for radius in radii]
    return [result["ms"] for result in run_speed(image, device, cases, "--seconds=0.05", *options)]


def compare_with_gpu_peers(device: str) -> None:
    if device != "cuda":
        return
    import cupy
    import npp
    from cupyx.scipy import ndimage

    wait = cupy.cuda.runtime.deviceSynchronize
    print_heading("square, 6000x4000, one channel, ms", "bits", "radius", "Bipole", "NPP", "CuPy", "ratio")
    for bits in DEPTHS:
        image = make_mosaic(6000, 4000, 1, bits)
        source = cupy.asarray(image[..., 0])
        by_npp, by_cupy = cupy.empty_like(source), cupy.empty_like(source)
        for radius, ms in zip(RADII, time_bipole(image, device, "shape=square", RADII), strict=True):
            peers = []
            if radius <= 7:
                peers.append(time_median_ms(npp.median(source, radius, by_npp), wait, 0.05))
                cupy_call = partial(ndimage.median_filter, source, 2 * radius + 1, output=by_cupy, mode="nearest")
                peers.append(time_median_ms(cupy_call, wait, 0.05))
                assert (by_npp == by_cupy).all(), "the peers do not do the same work"
            elif radius == 15 and bits == 8:
                peers.append(time_once_ms(npp.median(source, radius, by_npp), wait))
            print_row(bits, radius, ms, *[*peers, "", ""][:2], min(peers) / ms if peers else "")


def compare_with_opencv(device: str) -> None:
    if device != "cpu":
        return
    cv2.setNumThreads(THREADS)
    print_heading("square, 6000x4000, one channel, ms", "bits", "radius", "Bipole", "OpenCV", "ratio")
    for bits in DEPTHS:
        image = make_mosaic(6000, 4000, 1, bits)
        radii = RADII if bits == 8 else [1, 2]  # OpenCV has no more
        result = image[..., 0].copy()
        for radius, ms in zip(radii, time_bipole(image, device, "shape=square", radii), strict=True):
            peer = time_median_ms(partial(cv2.medianBlur, image, 2 * radius + 1, result), seconds=0.1)
            print_row(bits, radius, ms, peer, peer / ms)


def compare_with_gegl(device: str) -> None:
    if device != "cpu":
        return
    print_heading("circle, 3000x2000, 8-bit RGB, ms", "radius", "Bipole", "GEGL", "ratio")
    image = make_mosaic(3000, 2000)
    peers = time_gegl_ms(image, "gegl:median-blur", [{"radius": radius} for radius in RADII])
    for radius, ms, peer in zip(RADII, time_bipole(image, device, "shape=circle", RADII), peers, strict=True):
        print_row(radius, ms, peer, peer / ms)


def other_calls(device: str) -> None:
    print_heading("6000x4000, ms, by radius", "call", *map(str, RADII))
    grey, colour = make_mosaic(6000, 4000, 1), make_mosaic(6000, 4000)
    for settings in "shape=circle", "shape=diamond", "shape=circle percentile=20":
        print_row(f"8-bit, {settings}", *time_bipole(grey, device, settings, RADII))
    print_row("8-bit RGB, shape=square", *time_bipole(colour, device, "shape=square", RADII))
    print_row(
        "16-bit, shape=circle percentile=20",
        *time_bipole(make_mosaic(6000, 4000, 1, 16), device, "percentile=20", RADII),
    )


def methods(device: str) -> None:
    """Where one method overtakes another."""
    radii = [2, 3, 4, 5, 6, 7] if device == "cuda" else [3, 5, 7, 9, 12, 16]
    print_heading("each method, 3000x2000, ms, by radius", "bits", "shape", "method", *map(str, radii))
    for bits in DEPTHS:
        image = make_mosaic(3000, 2000, 1, bits)
        for shape in "circle", "square":
            counts = bits == 8 and (shape == "square" or device == "cuda")
            for method in ["by_network", "in_patches"] + ["by_histogram"] * counts:
                print_row(
                    bits,
                    shape,
                    method,
                    *time_bipole(image, device, f"shape={shape}", radii, f"--method=select_{method}"),
                )


TABLES = [compare_with_gpu_peers, compare_with_opencv, compare_with_gegl, other_calls, methods]
