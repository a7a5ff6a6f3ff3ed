"""The command's boundary strength against the model in NumPy."""

import numpy as np
import pytest
import skimage.data
import tifffile
import vision

IMAGES = {
    "portrait": lambda: skimage.data.astronaut()[:301:2, 90:420:2],
    "sliver": lambda: skimage.data.astronaut()[100:103, 180:250],
    "pixel": lambda: skimage.data.astronaut()[:1, :1],
}


@pytest.fixture(scope="module", params=IMAGES)
def case(request, weights):
    srgb = IMAGES[request.param]() / 255
    return srgb, vision.compute_strength(weights, srgb)


def compute_strength(bipole, directory, srgb, *options):
    tifffile.imwrite(directory / "in.tif", srgb.astype(np.float32), photometric="rgb")
    bipole("contours", directory / "in.tif", "-o", directory / "out.tif", "--thin", "false", *options)
    return tifffile.imread(directory / "out.tif").reshape(srgb.shape[:2])


@pytest.mark.parametrize("method", ["direct", "frequency"])
def test_strength(bipole, tmp_path, device, case, method):
    srgb, expected = case
    actual = compute_strength(bipole, tmp_path, srgb, "--device", device, "--convolution", method)
    assert abs(actual - expected).max() < 1e-4


def test_working_size_looks_at_the_mean_of_areas(bipole, tmp_path, device, weights):
    """Pixel 3i + 1 of the result lies on pixel i of the reduced image."""
    srgb = skimage.data.astronaut()[:210, 100:340] / 255
    expected = vision.compute_strength(weights, srgb.reshape(70, 3, 80, 3, 3).mean((1, 3)))
    actual = compute_strength(bipole, tmp_path, srgb, "--device", device, "--working-size", 80)
    assert abs(actual[1::3, 1::3] - expected).max() < 1e-4
