"""GIMP rescales a layer's values when it converts it. Bipole reads the original ones, or names the conversion."""

from itertools import product

import geofiles
import numpy as np
import pytest
from geofiles import PRODUCT, TRANSFORM
from harness import ProcedureError
from numpy.testing import assert_allclose, assert_array_equal
from synthetic_scene import GROUND_TRUTH, make_bands, make_image

TYPES = ["U8", "U16", "U32", "HALF", "FLOAT", "DOUBLE"]
PRECISIONS = [f"{name}_{curve}" for name in TYPES for curve in ("LINEAR", "NON_LINEAR")]
CONVERSION_ERROR = "no longer holds its true numbers: its precision was converted from"
COUNTS = np.random.default_rng(0).permutation(1 << 16).astype("uint16").reshape(256, 256)


def convert(gimp, layer, precision, method="image"):
    """Returns the layer in that precision: by Image > Precision, or as a copy in another image."""
    precision = getattr(gimp.api.Precision, precision)
    if method == "image":
        if layer.get_image().get_precision() != precision:
            assert layer.get_image().convert_precision(precision)
        return layer
    base_type = gimp.api.ImageBaseType.RGB if method == "rgb-copy" else layer.get_image().get_base_type()
    image = gimp.api.Image.new_with_precision(layer.get_width(), layer.get_height(), base_type, precision)
    copy = gimp.api.Layer.new_from_drawable(layer, image)
    image.insert_layer(copy, None, 0)
    return copy


def open_band(gimp, directory, pixels=COUNTS, nodata=None):
    return gimp.open_bands(geofiles.write(directory / "in.tif", pixels[None], nodata)).get_layers()[0]


def export_values(gimp, directory, *layers):
    return geofiles.read(gimp.export_bands(directory / "out.tif", *layers)).ReadAsArray()


@pytest.mark.parametrize(
    ("precision", "method"),
    [*product(PRECISIONS, ["image"]), *product(["U16_LINEAR", "FLOAT_LINEAR"], ["copy", "rgb-copy"])],
)
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_integers_are_restored_from_any_wider_precision(gimp, tmp_path, dtype, precision, method):
    pixels = COUNTS.astype(dtype)
    layer = convert(gimp, open_band(gimp, tmp_path, pixels, 0), precision, method)

    narrow = ("U8_LINEAR",) if dtype == "uint8" else ("U8", "U16_LINEAR", "HALF")
    if precision.startswith(narrow):
        with pytest.raises(ProcedureError, match=CONVERSION_ERROR):
            export_values(gimp, tmp_path, layer)
    else:
        exported = geofiles.read(gimp.export_bands(tmp_path / "out.tif", layer))
        assert exported.ReadAsArray().dtype == dtype
        assert_array_equal(exported.ReadAsArray(), pixels)
        assert (exported.GetRasterBand(1).GetNoDataValue(), exported.GetGeoTransform()) == (0, TRANSFORM)


@pytest.mark.parametrize(
    ("precision", "method"),
    [
        ("FLOAT_LINEAR", "image"),
        ("DOUBLE_LINEAR", "copy"),
        ("U16_NON_LINEAR", "copy"),
        ("HALF_NON_LINEAR", "image"),
    ],
)
@pytest.mark.parametrize(("band", "quantity"), [(4, "reflectance"), (10, "temperature")])
def test_calibrated_values_are_restored_from_floats_only(gimp, tmp_path, band, quantity, precision, method):
    counts = geofiles.write_product(tmp_path)
    source = gimp.open_bands(tmp_path / f"{PRODUCT}_B{band}.TIF").get_layers()[0]
    source = convert(gimp, source, "U32_LINEAR")
    layer = convert(gimp, gimp.run_filter("calibrate", source, quantity=quantity), precision, method)

    if precision.startswith(("FLOAT", "DOUBLE")):
        expected = geofiles.to_reflectance(counts) if band == 4 else geofiles.to_kelvin(counts)
        assert_allclose(export_values(gimp, tmp_path, layer), expected, rtol=2e-5)
    else:
        with pytest.raises(ProcedureError, match=f"{CONVERSION_ERROR} 32-bit non-linear floating point to"):
            export_values(gimp, tmp_path, layer)


