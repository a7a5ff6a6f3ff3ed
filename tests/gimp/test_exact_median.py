"""The median of a layer's stored values, against SciPy and a plain sort."""

import numpy as np
import pytest
from harness import get_stored_model
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from scipy import ndimage

SQUARE = {"radius": 2, "shape": "square"}
ROUNDED = "rounded to about seven digits"


def make_noise(channels, dtype):
    """Over the type's whole range, on more than one tile. Floats leave 0..1 on both sides."""
    random, shape = np.random.default_rng(3), (70, 150, channels)
    if np.issubdtype(dtype, np.floating):
        return random.normal(0, 100, shape).astype(np.float32).astype(dtype)
    return random.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def filter_with_scipy(pixels):
    return ndimage.median_filter(pixels.astype(float), (5, 5, 1), mode="nearest").astype(pixels.dtype)


def filter_by_sorting(pixels, present):
    """Of the pixels present in each window. The others stay as they are."""
    padded = np.pad(np.where(present, pixels, np.nan), ((2, 2), (2, 2), (0, 0)), "edge")
    windows = np.sort(sliding_window_view(padded, (5, 5), (0, 1)).reshape(*pixels.shape, -1))
    middle = np.isfinite(windows).sum(-1, keepdims=True) // 2
    return np.where(present, np.take_along_axis(windows, middle, -1)[..., 0], pixels)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("curve", ["NON_LINEAR", "LINEAR"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "uint32", "float16", "float32", "float64"])
def test_every_precision(any_gimp, dtype, curve, channels):
    pixels = make_noise(channels, dtype)
    source = any_gimp.new_stored_layer(pixels, curve)

    layer = any_gimp.run_filter("median", source, **SQUARE)

    assert layer.get_image() == source.get_image()
    assert_array_equal(
        any_gimp.read_pixels(layer, channels, dtype, get_stored_model(channels, curve)), filter_with_scipy(pixels)
    )


def test_rounding_of_doubles_is_mentioned(start_console):
    with start_console() as gimp:
        gimp.run("median", gimp.new_layer(make_noise(1, "float32")))
        assert ROUNDED not in gimp.read_log()

        layer = gimp.new_layer(np.full((4, 4), 0.1))
        gimp.run("median", layer)
        assert gimp.read_log().count(ROUNDED) == 1
        layer.merge_filter(gimp.new_drawable_filter("bipole:median", layer))
        assert gimp.read_log().count(ROUNDED) == 2


@pytest.mark.parametrize("channels", [2, 4])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_transparent_pixels_are_left_out(any_gimp, dtype, channels):
    pixels = make_noise(channels, dtype)
    pixels[..., -1] = np.where(pixels[..., -1] % 4, np.iinfo(dtype).max, 0)

    result = any_gimp.read_pixels(
        any_gimp.run_filter("median", any_gimp.new_layer(pixels), **SQUARE), channels, dtype
    )

    assert_array_equal(result[..., :-1], filter_by_sorting(pixels[..., :-1], pixels[..., -1:] > 0))
    assert_array_equal(result[..., -1], pixels[..., -1])


def test_nan_and_infinity_stay_in_their_pixels(any_gimp):
    pixels = make_noise(1, "float32")
    pixels[2, 2], pixels[5, 6] = np.nan, np.inf
    layer = any_gimp.run_filter("median", any_gimp.new_layer(pixels), **SQUARE)
    assert_array_equal(any_gimp.read_pixels(layer, 1, "float32"), filter_by_sorting(pixels, np.isfinite(pixels)))


def test_indexed_image_is_filtered_by_its_colours(any_gimp, photograph):
    source = any_gimp.new_layer(photograph)
    any_gimp.make_indexed(source.get_image())

    layer = any_gimp.run_filter("median", source, **SQUARE)

    assert layer.is_rgb()
    assert_array_equal(any_gimp.read_pixels(layer), filter_with_scipy(any_gimp.read_pixels(source)))


@pytest.mark.parametrize("editable", [False, True])
def test_pixels_outside_the_selection_serve_as_neighbours(gimp, editable):
    pixels = make_noise(3, "uint8")
    source = gimp.new_layer(pixels)
    gimp.select(source.get_image(), 30, 20, 110, 25)
    expected = pixels.copy()
    expected[20:45, 30:140] = filter_with_scipy(pixels)[20:45, 30:140]

    gimp.run("median", source, editable=editable, **SQUARE)

    assert_array_equal(gimp.read_visible(source.get_image()), expected)


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "float32"])
@pytest.mark.parametrize("editable", [False, True])
def test_soft_mask_changes_no_digit(gimp, dtype, editable):
    pixels = make_noise(3, dtype)
    source = gimp.new_layer(pixels)
    gimp.add_mask(source, np.full(pixels.shape[:2], 0.25))

    layer = gimp.run_filter("median", source, editable=editable, **SQUARE)
    layer.merge_filters()

    assert_array_equal(gimp.read_pixels(layer, 4, dtype)[..., :3], filter_with_scipy(pixels))
    assert (gimp.read_pixels(layer, 4)[..., 3] == 64).all()


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_live_filter_follows_what_is_painted_under_it(gimp, dtype):
    pixels = make_noise(3, dtype)
    layer = gimp.run_filter("median", gimp.new_layer(pixels), editable=True, **SQUARE)
    image = layer.get_image()
    assert_array_equal(gimp.read_visible(image, dtype=dtype), filter_with_scipy(pixels))

    gimp.select(image, 120, 30, 8, 9)  # up to the edge of a tile
    layer.edit_fill(gimp.api.FillType.WHITE)
    gimp.api.Selection.none(image)
    pixels[30:39, 120:128] = np.iinfo(dtype).max
    assert_array_equal(gimp.read_visible(image, dtype=dtype), filter_with_scipy(pixels))
