"""`gabor` against scikit-image and SciPy, and `spectrum` against NumPy, on real photographs."""

import numpy as np
import pytest
import skimage.data
from scipy import signal
from skimage import filters

SPECTRUM_PARTS = {"magnitude": np.abs, "real": np.real, "imaginary": np.imag}


def load_photograph(height, width, dtype="uint8"):
    image = np.pad(skimage.data.camera()[100:, 200:], ((0, height), (0, width)), "symmetric")[:height, :width]
    return {"uint8": image, "uint16": image * np.uint16(257), "float32": image * np.float32(1.7) - 100}[dtype]


def assert_gabor(apply, source, expected, **parameters):
    for result, part in {"even": np.real, "odd": np.imag, "energy": np.abs}.items():
        actual = apply("gabor", source, units="data", result=result, **parameters).reshape(source.shape)
        assert actual.dtype == np.float32
        assert abs(actual - part(expected)).max() < 1e-6 * float(abs(source).max())


@pytest.mark.parametrize(
    ("dtype", "wavelength", "angle", "bandwidth"),
    [("uint8", 8, 0, 1), ("uint16", 2, 90, 0.5), ("float32", 13.7, -152.5, 2)],
)
def test_gabor_equals_scikit_image(apply, dtype, wavelength, angle, bandwidth):
    source = load_photograph(149, 271, dtype)
    even, odd = filters.gabor(source.astype(float), 1 / wavelength, np.radians(angle), bandwidth)
    assert_gabor(apply, source, even + 1j * odd, wavelength=wavelength, angle=angle, bandwidth=bandwidth)


@pytest.mark.parametrize(
    ("shape", "wavelength", "aspect"),
    [((1, 1), 8, 1), ((3, 1009), 40, 0.5), ((61, 47), 600, 1), ((1201, 1499), 150, 2)],
)
def test_long_and_elliptical_kernels_equal_a_convolution(apply, shape, wavelength, aspect):
    source = load_photograph(*shape)
    sigma = wavelength * 3 / np.pi * np.sqrt(np.log(2) / 2)
    field = filters.gabor_kernel(1 / wavelength, np.radians(20), sigma_x=sigma, sigma_y=sigma / aspect)
    mirrored = np.pad(source.astype(float), [(side // 2,) * 2 for side in field.shape], "symmetric")
    expected = signal.fftconvolve(mirrored, field, "valid")
    assert_gabor(apply, source, expected, wavelength=wavelength, angle=20, aspect=aspect)


def compute_centred_spectrum(image):
    return np.fft.fftshift(np.fft.fft2(image.astype(float), axes=(0, 1)), (0, 1))


@pytest.mark.parametrize(
    "source",
    [load_photograph(256, 128), load_photograph(211, 1009, "float32"), skimage.data.astronaut()[:150, :201]],
    ids=["powers of two", "primes", "colour"],
)
def test_spectrum_equals_numpy(apply, source):
    expected = compute_centred_spectrum(source)
    rounding = 1e-6 * (abs(expected) + 3 * np.sqrt(np.mean(abs(expected) ** 2)) + 0.1 * abs(expected).max())
    for result, part in SPECTRUM_PARTS.items():
        assert (abs(apply("spectrum", source, units="data", result=result) - part(expected)) < rounding).all()
    phase = apply("spectrum", source, units="data", result="phase")
    assert (abs(abs(expected) * np.exp(1j * phase) - expected) < rounding).all()


def test_displayed_spectrum_is_the_documented_logarithm(apply):
    source = load_photograph(300, 401, "uint16")
    expected = compute_centred_spectrum(source)
    depth = 100 * np.sqrt(source.size)
    for result, part in SPECTRUM_PARTS.items():
        fraction = np.sign(part(expected)) * np.log1p(depth * abs(part(expected)) / source.sum()) / np.log1p(depth)
        actual = apply("spectrum", source, result=result, borders="wrap") / 65535
        assert abs(actual - (fraction if result == "magnitude" else (fraction + 1) / 2)).max() < 2e-4