CALLS = {
    "calibrate": {"gain": "2"},
    "zones": {"method": "range", "limits": "10000:30000", "neighbours": 0},
    "median": {"radius": 1, "threshold": 0.2},
    "sobel": {"units": "data", "result": "x"},
    "laplacian": {"units": "data", "result": "response"},
}


@pytest.mark.parametrize("name", CALLS)
def test_filters_take_the_original_values_or_fail(any_gimp, tmp_path, name):
    gimp = any_gimp
    layer = open_band(gimp, tmp_path)
    expected = export_values(gimp, tmp_path, gimp.run_filter(name, layer, **CALLS[name]))

    result = gimp.run_filter(name, convert(gimp, layer, "FLOAT_LINEAR", "copy"), **CALLS[name])

    assert_array_equal(export_values(gimp, tmp_path, result), expected)
    with pytest.raises(ProcedureError, match=f"{CONVERSION_ERROR} 16-bit non-linear integer to 8-bit"):
        gimp.run(name, convert(gimp, layer, "U8_NON_LINEAR", "copy"), **CALLS[name])


@pytest.mark.parametrize("editable", [False, True])
def test_median_of_a_converted_band_joins_it_and_looks_alike(gimp, tmp_path, editable):
    ramp = np.linspace(7000, 9000, 70).astype("uint16")[None].repeat(60, axis=0)
    layer = convert(gimp, open_band(gimp, tmp_path, ramp), "FLOAT_LINEAR")
    expected = gimp.read_visible(layer.get_image(), 1).astype(int)

    median = gimp.run_filter("median", layer, editable=editable)

    assert layer.get_image().get_layers() == [median, layer]
    assert_allclose(gimp.read_visible(layer.get_image(), 1)[:, 3:-3], expected[:, 3:-3], atol=1)
    assert_array_equal(export_values(gimp, tmp_path, median)[:, 3:-3], ramp[:, 3:-3])


def test_knn_takes_the_true_labels_and_guide(gimp, tmp_path):
    labels = open_band(gimp, tmp_path, GROUND_TRUTH.astype("uint8"))
    guide = open_band(gimp, tmp_path, make_bands(GROUND_TRUTH)[0])

    result = gimp.run_filter("knn", convert(gimp, labels, "FLOAT_LINEAR"), guide=convert(gimp, guide, "U32_LINEAR"))

    assert_array_equal(export_values(gimp, tmp_path, result), GROUND_TRUTH)
    with pytest.raises(ProcedureError, match=CONVERSION_ERROR):
        gimp.run("knn", labels, guide=convert(gimp, guide, "U8_NON_LINEAR"))


def test_group_is_not_composited_from_rescaled_numbers(gimp, tmp_path):
    layer = convert(gimp, open_band(gimp, tmp_path), "FLOAT_NON_LINEAR")
    group = gimp.new_group(layer.get_image(), "Bands", {})
    layer.get_image().reorder_item(layer, group, 0)

    with pytest.raises(ProcedureError, match=CONVERSION_ERROR):
        gimp.run("sobel", group, units="data")
    assert_array_equal(export_values(gimp, tmp_path, group), COUNTS)


@pytest.mark.parametrize("precision", ["U16_NON_LINEAR", "FLOAT_LINEAR"])
def test_labels_of_a_filter_keep_their_values(gimp, tmp_path, photograph, precision):
    labels = gimp.run_filter("segment", gimp.new_layer(photograph[..., 1]), result="labels", regions=5)
    expected = export_values(gimp, tmp_path, labels)

    assert_array_equal(export_values(gimp, tmp_path, convert(gimp, labels, precision)), expected)
    assert expected.max() == 5


