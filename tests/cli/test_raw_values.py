"""Filters of stored values, from file to file, against SciPy."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from sample_files import load, make_icc_profile, make_noise, save
from scipy import ndimage


@pytest.fixture
def bands():
    return make_noise(30, 41, 5, dtype=np.uint16)


@pytest.fixture
def stack(bands, tmp_path):
    return [save(tmp_path / f"band{i}.png", bands[..., i]) for i in range(bands.shape[2])]


def compute_gradient(pixels, axis):
    return ndimage.sobel(pixels.astype(float), axis, mode="nearest")


def test_median_of_five_bands(bipole, bands, stack, device, tmp_path):
    bipole("median", *stack, "--stack", "-o", tmp_path / "out.tif", "--shape", "square", "--device", device)
    assert_array_equal(
        tifffile.imread(tmp_path / "out.tif"), ndimage.median_filter(bands, (5, 5, 1), mode="nearest")
    )


def test_signed_gradients_of_five_bands_go_to_a_float_tiff(bipole, bands, stack, device, tmp_path):
    bipole("sobel", *stack, "--stack", "-o", f"{tmp_path}/out/", "--units=data", "--result=y", "--device", device)

    result = tifffile.imread(tmp_path / "out/band0.tif")
    assert result.dtype == np.float32
    assert_array_equal(result, np.dstack([compute_gradient(bands[..., i], 0) for i in range(5)]))


def test_integers_ignore_the_profile_and_fit_a_png(bipole, tmp_path):
    pixels = make_noise(30, 41)
    source = save(tmp_path / "a.png", pixels, icc_profile=make_icc_profile(2.2, grey=True))
    bipole("sobel", source, "-o", tmp_path / "out.png", "--units=data", "--whole-numbers=true")
    assert_allclose(
        load(tmp_path / "out.png"), np.hypot(compute_gradient(pixels, 0), compute_gradient(pixels, 1)), atol=0.5
    )


def test_missing_pixels_are_nan(bipole, tmp_path):
    pixels = make_noise(30, 41, dtype=np.float32)
    pixels[4, 5], pixels[20, 30] = np.nan, np.inf
    tifffile.imwrite(tmp_path / "a.tif", pixels)
    bipole("laplacian", tmp_path / "a.tif", "-o", tmp_path / "out.tif", "--result=response", "--units=data")
    assert_array_equal(np.isnan(tifffile.imread(tmp_path / "out.tif")), ~np.isfinite(pixels))
