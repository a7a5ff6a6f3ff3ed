"""Open Bands and Export Bands, against GDAL's own reading and writing."""

import geofiles
import numpy as np
import pytest
from geofiles import PRODUCT, TRANSFORM, UTM_32_NORTH
from harness import ProcedureError
from numpy.testing import assert_allclose, assert_array_equal

NAMES = ["Blue", "<b>Grün</b>", "100%s"]


def make_cube(dtype, nodata, count=3):
    limits = np.iinfo(dtype) if "int" in dtype else np.iinfo("int16")
    bands = np.random.default_rng(0).integers(limits.min + 1, limits.max, (count, 131, 45)).astype(dtype)
    if nodata is not None:
        bands[bands == nodata] = 1
        bands[1, 5:9, 20:] = nodata
    return bands


@pytest.mark.parametrize(
    ("dtype", "nodata", "suffix"),
    [
        ("uint8", None, "tif"),
        ("uint8", 255, "tif"),
        ("uint16", 0, "tif"),
        ("uint16", 65535, "img"),
        ("int16", -9999, "tif"),
        ("int16", -9999, "img"),
        ("uint32", 0, "tif"),
        ("float32", -9999, "tif"),
        ("float32", np.nan, "tif"),
    ],
)
def test_open_and_export_give_the_file_back(gimp, tmp_path, dtype, nodata, suffix):
    bands = make_cube(dtype, nodata)
    image = gimp.open_bands(geofiles.write(tmp_path / "in.tif", bands, nodata, NAMES))

    layers = image.get_layers()
    stored_values = gimp.read_pixels(layers[1], 2, "float32" if dtype == "int16" else dtype)
    assert [layer.get_name() for layer in layers] == NAMES
    assert_array_equal(stored_values[..., 0], bands[1])
    assert_array_equal(stored_values[..., 1] == 0, (bands[1] == nodata) | np.isnan(bands[1]))
    assert set(image.get_selected_layers()) == set(layers)
    assert not image.is_dirty()

    exported = geofiles.read(gimp.export_bands(tmp_path / f"out.{suffix}", *layers))
    assert_array_equal(exported.ReadAsArray(), bands)
    assert_array_equal(exported.GetRasterBand(2).GetNoDataValue(), nodata)
    assert [exported.GetRasterBand(number).GetDescription() for number in (1, 2, 3)] == NAMES
    assert geofiles.get_georeference(exported) == (TRANSFORM, UTM_32_NORTH)


def test_jpeg_2000_keeps_numbers_names_nodata_and_georeference(gimp, tmp_path):
    bands = make_cube("uint16", 0)
    layers = gimp.open_bands(geofiles.write(tmp_path / "in.tif", bands, 0, NAMES)).get_layers()

    exported = geofiles.read(gimp.export_bands(tmp_path / "out.jp2", *layers))

    assert_array_equal(exported.ReadAsArray(), bands)
    assert geofiles.get_georeference(exported) == (TRANSFORM, UTM_32_NORTH)
    again = gimp.open_bands(tmp_path / "out.jp2").get_layers()
    assert [layer.get_name() for layer in again] == NAMES
    assert_array_equal(gimp.read_pixels(again[1], 2, "uint16"), gimp.read_pixels(layers[1], 2, "uint16"))


def test_dark_band_is_visible(any_gimp, tmp_path):
    band = np.random.default_rng(0).integers(7000, 9000, (1, 60, 70), "uint16")
    image = any_gimp.open_bands(geofiles.write(tmp_path / "in.tif", band))

    shown = any_gimp.read_visible(image, 1)[..., 0]
    assert shown[band[0] < 7020].max() == 0
    assert shown[band[0] > 8980].min() == 255
    assert 110 < shown.mean() < 190


@pytest.mark.parametrize("editable", [False, True])
def test_median_of_a_band_is_stretched_like_the_band(gimp, tmp_path, editable):
    ramp = np.linspace(7000, 9000, 70).astype("uint16")[None, None].repeat(60, axis=1)
    image = gimp.open_bands(geofiles.write(tmp_path / "in.tif", ramp))
    before = gimp.read_visible(image, 1)

    gimp.run("median", image.get_layers()[0], editable=editable)

    assert_allclose(gimp.read_visible(image, 1)[:, 3:-3], before[:, 3:-3], atol=1)


