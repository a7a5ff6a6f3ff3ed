"""Calibration from metadata and references, as GIMP comes by them."""

import csv
import subprocess

import geofiles
import numpy as np
import pytest
from geofiles import PRODUCT
from harness import ProcedureError
from numpy.testing import assert_allclose, assert_array_equal

QUANTITIES = {
    "radiance": ("radiance", 1e-3),
    "toa_reflectance": ("reflectance", 1e-6),
    "surface_reflectance": ("reflectance", 1e-6),
    "brightness_temperature_K": ("temperature", 1e-3),
    "surface_temperature_K": ("temperature", 1e-3),
}


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    directory = tmp_path_factory.mktemp("product")
    return directory, geofiles.write_product(directory)


@pytest.fixture(scope="module")
def gimp_with_decimal_comma(start_console, product, tmp_path_factory):
    """Under a German locale, with band 4 opened as File > Open does it."""
    locales = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8"], check=True)
    with start_console(product[0] / f"{PRODUCT}_B4.TIF", LOCPATH=str(locales), LC_ALL="de_DE.UTF-8") as session:
        assert session.server.get_decimal_point() == ","
        yield session


def test_metadata_and_band_are_found_from_the_file_that_gimp_opened(gimp_with_decimal_comma, product):
    gimp, (directory, counts) = gimp_with_decimal_comma, product
    image = gimp.api.get_images()[-1]
    (red,) = image.get_layers()
    thermal = gimp.api.file_load_layer(
        gimp.api.RunMode.NONINTERACTIVE, image, gimp.file(directory / f"{PRODUCT}_B10.TIF")
    )
    image.insert_layer(thermal, None, 0)

    values = gimp.run("calibrate", red, thermal)

    assert_allclose(gimp.read_values(values["layers"][0]), geofiles.to_reflectance(counts), atol=1e-6)
    assert_allclose(gimp.read_values(values["layers"][1]), geofiles.to_kelvin(counts), atol=1e-3)
    assert 270 < values["layers"][1].get_filters()[0].get_config().get_property("low") < 290
    assert "unit=K\n" in gimp.get_metadata(values["layers"][1])
    assert "is thermal" in values["remarks"]


def test_numbers_keep_their_decimal_point(gimp_with_decimal_comma, tmp_path):
    gimp, band = gimp_with_decimal_comma, np.array([[[1.5, -0.25]]], "float32")
    (source,) = gimp.open_bands(geofiles.write(tmp_path / "in.tif", band, -0.25)).get_layers()

    values = gimp.run("calibrate", source, gain="0.5")

    assert_array_equal(gimp.read_values(values["layer"]), [[0.75, np.nan]])
    assert "0.5" in values["table"]
    exported = geofiles.read(gimp.export_bands(tmp_path / "out.tif", source))
    assert exported.GetRasterBand(1).GetNoDataValue() == -0.25


@pytest.mark.parametrize("session", ["gimp", "gimp_with_decimal_comma"])
def test_sample_of_real_products(request, session, data):
    gimp, directory = request.getfixturevalue(session), data / "remote-sensing"
    with open(directory / "expected.tsv", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["quantity"] in QUANTITIES]
    sample = [row for row in rows if row["file"].startswith("metadata/") and row["expected"][-1].isdigit()][::4]
    assert len(sample) > 10

    for row in sample:
        quantity, tolerance = QUANTITIES[row["quantity"]]
        source = gimp.new_layer(np.full((2, 2), int(row["DN"]), "uint16"))
        layer = gimp.run_filter(
            "calibrate", source, metadata=str(directory / row["file"]), band=row["band"], quantity=quantity
        )
        is_sun_distance_computed = "LE7" in row["file"] or "LM5" in row["file"]
        assert_allclose(
            gimp.read_values(layer),
            float(row["expected"]),
            5e-4 if is_sun_distance_computed else 0,
            tolerance,
            err_msg=str(row),
        )


def test_wrong_band_is_named(gimp, product):
    source = gimp.new_layer(product[1])
    with pytest.raises(ProcedureError, match="no band “12”"):
        gimp.run("calibrate", source, metadata=str(product[0] / f"{PRODUCT}_MTL.txt"), band="12")


def test_line_scan_references_from_this_image_and_another(gimp):
    source = gimp.new_layer(np.full((30, 20), 60, "uint16"))
    white = gimp.new_layer(np.array([[100], [120]], "uint16").repeat(20, 1), source.get_image(), "White")
    dark = gimp.new_layer(np.array([[8], [12]], "uint16").repeat(20, 1))
    narrow = gimp.new_layer(np.full((30, 19), 100, "uint16"), source.get_image(), "Narrow")

    assert (gimp.read_values(gimp.run_filter("calibrate", source, white=white, dark=dark)) == 0.5).all()
    with pytest.raises(ProcedureError, match="19x30 pixels, and the source is 20x30"):
        gimp.run("calibrate", source, white=narrow)


def test_reference_is_cut_as_the_source_was(gimp):
    white = np.random.default_rng(0).integers(1000, 2000, (30, 20), "uint16")
    reference = gimp.new_layer(white, name="White")
    source = gimp.new_layer(np.full((10, 8), 500, "uint16"), reference.get_image())
    source.set_offsets(3, 7)

    layer = gimp.run_filter("calibrate", source, white=reference)

    assert_allclose(gimp.read_values(layer), 500 / white[7:17, 3:11], rtol=1e-6)


def test_mask_of_saturated_pixels_becomes_a_selection(gimp):
    counts = np.array([[7, 65535, 9]], "uint16")
    values, mask = gimp.run("calibrate", gimp.new_layer(counts), gain="1", saturated=True)["layers"]
    image = mask.get_image()

    image.select_item(gimp.api.ChannelOps.REPLACE, mask)

    assert gimp.api.Selection.bounds(image) == [True, True, 1, 0, 2, 1]
    assert (values.get_visible(), mask.get_visible(), image.get_selected_layers()) == (True, False, [values])
