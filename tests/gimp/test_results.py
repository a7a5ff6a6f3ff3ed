"""Results that are more than a grey drawing: data, coloured lines and scalar outputs."""

import numpy as np
import pytest
from harness import ProcedureError, get_stored_model
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

SLOPE = {"units": "data", "result": "x"}
RED = {"colour": "#c03010", "device": "cpu"}


def compute_gradient(pixels, axis=1):
    bands = np.moveaxis(np.atleast_3d(pixels).astype(float), 2, 0)
    return np.dstack([ndimage.sobel(band, axis, mode="nearest") for band in bands])


@pytest.mark.parametrize("curve", ["NON_LINEAR", "LINEAR"])
@pytest.mark.parametrize("channels", [1, 3])
def test_signed_gradient_of_integers_opens_as_a_float_image(any_gimp, photograph, channels, curve):
    gimp, pixels = any_gimp, photograph[..., :channels]
    source = gimp.new_stored_layer(pixels, curve)
    image = source.get_image()
    image.attach_parasite(gimp.api.Parasite.new("Gimp_GeoTIFF_ModelPixelScale", 1, [1, 2, 3]))
    image.clean_all()

    layer = gimp.run_filter("sobel", source, **SLOPE)

    assert not image.is_dirty()
    assert layer.is_gray() == (channels == 1)
    assert layer.get_image().get_parasite("Gimp_GeoTIFF_ModelPixelScale").get_data() == [1, 2, 3]
    assert_array_equal(gimp.read_pixels(layer, channels, "float32"), compute_gradient(pixels))


def test_gradient_of_luminance_opens_as_a_grey_image(any_gimp, photograph):
    grey = photograph[..., :1]
    layer = any_gimp.run_filter("sobel", any_gimp.new_layer(grey.repeat(3, 2)), channels="luminance", **SLOPE)

    assert layer.is_gray()
    assert_allclose(any_gimp.read_pixels(layer, 1, "float32"), compute_gradient(grey), atol=1e-3)


@pytest.mark.parametrize("curve", ["NON_LINEAR", "LINEAR"])
def test_float_image_holds_its_gradient_and_nan_stays_nan(any_gimp, photograph, curve):
    pixels = photograph.astype(np.float32)
    pixels[50, 60] = np.nan
    expected = compute_gradient(pixels)
    source = any_gimp.new_stored_layer(pixels, curve)

    layer = any_gimp.run_filter("sobel", source, **SLOPE)

    result = any_gimp.read_pixels(layer, 3, "float32", get_stored_model(3, curve))
    assert layer.get_image() == source.get_image()
    assert_array_equal(np.isnan(result), np.isnan(pixels))
    assert_array_equal(result[np.isfinite(expected)], expected[np.isfinite(expected)])


def test_transparent_pixels_become_nan(any_gimp, photograph):
    pixels = photograph[..., :2].copy()
    pixels[..., 1] = 255
    pixels[30:40, 50:70, 1] = 0
    layer = any_gimp.run_filter("laplacian", any_gimp.new_layer(pixels), result="response", units="data")
    assert_array_equal(np.isnan(any_gimp.read_pixels(layer, 1, "float32")), pixels[..., 1:] == 0)


@pytest.mark.parametrize(("dtype", "wider", "size"), [("uint8", "uint16", 2), ("uint16", "uint32", 4)])
def test_integers_open_as_a_deeper_image(any_gimp, photograph, dtype, wider, size):
    pixels = photograph[..., 0].astype(dtype) * (np.iinfo(dtype).max // 255)
    layer = any_gimp.run_filter("sobel", any_gimp.new_layer(pixels), units="data", whole_numbers=True)

    assert layer.get_bpp() == size
    assert_allclose(
        any_gimp.read_pixels(layer, 1, wider),
        np.hypot(compute_gradient(pixels, 0), compute_gradient(pixels, 1)),
        atol=0.55,
    )


def test_coloured_lines_in_a_grey_image_open_as_rgb(any_gimp, photograph, run_command):
    source = any_gimp.new_layer(photograph[..., 1])
    layer = any_gimp.run_filter("canny", source, style="transparent", **RED)

    assert source.get_image().get_layers() == [source]
    assert_array_equal(
        any_gimp.read_pixels(layer, 4), run_command("canny", photograph[..., 1], style="transparent", **RED)
    )


def test_line_colour_is_srgb_under_any_profile(any_gimp, photograph):
    gimp = any_gimp
    source = gimp.new_layer(photograph / np.float32(255))
    source.get_image().set_color_profile(gimp.api.ColorProfile.new_rgb_adobe())

    colours = np.unique(gimp.read_pixels(gimp.run_filter("canny", source, **RED)).reshape(-1, 3), axis=0)
    assert colours.tolist() == [[0, 0, 0], [0xC0, 0x30, 0x10]]


def test_editable_lines_keep_their_colour_in_xcf(gimp, photograph, run_command, tmp_path):
    image = gimp.run_filter("canny", gimp.new_layer(photograph), editable=True, **RED).get_image()
    assert gimp.api.file_save(gimp.api.RunMode.NONINTERACTIVE, image, gimp.file(tmp_path / "live.xcf"), None)
    assert_array_equal(gimp.read_visible(gimp.load(tmp_path / "live.xcf")), run_command("canny", photograph, **RED))


@pytest.mark.parametrize(
    ("name", "parameters", "cause"), [("sobel", SLOPE, "The image's precision"), ("canny", RED, "A grey image")]
)
def test_live_filter_rejects_what_its_layer_cannot_hold(gimp, photograph, name, parameters, cause):
    grey = photograph[..., :1]
    layer = gimp.new_layer(grey)

    with pytest.raises(ProcedureError, match="cannot be kept editable"):
        gimp.run(name, layer, editable=True, **parameters)
    layer.merge_filter(gimp.new_drawable_filter(f"bipole:{name}", layer, **parameters))

    assert f"bipole:{name}: {cause} cannot hold" in gimp.read_log()
    assert_array_equal(gimp.read_pixels(layer, 1), grey)


def test_returned_thresholds_give_the_same_lines(any_gimp, photograph):
    source = any_gimp.new_layer(photograph)
    chosen = any_gimp.run("canny", source)
    manual = any_gimp.run("canny", source, thresholds="manual", low=chosen["low-used"], high=chosen["high-used"])

    assert 0 < chosen["low-used"] < chosen["high-used"] < 1
    assert (manual["low-used"], manual["high-used"]) == (chosen["low-used"], chosen["high-used"])
    assert_array_equal(any_gimp.read_pixels(manual["layer"]), any_gimp.read_pixels(chosen["layer"]))