def test_erased_pixels_become_nodata_and_an_offset_moves_the_origin(gimp, tmp_path):
    bands = make_cube("uint16", 0)
    image = gimp.open_bands(geofiles.write(tmp_path / "in.tif", bands, 0))
    layer = image.get_layers()[0]
    gimp.select(image, 10, 20, 5, 5)
    layer.edit_clear()
    layer.resize(40, 100, -5, -10)

    exported = geofiles.read(gimp.export_bands(tmp_path / "out.tif", layer))

    bands[0, 20:25, 10:15] = 0
    assert_array_equal(exported.ReadAsArray(), bands[0, 10:110, 5:45])
    assert exported.GetGeoTransform() == (600150, 30, 0, 4499700, 0, -30)


def test_georeference_is_the_one_that_gimp_reads_and_writes(gimp, tmp_path):
    path = geofiles.write(tmp_path / "in.tif", make_cube("uint16", None, 1))

    gimp.export_bands(tmp_path / "ours.tif", *gimp.load(path).get_layers())
    gimp.reopen(gimp.open_bands(path), tmp_path / "gimps.tif")
    slopes = gimp.run_filter("sobel", gimp.open_bands(path).get_layers()[0], units="data")
    gimp.export_bands(tmp_path / "slopes.tif", slopes)

    for name in ("ours", "gimps", "slopes"):
        assert geofiles.get_georeference(geofiles.read(tmp_path / f"{name}.tif")) == (TRANSFORM, UTM_32_NORTH)


def test_calibrated_band_is_exported_as_the_command_writes_it(gimp, bipole, tmp_path):
    counts, source = geofiles.write_product(tmp_path), tmp_path / f"{PRODUCT}_B10.TIF"
    bipole("calibrate", source, "-o", tmp_path / "command.tif", "--quantity", "temperature")

    layer = gimp.run_filter("calibrate", gimp.open_bands(source).get_layers()[0], quantity="temperature")
    reopened = gimp.reopen(layer.get_image(), tmp_path / "kelvin.xcf")
    gimp.export_bands(tmp_path / "gimp.tif", *reopened.get_layers())
    gimp.export_bands(tmp_path / "again.tif", *gimp.open_bands(tmp_path / "gimp.tif").get_layers())

    def read_contents(name):
        dataset = geofiles.read(tmp_path / name)
        band = dataset.GetRasterBand(1)
        return (
            band.ReadAsArray().tobytes(),
            band.GetUnitType(),
            band.GetMetadata(),
            geofiles.get_georeference(dataset),
        )

    assert_allclose(gimp.read_values(layer), geofiles.to_kelvin(counts), atol=1e-3)
    assert read_contents("gimp.tif") == read_contents("again.tif") == read_contents("command.tif")
    assert read_contents("gimp.tif")[1] == "K"


def test_bands_from_a_file_instead_of_the_layers(gimp, tmp_path):
    bands = make_cube("int16", -9999, 5)
    path = geofiles.write(tmp_path / "cube.img", bands, -9999, driver="ENVI")
    placeholder = gimp.new_layer(np.zeros((131, 45, 3), "uint8"))

    layers = gimp.run("calibrate", placeholder, file=str(path), gain="2")["layers"]

    assert_array_equal([gimp.read_values(layer) for layer in layers], np.where(bands == -9999, np.nan, 2.0 * bands))
    assert geofiles.read(gimp.export_bands(tmp_path / "out.tif", *layers)).GetGeoTransform() == TRANSFORM
    with pytest.raises(ProcedureError, match="is 45x131 pixels, and the image is 9x8"):
        gimp.run("calibrate", gimp.new_layer(np.zeros((8, 9), "uint8")), file=str(path), gain="2")
    with pytest.raises(ProcedureError, match=r"cube\.hdr: this is an input"):
        gimp.run("calibrate", placeholder, file=str(path), gain="2", table=str(tmp_path / "cube.hdr"))


def test_failures_name_their_cause_and_leave_nothing(gimp, tmp_path):
    whole = geofiles.write(tmp_path / "whole.tif", make_cube("uint16", None))
    (tmp_path / "short.tif").write_bytes(whole.read_bytes()[:9000])
    layer = gimp.new_layer(np.full((4, 4), 0.5, "float32"))
    images, files = gimp.api.get_images(), set(tmp_path.iterdir())

    for name in ("short.tif", "absent.tif"):
        with pytest.raises(ProcedureError, match=name):
            gimp.open_bands(tmp_path / name)
    for name in ("floats.jp2", "out.doc"):
        with pytest.raises(ProcedureError, match=name):
            gimp.export_bands(tmp_path / name, layer)
    with pytest.raises(ProcedureError, match="No file is given"):
        gimp.open_bands("")

    assert (gimp.api.get_images(), set(tmp_path.iterdir())) == (images, files)
