"""Image types, precisions and colour profiles."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

PRECISIONS = [
    f"{kind}_{curve}"
    for kind in ("U8", "U16", "U32", "HALF", "FLOAT", "DOUBLE")
    for curve in ("NON_LINEAR", "LINEAR")
]
MANY_REGIONS = {"result": "labels", "regions": 300, "device": "cpu"}


@pytest.fixture
def mosaic():
    """900 squares, each of its own colour."""
    return np.random.default_rng(1).integers(0, 256, (30, 30, 3), np.uint8).repeat(10, axis=0).repeat(10, axis=1)


def make_two_colours(channels):
    """Halves whose means are their own colours, whatever the depth and the colour space."""
    pixels = np.empty((40, 150, 4), np.uint8)
    pixels[:, :75], pixels[:, 75:] = (200, 60, 40, 255), (70, 130, 220, 255)
    return pixels[..., {1: [0], 2: [0, 3], 3: [0, 1, 2], 4: [0, 1, 2, 3]}[channels]]


def exclude_border(pixels):
    return np.delete(pixels, np.s_[73:77], axis=1)


def new_converted_layer(gimp, pixels, precision):
    layer = gimp.new_layer(pixels)
    layer.get_image().convert_precision(getattr(gimp.api.Precision, precision))
    return layer


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("precision", PRECISIONS)
def test_every_type_and_precision(gimp, precision, channels):
    source = new_converted_layer(gimp, make_two_colours(channels), precision)

    layer = gimp.run_filter("segment", source, regions=2)

    assert layer.get_image() == source.get_image()
    assert layer.has_alpha() == source.has_alpha()
    result, original = (exclude_border(gimp.read_pixels(each, channels)) for each in (layer, source))
    assert_allclose(result, original, atol=2)


def test_sixteen_bits_are_kept(any_gimp, photograph, run_command):
    deep = photograph[..., 1].astype(np.uint16) * 251
    layer = any_gimp.run_filter("contours", any_gimp.new_layer(deep), thin=False, device="cpu")
    result = any_gimp.read_pixels(layer, 1, "uint16")

    assert len(np.unique(result)) > 256
    assert_array_equal(result, run_command("contours", deep, thin="false", device="cpu"))


def test_damage_of_nan_and_infinity_stays_in_their_pixels(any_gimp):
    pixels = np.full((8, 8, 1), 0.5, np.float32)
    pixels[2, 2], pixels[5, 6] = np.nan, np.inf
    layer = any_gimp.run_filter("segment", any_gimp.new_layer(pixels), result="labels")
    assert_array_equal(any_gimp.read_pixels(layer, 1, "float32"), np.isfinite(pixels))


@pytest.mark.parametrize("size", [(1, 1), (1, 200), (200, 1)])
def test_smallest_layers(any_gimp, size):
    pixels = np.full((*size, 3), (10, 120, 230), np.uint8)
    assert_array_equal(any_gimp.read_pixels(any_gimp.run_filter("segment", any_gimp.new_layer(pixels))), pixels)


def test_colour_profile_is_followed(any_gimp, photograph):
    gimp = any_gimp

    def lines_and_colours(pixels, profile):
        source = new_converted_layer(gimp, pixels, "FLOAT_NON_LINEAR")
        if profile:
            source.get_image().convert_color_profile(
                profile, gimp.api.ColorRenderingIntent.RELATIVE_COLORIMETRIC, False
            )
        layers = gimp.run_filter("contours", source, thin=False), gimp.run_filter("segment", source, regions=2)
        return [gimp.read_pixels(layer) for layer in layers]

    adobe = gimp.api.ColorProfile.new_rgb_adobe()
    assert_allclose(lines_and_colours(photograph, adobe)[0], lines_and_colours(photograph, None)[0], atol=3)
    colours = lines_and_colours(make_two_colours(3), adobe)[1]
    assert_allclose(exclude_border(colours), exclude_border(make_two_colours(3)), atol=2)


def test_result_of_an_indexed_image_opens_as_rgb(any_gimp, photograph, run_command):
    gimp = any_gimp
    source = gimp.new_layer(photograph)
    image = source.get_image()
    gimp.make_indexed(image)
    image.clean_all()

    layer = gimp.run_filter("segment", source, device="cpu")

    assert layer.is_rgb()
    assert image.get_layers() == [source]
    assert not image.is_dirty()
    assert_array_equal(gimp.read_pixels(layer), run_command("segment", gimp.read_pixels(source), device="cpu"))


@pytest.mark.parametrize(
    ("precision", "model", "dtype"),
    [
        ("U8_LINEAR", "RGB", "uint8"),
        ("U16_NON_LINEAR", "R'G'B'", "uint16"),
        ("U32_LINEAR", "RGB", "uint32"),
        ("HALF_NON_LINEAR", "R'G'B'", "float32"),
        ("FLOAT_LINEAR", "RGB", "float32"),
    ],
)
def test_label_n_is_the_stored_number_n(any_gimp, photograph, precision, model, dtype):
    source = new_converted_layer(any_gimp, photograph, precision)
    layer = any_gimp.run_filter("segment", source, result="labels", regions=40)

    assert layer.get_image() == source.get_image()
    assert np.unique(any_gimp.read_pixels(layer, 3, dtype, model)).tolist() == list(range(1, 41))


def test_label_300_fits_sixteen_bits(gimp, mosaic):
    source = new_converted_layer(gimp, mosaic, "U16_NON_LINEAR")
    layer = gimp.run_filter("segment", source, **MANY_REGIONS)

    assert layer.get_image() == source.get_image()
    assert gimp.read_pixels(layer, 3, "uint16").max() == 300


def test_label_300_in_eight_bits_opens_as_a_new_image(any_gimp, mosaic, run_command):
    gimp = any_gimp
    source = gimp.new_layer(mosaic)
    image = source.get_image()
    source.set_offsets(5, 9)
    image.set_resolution(150, 200)
    image.attach_parasite(gimp.api.Parasite.new("Gimp_GeoTIFF_ModelPixelScale", 1, [1, 2, 3]))
    gimp.select(image, 15, 19, 30, 20)
    image.clean_all()
    images = set(gimp.api.get_images())

    layer = gimp.run_filter("segment", source, **MANY_REGIONS)

    wider = layer.get_image()
    assert set(gimp.api.get_images()) == images | {wider}
    assert image.get_layers() == [source]
    assert not image.is_dirty()
    assert wider.undo_is_enabled()
    assert layer.get_offsets() == [True, 5, 9]
    assert wider.get_resolution() == [True, 150, 200]
    assert wider.get_parasite("Gimp_GeoTIFF_ModelPixelScale").get_data() == [1, 2, 3]

    labels, mask = gimp.read_pixels(layer, 1, "uint16"), gimp.read_pixels(layer.get_mask(), 1)
    assert labels.max() == 300
    assert_array_equal(labels, run_command("segment", mosaic, **MANY_REGIONS))
    assert mask[10:30, 10:40].all()
    assert np.count_nonzero(mask) == 30 * 20


def test_operation_does_not_clip_label_300(gimp, mosaic):
    layer = gimp.new_layer(mosaic)
    layer.merge_filter(gimp.new_drawable_filter("bipole:segment", layer, **MANY_REGIONS))

    assert "bipole:segment: The image's precision cannot hold" in gimp.read_log()
    assert_array_equal(gimp.read_pixels(layer), mosaic)