@pytest.mark.parametrize("precision", ["U16_NON_LINEAR", "U16_LINEAR", "FLOAT_NON_LINEAR"])
def test_users_grey_labels_keep_their_values_in_a_deeper_image(gimp, tmp_path, precision):
    labels = convert(gimp, gimp.new_layer(GROUND_TRUTH.astype("uint8")), precision)
    source = gimp.new_layer(make_image(GROUND_TRUTH))

    zones = gimp.run_filter("zones", source, training=labels, method="distance", neighbours=0)

    assert_array_equal(export_values(gimp, tmp_path, zones), GROUND_TRUTH)


@pytest.mark.parametrize(
    ("pixels", "intermediate"),
    [
        (COUNTS, "U8_NON_LINEAR"),
        (COUNTS // 4, "U16_LINEAR"),
        (COUNTS, "HALF_LINEAR"),
        (COUNTS / np.float32(200), "U16_NON_LINEAR"),
    ],
)
def test_converting_back_does_not_hide_a_loss(gimp, tmp_path, pixels, intermediate):
    layer = open_band(gimp, tmp_path, pixels)
    original = layer.get_image().get_precision()
    convert(gimp, layer, intermediate).get_image().convert_precision(original)

    with pytest.raises(ProcedureError, match="rounded or clipped when its precision was converted"):
        export_values(gimp, tmp_path, layer)


def test_paint_survives_a_conversion(gimp, tmp_path):
    layer = convert(gimp, open_band(gimp, tmp_path), "FLOAT_LINEAR")
    gimp.select(layer.get_image(), 0, 0, 200, 200)
    layer.edit_fill(gimp.api.FillType.WHITE)
    expected = COUNTS.copy()
    expected[:200, :200] = 65535

    assert_array_equal(export_values(gimp, tmp_path, layer), expected)


@pytest.mark.parametrize("cause", ["display stretch was merged", "another colour profile", "indexed colours"])
def test_other_conversions_are_named(gimp, tmp_path, cause):
    layer = open_band(gimp, tmp_path, (COUNTS // 600 + 40).astype("uint8"))
    image = layer.get_image()
    if "stretch" in cause:
        layer = image.flatten()
    elif "indexed" in cause:
        image.convert_rgb()
        gimp.make_indexed(image)
    else:
        image.convert_rgb()
        profile = gimp.api.ColorProfile.new_rgb_srgb_linear()
        assert image.convert_color_profile(profile, gimp.api.ColorRenderingIntent.PERCEPTUAL, False)

    with pytest.raises(ProcedureError, match=cause):
        export_values(gimp, tmp_path, layer)


def test_assigned_profile_and_deleted_stretch_change_nothing(gimp, tmp_path):
    layer = open_band(gimp, tmp_path)
    layer.get_image().convert_rgb()
    assert layer.get_image().set_color_profile(gimp.api.ColorProfile.new_rgb_adobe())
    layer.get_filters()[0].delete()

    assert_array_equal(export_values(gimp, tmp_path, layer), COUNTS)


@pytest.mark.parametrize("precision", ["U32_NON_LINEAR", "FLOAT_LINEAR"])
def test_stretch_looks_the_same_after_a_conversion(gimp, tmp_path, precision):
    layer = open_band(gimp, tmp_path, COUNTS // 20 + 7000)
    expected = gimp.read_visible(layer.get_image(), 1).astype(int)

    assert_allclose(gimp.read_visible(convert(gimp, layer, precision).get_image(), 1), expected, atol=1)


def test_erased_pixels_do_not_round_32_bit_integers(gimp, tmp_path):
    pixels = COUNTS.astype("uint32") * 65537
    layer = gimp.new_layer(np.dstack([pixels, np.where(COUNTS < 9, 0, 2**32 - 1).astype("uint32")]))

    band = (dataset := geofiles.read(gimp.export_bands(tmp_path / "out.tif", layer))).GetRasterBand(1)

    assert_array_equal(dataset.ReadAsArray(), np.where(COUNTS < 9, band.GetNoDataValue(), pixels))
    assert_array_equal(band.GetMaskBand().ReadAsArray() == 0, COUNTS < 9)
