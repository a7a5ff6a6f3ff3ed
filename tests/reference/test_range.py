"""The command on sources that do not fill their sample type or have outliers. tests/core has the properties."""

import io

import numpy as np
import pytest
import skimage.data
from PIL import Image
from scipy import ndimage
from skimage import measure


def make_square(dtype, value):
    image = np.zeros((64, 64), dtype)
    image[16:48, 16:48] = value
    return image


def get_fraction_near(lines, others):
    return ndimage.binary_dilation(others, np.ones((3, 3)))[lines].mean()


@pytest.mark.parametrize("name", ["canny", "laplacian"])
@pytest.mark.parametrize(("dtype", "value"), [("uint8", 1), ("uint16", 4095), ("float32", 1000), ("float32", 0.05)])
def test_square_has_the_edges_of_a_white_one(apply, name, dtype, value):
    expected = apply(name, make_square("uint8", 255)) > 0
    assert expected.sum() > 100
    np.testing.assert_array_equal(apply(name, make_square(dtype, value)) > 0, expected)


@pytest.mark.parametrize("name", ["canny", "sobel"])
@pytest.mark.parametrize("outlier", [-9999, 1e6])
def test_outlier_changes_only_its_surroundings(apply, name, outlier):
    image = make_square("float32", 0.5)
    expected = apply(name, image)[10:, 10:]
    image[2, 2] = outlier
    assert np.count_nonzero(expected) > 100
    np.testing.assert_array_equal(apply(name, image)[10:, 10:], expected)


def test_crossings_do_not_depend_on_the_unit(apply):
    source = skimage.data.camera()
    expected = apply("laplacian", source) > 0
    for converted in source * np.uint16(16), source * np.float32(14) - 500, source * np.float32(1e-3):
        actual = apply("laplacian", converted) > 0
        assert min(get_fraction_near(actual, expected), get_fraction_near(expected, actual)) > 0.98


def compress(image):
    file = io.BytesIO()
    Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=60)
    return np.array(Image.open(file))


@pytest.mark.parametrize("kind", ["compressed", "counts", "float-counts"])
def test_dark_frame_has_no_crossings(apply, kind):
    rng, shape = np.random.default_rng(0), (256, 256)
    frame = {
        "compressed": compress(rng.normal(16, 3, shape)),
        "counts": rng.poisson(0.1, shape).astype(np.uint16),
        "float-counts": 7 * rng.poisson(0.1, shape).astype(np.float32),
    }[kind]
    assert (apply("laplacian", frame) > 0).mean() < 0.001


def test_regions_of_an_enlarged_photograph_are_connected(apply):
    source = np.array(Image.fromarray(skimage.data.astronaut()).resize((1400, 1400), Image.BICUBIC))
    labels = apply("segment", source, regions=200, result="labels")
    assert measure.label(labels, connectivity=1).max() == labels.max() == 200


def test_snapped_selection_has_no_specks(apply):
    source = np.array(Image.fromarray(skimage.data.coffee()).resize((1200, 800), Image.BICUBIC))
    rows, columns = np.ogrid[:800, :1200]
    lasso = np.hypot((columns - 570) / 420, (rows - 420) / 380) < 1
    mask = apply("snap-selection", source, selection=lasso * np.uint8(255), feather=0, working_size=200) > 0
    areas = np.bincount(measure.label(mask + 1, connectivity=1).ravel())[1:]
    assert len(areas) >= 2
    assert areas.min() > 100


def test_median_threshold_replaces_whole_pixels(apply):
    source = skimage.data.astronaut()[:160, 150:330].astype(float)
    dust = ndimage.gaussian_filter((np.random.default_rng(0).random(source.shape[:2]) < 0.002).astype(float), 1.5)
    source = (source + (255 - source) * np.minimum(12 * dust, 1)[..., None]).astype(np.uint8)
    median = ndimage.median_filter(source, (13, 13, 1), mode="nearest")
    is_far = (abs(source.astype(int) - median) >= 51).any(axis=-1, keepdims=True)
    actual = apply("median", source, radius=6, shape="square", threshold=0.2)
    np.testing.assert_array_equal(actual, np.where(is_far, median, source))
