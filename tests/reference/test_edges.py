"""The command's edge filters against SciPy and scikit-image, on real photographs."""

import numpy as np
import pytest
import skimage.data
from scipy import ndimage
from skimage import feature

PHOTOGRAPHS = ["camera", "coins", "brick", "grass", "moon"]


def load_portrait(dtype):
    image = skimage.data.astronaut()[40:190, 120:391]
    return {"uint8": image, "uint16": image * np.uint16(257), "float32": image * np.float32(1.7) - 100}[dtype]


def assert_within_rounding(actual, expected, source):
    assert actual.dtype == np.float32
    assert abs(actual - expected).max() < 2e-6 * (abs(expected).max() + float(abs(source).max()))


def compute_gradient(image, weights, sigma):
    smooth = ndimage.gaussian_filter(image.astype(float), sigma, axes=(0, 1))
    return [ndimage.correlate1d(ndimage.correlate1d(smooth, [-1, 0, 1], a), weights, 1 - a) for a in (1, 0)]


@pytest.mark.parametrize(("dtype", "sigma"), [("uint8", 0), ("uint16", 1.4), ("float32", 0), ("float32", 45)])
@pytest.mark.parametrize(
    ("operator", "weights"), [("sobel", [1, 2, 1]), ("scharr", [3, 10, 3]), ("prewitt", [1, 1, 1])]
)
def test_gradient_equals_scipy(apply, dtype, sigma, operator, weights):
    source = load_portrait(dtype)
    x, y = compute_gradient(source, weights, sigma)
    for result, expected in {"x": x, "y": y, "magnitude": np.hypot(x, y)}.items():
        actual = apply("sobel", source, units="data", operator=operator, sigma=sigma, result=result)
        assert_within_rounding(actual, expected, source * float(sum(weights)))


@pytest.mark.parametrize("sigma", [5.9, 31.3, 100])
@pytest.mark.parametrize("shape", [(2048, 37), (1, 1900), (1, 1)])
def test_rounding_does_not_build_up_along_a_bright_image(apply, sigma, shape):
    source = 60000 + np.resize(skimage.data.camera().T, shape).astype(np.uint16)
    actual = apply("laplacian", source, units="data", result="response", sigma=sigma).reshape(shape)
    expected = ndimage.gaussian_laplace(source.astype(float), sigma)
    assert_within_rounding(actual, expected, source / sigma**2 / 20)


def test_grey_sobel_is_exact(apply):
    source = skimage.data.camera()
    x, y = (ndimage.sobel(source.astype(float), axis) for axis in (1, 0))
    np.testing.assert_array_equal(apply("sobel", source, units="data", result="x"), x)
    np.testing.assert_array_equal(
        apply("sobel", source, units="data", whole_numbers="true"), np.hypot(x, y).round()
    )
    assert abs(apply("sobel", source, units="data", result="direction") - np.arctan2(y, x)).max() < 1e-6


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("sigma", [0, 0.5, 2, 5.8, 12, 100])
def test_laplacian_equals_scipy(apply, dtype, sigma):
    source = load_portrait(dtype)
    reference = (lambda band: ndimage.gaussian_laplace(band, sigma)) if sigma else ndimage.laplace
    expected = np.dstack([reference(band) for band in np.moveaxis(source.astype(float), -1, 0)])
    actual = apply("laplacian", source, units="data", result="response", sigma=sigma)
    assert_within_rounding(actual, expected, source / max(sigma, 1) ** 2)


@pytest.mark.parametrize("sigma", [6, 17.3, 100])
def test_wide_gaussians_are_true(apply, sigma):
    source = (skimage.data.camera()[:400] / 255).astype(np.float32)
    slope = ndimage.gaussian_filter(source.astype(float), sigma, (0, 1), truncate=8)
    second_derivative = ndimage.gaussian_laplace(source.astype(float), sigma, truncate=8)
    for actual, expected in (
        (apply("sobel", source, sigma=sigma, result="x"), slope),
        (apply("laplacian", source, sigma=sigma, result="response"), second_derivative),
    ):
        assert abs(2 * actual - 1 - expected / abs(expected).max()).max() < 1e-4


def get_fraction_near(lines, others):
    return ndimage.binary_dilation(others, np.ones((3, 3)))[lines].mean()


@pytest.mark.parametrize("name", PHOTOGRAPHS)
@pytest.mark.parametrize(
    ("sigma", "low", "high"), [(1.4, 0.03, 0.08), (3, 0.02, 0.06), (0, 0.05, 0.15), (8, 0.02, 0.04)]
)
def test_canny_agrees_with_scikit_image(apply, name, sigma, low, high):
    """scikit-image takes magnitudes, not step heights, and leaves out the outermost pixels."""
    source = getattr(skimage.data, name)()
    gain = compute_gradient(np.repeat([[0.0, 1.0]], 100, 1), [1, 2, 1], sigma)[0].max()
    expected = feature.canny(source / 255, sigma, gain * low, gain * high, mode="reflect")
    actual = apply("canny", source, sigma=sigma, thresholds="manual", low=low, high=high) > 0
    assert get_fraction_near(actual[1:-1, 1:-1], expected[1:-1, 1:-1]) >= 0.99

    assert get_fraction_near(expected, actual) >= 0.99


def test_automatic_thresholds_follow_the_exposure(apply):
    source = skimage.data.camera()
    usual = apply("canny", source) > 0
    assert 0.02 < usual.mean() < 0.08
    for exposed in source // 5, 204 + source // 5, source * np.uint16(16), source * np.float32(3) + 250:
        actual = apply("canny", exposed) > 0
        assert min(get_fraction_near(actual, usual), get_fraction_near(usual, actual)) > 0.9


def test_automatic_thresholds_stay_clear_of_noise(apply):
    source = skimage.data.camera()
    noisy = (source + np.random.default_rng(1).normal(0, 15, source.shape)).clip(0, 255).astype(np.uint8)
    usual, actual = apply("canny", source) > 0, apply("canny", noisy) > 0
    assert get_fraction_near(actual, usual) > 0.9
    assert get_fraction_near(usual, actual) > 0.7
