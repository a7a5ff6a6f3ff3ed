"""Calibration of real products, against GRASS's i.landsat.toar, rio-toa and the providers' formulas."""

import csv
from collections import defaultdict

import numpy as np
import pytest
from calibration import Calibrator, write_band
from PIL import Image

TM_SCENE = "scenes/landsat5_tm/LT52240631988227CUB02"


@pytest.fixture
def calibrate(bipole, tmp_path):
    return Calibrator(bipole, tmp_path)


@pytest.fixture
def directory(data):
    return data / "remote-sensing"


@pytest.fixture
def rows(directory):
    with (directory / "expected.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def get_options(row):
    quantity = next((name for name in ("temperature", "reflectance") if name in row["quantity"]), "radiance")
    if row["quantity"] == "any" and "_L2SP_" in row["file"]:
        quantity = "reflectance"
    return quantity, "dos1" if "dos1" in row["quantity"] else "none"


def assert_holds(row, value):
    if row["expected"] in ("nodata", "saturated"):
        assert np.isnan(value), row
    elif "reflectance" not in row["quantity"]:
        assert value == pytest.approx(float(row["expected"]), abs=1e-3), row
    elif "ESUN" in row["how_obtained"] or row["file"].startswith(TM_SCENE):  # GRASS has its own distance to the sun
        assert value == pytest.approx(float(row["expected"]), rel=5e-4), row
    else:
        assert value == pytest.approx(float(row["expected"]), abs=1e-6), row


@pytest.mark.usefixtures("needs_gdal")
def test_every_number_of_every_metadata_file(calibrate, tmp_path, directory, rows, device):
    """The rows of one file and quantity are the bands of one call."""
    calls = defaultdict(list)
    for row in rows:
        if not row["file"].endswith(".TIF") and row["expected"] != "undefined":
            calls[row["file"], get_options(row)[0]].append(row)
    assert calls
    for (file, quantity), its_rows in calls.items():
        source = write_band(tmp_path / "in.tif", [[[int(row["DN"])] * 2] * 2 for row in its_rows])
        bands = ",".join(row["band"] for row in its_rows)
        result = calibrate(source, metadata=directory / file, band=bands, quantity=quantity, device=device)
        for row, values, record in zip(its_rows, result.values.reshape(-1, 4), result.table, strict=True):
            assert_holds(row, values[0])
            assert record["Saturated"] == ("4" if row["expected"] == "saturated" else "0")


def test_what_is_undefined_is_rejected(calibrate, tmp_path, directory, rows):
    undefined = [row for row in rows if row["expected"] == "undefined"]
    assert undefined
    for row in undefined:
        source = write_band(tmp_path / "in.tif", [int(row["DN"])])
        message = calibrate.assert_fails(
            source, metadata=directory / row["file"], band=row["band"], quantity=get_options(row)[0]
        )
        assert ("below the horizon" if "sun" in row["how_obtained"] else "is zero") in message


def test_every_scene_without_a_parameter(calibrate, directory, rows, device):
    calls = defaultdict(list)
    for row in rows:
        if row["file"].endswith(".TIF"):
            calls[row["file"], *get_options(row)].append(row)
    assert calls
    for (file, quantity, haze), its_rows in calls.items():
        values = calibrate(directory / file, quantity=quantity, haze=haze, device=device).values
        samples = read(directory / file)
        for row in its_rows:
            if row["DN"] != "all":
                assert_holds(row, values[samples == int(row["DN"])][0])
            else:
                assert_holds(row, np.nanmean(np.maximum(values, 0) if haze == "dos1" else values, dtype=float))


def test_a_whole_scene_in_one_call(calibrate, directory):
    result = calibrate(*(directory / f"{TM_SCENE}_B{i}.TIF" for i in range(1, 8)), haze="dos1")
    assert [record["Unit"] for record in result.table] == ["", "", "", "", "", "K", ""]
    darks = [record["Coefficients"].partition("dark_DN=")[2] for record in result.table]
    assert darks == ["57", "21", "13", "10", "5", "", "3"]
    assert result.values[5].mean(dtype=float) == pytest.approx(296.6550144, abs=1e-3)


def test_image_equals_rio_toa(calibrate, directory):
    scene = directory / "scenes/landsat8_oli/tiny_LC81390452014295LGN00_B5.TIF"
    values, is_fill = calibrate(scene).values, read(scene) == 0
    np.testing.assert_array_equal(np.isnan(values), is_fill)
    expected = read(scene.with_stem(scene.stem + "_refl"))
    np.testing.assert_allclose(values[~is_fill] * 55000, expected[~is_fill], atol=1, rtol=0)
