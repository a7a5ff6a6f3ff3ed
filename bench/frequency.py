"""`gabor` and `spectrum` against OpenCV and SciPy on the CPU, and against PyTorch and CuPy on the GPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from common import THREADS, make_mosaic, print_heading, print_row, run_speed, time_grey_and_colour, time_median_ms
from numpy.typing import NDArray
from scipy import fft, signal

WAVELENGTHS = [4, 8, 32, 128, 512]
PRIMES = (6007, 4001)
SIZES = [(6000, 4000), (4096, 4096), PRIMES, (1920, 1080)]
ANGLE = 30
LONGEST_SEPARABLE = 32  # beyond it, filtering by rows and columns takes seconds

Peers = dict[str, Callable[[], object]]


def get_gabor_factors(wavelength: float) -> list[NDArray[Any]]:
    """The field at the default bandwidth and aspect is a complex column times a complex row."""
    sigma = wavelength * 3 / np.pi * np.sqrt(np.log(2) / 2)
    radius = np.ceil(3 * sigma * np.cos(np.radians(ANGLE)))
    x = np.arange(-radius, radius + 1)
    bell = np.exp(-(x**2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))
    rates = [2 * np.pi / wavelength * part(np.radians(ANGLE)) for part in (np.sin, np.cos)]
    return [(bell * np.exp(1j * rate * x)).astype(np.complex64) for rate in rates]


def gabor_on_cpu(image: NDArray[Any], wavelength: float) -> Peers:
    down, along = get_gabor_factors(wavelength)
    field = np.outer(down, along)
    a, b, c, d = np.empty((4, *image.shape), np.float32)

    def whole(taps: NDArray[Any], out: NDArray[Any]) -> NDArray[Any]:
        return cv2.filter2D(image, cv2.CV_32F, taps.copy(), out, borderType=cv2.BORDER_REFLECT)

    def split(x: NDArray[Any], y: NDArray[Any], out: NDArray[Any]) -> NDArray[Any]:
        return cv2.sepFilter2D(image, cv2.CV_32F, x.copy(), y.copy(), out, borderType=cv2.BORDER_REFLECT)

    def separable() -> None:
        even = cv2.subtract(split(along.real, down.real, a), split(along.imag, down.imag, b), a)
        cv2.magnitude(even, cv2.add(split(along.real, down.imag, c), split(along.imag, down.real, d), c), b)

    peers: Peers = {
        "OpenCV filter2D": lambda: cv2.magnitude(whole(field.real, a), whole(field.imag, b), c),
        "SciPy oaconvolve": lambda: abs(
            signal.oaconvolve(np.pad(image, len(down) // 2, "symmetric"), field, "valid")
        ),
    }
    return peers | ({"OpenCV sepFilter2D": separable} if wavelength <= LONGEST_SEPARABLE else {})


def spectrum_on_cpu(image: NDArray[Any]) -> Peers:
    pairs = np.empty((*image.shape, 2), np.float32)
    peers: Peers = {
        "OpenCV": lambda: fft.fftshift(abs(cv2.dft(image, pairs, cv2.DFT_COMPLEX_OUTPUT).view(np.complex64))),
        "SciPy": lambda: fft.fftshift(abs(fft.fft2(image))),
        "SciPy, rfft2 alone": lambda: fft.rfft2(image),
    }
    if image.shape[::-1] == PRIMES:
        del peers["OpenCV"]  # it takes too long
    return peers


def gabor_on_gpu(image: NDArray[Any], wavelength: float) -> Peers:
    import cupy
    import torch
    from cupyx.scipy.signal import fftconvolve

    field = np.outer(*get_gabor_factors(wavelength))
    radius, array, taps = len(field) // 2, cupy.asarray(image), cupy.asarray(field)
    tensor, weights = torch.as_tensor(image).cuda()[None], torch.as_tensor(field).cuda()
    size = [fft.next_fast_len(side + 2 * radius) for side in image.shape]

    def run_torch() -> object:
        spectrum = torch.fft.fft2(torch.nn.functional.pad(tensor, [radius] * 4, "reflect"), size)
        return torch.fft.ifft2(spectrum * torch.fft.fft2(weights, size))[:, 2 * radius :, 2 * radius :].abs()

    return {
        "PyTorch": run_torch,
        "CuPy": lambda: abs(fftconvolve(cupy.pad(array, radius, "symmetric"), taps, "valid")),
    }


def spectrum_on_gpu(image: NDArray[Any]) -> Peers:
    import cupy
    import torch

    array, tensor = cupy.asarray(image), torch.as_tensor(image).cuda()
    return {
        "PyTorch": lambda: torch.fft.fftshift(torch.fft.fft2(tensor).abs()),
        "CuPy": lambda: cupy.fft.fftshift(abs(cupy.fft.fft2(array))),
    }


def compare(device: str, job: object, image: NDArray[Any], case: str, peers: Peers) -> None:
    timed = partial(time_median_ms, seconds=0.1)
    if device == "cuda":
        import torch

        timed = partial(timed, wait=torch.cuda.synchronize)
    cv2.setNumThreads(THREADS)
    ms = run_speed(image, device, [case], "--seconds=0.3")[0]["ms"]
    with fft.set_workers(THREADS):
        for peer, work in peers.items():
            peer_ms = timed(work)
            print_row(job, ms, peer, peer_ms, peer_ms / ms)


def gabor(device: str) -> None:
    print_heading(
        "Gabor energy, 6000x4000, one float channel, ms", "wavelength", "Bipole", "peer", "its time", "ratio"
    )
    image = make_mosaic(6000, 4000, 1, 32)
    for wavelength in WAVELENGTHS:
        peers = (gabor_on_gpu if device == "cuda" else gabor_on_cpu)(image[..., 0], wavelength)
        compare(device, wavelength, image, f"gabor units=data angle={ANGLE} wavelength={wavelength}", peers)


def spectrum(device: str) -> None:
    print_heading("Centred magnitude, one float channel, ms", "size", "Bipole", "peer", "its time", "ratio")
    for width, height in SIZES:
        image = make_mosaic(width, height, 1, 32)
        peers = (spectrum_on_gpu if device == "cuda" else spectrum_on_cpu)(image[..., 0])
        compare(device, f"{width}x{height}", image, "spectrum units=data", peers)


def for_display(device: str) -> None:
    cases = ["gabor", "gabor result=even", "gabor wavelength=128", "spectrum", "spectrum result=phase"]
    time_grey_and_colour(device, cases)


TABLES = [gabor, spectrum, for_display]
