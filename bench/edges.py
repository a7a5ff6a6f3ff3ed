"""`sobel`, `canny` and `laplacian` against NPP and CuPy on the GPU, and against OpenCV on the CPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from common import THREADS, make_mosaic, print_heading, print_row, run_speed, time_grey_and_colour, time_median_ms
from numpy.typing import NDArray

LOW, HIGH = 0.08, 0.2
CANNY = f"canny thresholds=manual low={LOW} high={HIGH}"

# Sobel's magnitude at a step from black to white: sharp, and after a Gaussian of sigma 1.4.
SHARP_STEP, SMOOTH_STEP = 1020, 516


def make_spiral() -> NDArray[Any]:
    """A faint band, 8 pixels wide, that fills the image and is strong only at its centre."""
    y, x = np.mgrid[-2000:2000, -3000:3000].astype(np.float32)
    radius = np.hypot(x, y)
    is_on = (radius / 16 - np.arctan2(y, x) / (2 * np.pi)) % 1 < 0.5
    return (is_on * (35 + (120 - 3 * radius).clip(0))).astype(np.uint8)[..., None]


def compare(device: str, job: str, image: NDArray[Any], case: str, peer: str, peer_ms: float) -> None:
    ms = run_speed(image, device, [case], "--seconds=0.1")[0]["ms"]
    print_row(job, ms, peer, peer_ms, peer_ms / ms)


def compare_with_gpu_peers(device: str) -> None:
    if device != "cuda":
        return
    import cupy
    import npp
    from cupyx.scipy import ndimage

    def time_call(*steps: Callable[[], object]) -> float:
        return time_median_ms(lambda: [step() for step in steps], cupy.cuda.runtime.deviceSynchronize, 0.1)

    print_heading("6000x4000, one channel, ms", "job", "Bipole", "peer", "its time", "ratio")
    grey, floats, spiral_image = make_mosaic(6000, 4000, 1), make_mosaic(6000, 4000, 1, 32), make_spiral()
    source, real, blurred = (
        cupy.asarray(grey[..., 0]),
        cupy.asarray(floats[..., 0]),
        cupy.empty((4000, 6000), "uint8"),
    )
    sharp, smooth = (LOW * SHARP_STEP, HIGH * SHARP_STEP), (LOW * SMOOTH_STEP, HIGH * SMOOTH_STEP)
    against = partial(compare, device)
    against(
        "Sobel, 8 to 16 bits",
        grey,
        "sobel units=data whole-numbers=true",
        "NPP",
        time_call(npp.sobel_magnitude(source)),
    )
    against(
        "Sobel, float",
        floats,
        "sobel units=data",
        "CuPy",
        time_call(lambda: cupy.hypot(ndimage.sobel(real, 0), ndimage.sobel(real, 1))),
    )
    against("Canny, no smoothing", grey, f"{CANNY} sigma=0", "NPP", time_call(npp.canny(source, *sharp)))
    against(
        "Canny, sigma 1.4",
        grey,
        CANNY,
        "NPP",
        time_call(npp.gaussian(source, blurred), npp.canny(blurred, *smooth)),
    )
    against(
        "Canny, spiral",
        spiral_image,
        f"{CANNY} sigma=0",
        "NPP",
        time_call(npp.canny(cupy.asarray(spiral_image[..., 0]), *sharp)),
    )
    against(
        "Laplacian, sigma 2, float",
        floats,
        "laplacian units=data result=response",
        "CuPy",
        time_call(partial(ndimage.gaussian_laplace, real, 2)),
    )


def compare_with_opencv(device: str) -> None:
    if device != "cpu":
        return
    cv2.setNumThreads(THREADS)
    print_heading("6000x4000, one 8-bit channel, ms", "job", "Bipole", "peer", "its time", "ratio")
    grey = make_mosaic(6000, 4000, 1)
    blurred, lines = np.empty((2, 4000, 6000), np.uint8)
    x, y, magnitude = np.empty((3, 4000, 6000), np.float32)

    def canny() -> None:
        cv2.Canny(
            cv2.GaussianBlur(grey, (0, 0), 1.4, blurred),
            LOW * SMOOTH_STEP,
            HIGH * SMOOTH_STEP,
            lines,
            L2gradient=True,
        )

    def sobel() -> None:
        cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0, x), cv2.Sobel(grey, cv2.CV_32F, 0, 1, y), magnitude)

    compare(device, "Canny, sigma 1.4", grey, CANNY, "OpenCV", time_median_ms(canny))
    compare(device, "Sobel magnitude, to float", grey, "sobel units=data", "OpenCV", time_median_ms(sobel))


def other_calls(device: str) -> None:
    cases = ["sobel", "canny", "laplacian", "canny sigma=10", "canny sigma=100", "canny width=3 min-length=20"]
    cases += [f"laplacian result=response units=data sigma={sigma}" for sigma in (10, 30, 100)]
    time_grey_and_colour(device, cases)


TABLES = [compare_with_gpu_peers, compare_with_opencv, other_calls]
