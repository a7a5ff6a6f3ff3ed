"""Every generation of metadata, as providers write it and as users save it."""

import math

import numpy as np
import products
import pytest
import tifffile
from calibration import Calibrator, to_kelvin, write_band
from products import ETM_SURFACE, GRANULE, MSS, OLD_ETM, OLI, OLI_SURFACE, TILE, TM, write

PERIHELION = 0.9833  # the distance to the sun on 4 January
OTHER_SCENE = OLI.replace("010065", "011066")


@pytest.fixture
def calibrate(bipole, tmp_path):
    return Calibrator(bipole, tmp_path)


def by_irradiance(radiance, irradiance):
    return pytest.approx(math.pi * radiance * PERIHELION**2 / (irradiance * 0.5), rel=1e-4)


def near(value):
    return pytest.approx(value, rel=1e-6)


LANDSAT = [
    (OLI, products.oli(), f"{OLI}_B4", 10000, "reflectance", near(0.2)),
    (OLI, products.oli(), f"{OLI}_B1", 10000, "radiance", near(50)),
    (OLI, products.oli(), f"{OLI}_B11", 30000, "temperature", near(to_kelvin(10, 800, 1330))),
    (OLI_SURFACE, products.surface(), f"{OLI_SURFACE}_SR_B4", 10000, "reflectance", near(0.075)),
    (OLI_SURFACE, products.surface(thermal=None), f"{OLI_SURFACE}_SR_B6", 1, "reflectance", near(-0.1999725)),
    (
        ETM_SURFACE,
        products.surface(ETM_SURFACE, "ST_B6"),
        f"{ETM_SURFACE}_ST_B6",
        44000,
        "temperature",
        near(299.39288),
    ),
    (MSS, products.mss(), f"{MSS}_B6", 101, "reflectance", near(0.4)),
    (TM, products.before_collections(), f"{TM}_B3", 100, "reflectance", by_irradiance(10, 1557)),
    (TM, products.before_collections(), f"{TM}_B6", 100, "temperature", near(to_kelvin(10, 671.62, 1284.3))),
    (
        TM,
        products.before_collections(2, "MSS", range(4, 8)),
        f"{TM}_B4",
        100,
        "reflectance",
        by_irradiance(10, 1824),
    ),
    (
        TM,
        products.before_collections(5, "MSS", range(1, 5)),
        f"{TM}_B4",
        100,
        "reflectance",
        by_irradiance(10, 853.4),
    ),
    (OLD_ETM, products.before_2012(), f"{OLD_ETM}_B10", 100, "reflectance", by_irradiance(10, 1969)),
    (
        OLD_ETM,
        products.before_2012(),
        f"L72{OLD_ETM[3:]}_B62",
        100,
        "temperature",
        near(to_kelvin(10, 666.09, 1282.71)),
    ),
]


@pytest.mark.parametrize("syntax", ["txt", "json", "xml"])
@pytest.mark.parametrize("case", LANDSAT, ids=lambda case: case[2])
def test_landsat(calibrate, tmp_path, syntax, case):
    product, tree, image, number, quantity, expected = case
    write(tmp_path / f"{product}_MTL.{syntax}", tree)
    result = calibrate(write_band(tmp_path / f"{image}.TIF", [number, 0]), quantity=quantity)
    assert result.values[0] == expected
    assert np.isnan(result.values[1])
    assert "does not tell" not in result.messages


@pytest.mark.parametrize(
    ("level", "has_offset", "image", "expected"),
    [
        ("1C", False, f"{TILE}_B04", 0.35),
        ("1C", True, f"{TILE}_B8A", 0.2492),
        ("1C", True, f"{TILE}_B10", 0.249),
        ("2A", True, f"R20m/{TILE}_B12_20m", 0.2488),
        ("2Ap", False, f"R10m/L2A_{TILE}_B08_10m", 0.35),
    ],
)
def test_sentinel2_in_its_directories(calibrate, tmp_path, level, has_offset, image, expected):
    write(tmp_path / f"MTD_MSIL{level[:2]}.xml", products.sentinel2(level, has_offset))
    result = calibrate(
        write_band(tmp_path / f"GRANULE/{GRANULE}/IMG_DATA/{image}.tif", [3500, 0, 65535]), saturated="true"
    )
    np.testing.assert_allclose(result.values, [expected, np.nan, np.nan], rtol=1e-7)
    assert (result.table[0]["Missing"], result.table[0]["Saturated"]) == ("2", "1")
    np.testing.assert_array_equal(tifffile.imread(next(tmp_path.glob("*saturated*"))), [[0, 0, 255]])


def test_sentinel2_radiance_needs_its_own_tile(calibrate, tmp_path):
    write(tmp_path / "MTD_MSIL1C.xml", products.sentinel2())
    source = write_band(tmp_path / f"GRANULE/{GRANULE}/IMG_DATA/{TILE}_B04.tif", [3503])
    assert "MTD_TL.xml" in calibrate.assert_fails(source, quantity="radiance")
    write(tmp_path / f"GRANULE/{GRANULE}/MTD_TL.xml", products.sentinel2_tile("A000001"))
    assert "another scene" in calibrate.assert_fails(source, quantity="radiance")
    write(tmp_path / f"GRANULE/{GRANULE}/MTD_TL.xml", products.sentinel2_tile())
    assert calibrate(source, quantity="radiance").values == near(0.25 * 1003 * 0.98 * 0.5 / math.pi)


def test_an_offset_that_is_applied_already(calibrate, tmp_path):
    write(tmp_path / "MTD_MSIL2A.xml", products.sentinel2("2A"))
    harmonised = write_band(tmp_path / f"{TILE}_B01_60m.tif", [300] * 19 + [2000])
    assert "may be applied already" in calibrate(harmonised).messages
    assert "“product-offset” off" in calibrate.assert_fails(write_band(harmonised, [300] * 190 + [2000] * 10))
    result = calibrate(harmonised, product_offset="false")
    assert result.values[0] == near(0.03)
    assert "applied already" not in result.messages
    water = calibrate(write_band(harmonised, [990] * 20))
    assert water.values[0] == near(-0.001)
    assert "applied already" not in water.messages


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "ansi": lambda text: text.replace("OLI_TIRS", "OLI_TIRS, é²").encode("cp1252"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "padded": lambda text: text.encode().ljust(65535, b"\0"),
    "lower": lambda text: text.lower().encode(),
}


@pytest.mark.parametrize("syntax", ["txt", "json", "xml"])
def test_files_as_editors_save_them(calibrate, tmp_path, syntax):
    source, metadata = (
        write_band(tmp_path / f"{OLI_SURFACE}_SR_B4.TIF", [10000]),
        tmp_path / f"{OLI_SURFACE}_mtl.{syntax.upper()}",
    )
    text = products.as_text(products.surface(), syntax)
    for variant, save in SAVED_AS.items():
        metadata.write_bytes(save(text))
        assert calibrate(source).values == near(0.075), variant
    for fraction in 0.1, 0.5, 0.98:
        metadata.write_text(text[: int(fraction * len(text))] + "\0" * 100)
        assert "cut short" in calibrate.assert_fails(source)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Some notes\n", "not a product's metadata"),
        ("<a><b></a>", "damaged (Error on line 1"),
        ("{\\rtf1\\ansi GROUP = A}", "save it as plain text"),
        ('{"a": 1}\n{"a": 1}', "not one JSON object"),
    ],
    ids=range(5),
)
def test_what_is_no_metadata(calibrate, tmp_path, text, cause):
    (tmp_path / "MTL.txt").write_text(text)
    assert cause in calibrate.assert_fails(write_band(tmp_path / "B4.tif", [1]))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("SUN_ELEVATION = 30.0", "SUN_ELEVATION = -34.9", "below the horizon"),
        ("SUN_ELEVATION = 30.0", "SUN_ELEVATION = 30,5", "SUN_ELEVATION is “30,5”"),
        ("SUN_ELEVATION = 30.0", "", "SUN_ELEVATION is missing"),
        ("SUN_ELEVATION = 30.0", "SUN_ELEVATION = 30\nSUN_ELEVATION = 40", "two different values"),
        ("MULT_BAND_4 = 2e-05", "MULT_BAND_4 = 0.0", "gain of band 4 is zero"),
        ("MULT_BAND_4 = 2e-05", "MULT_BAND_4 = NULL", "“NULL”"),
        ("MULT_BAND_4 = 2e-05", "MULT_BAND_4 = 2e35", "too large for 32-bit floats"),
        ("ADD_BAND_4 = -0.1", "ADD_BAND_4 = -1e308", "too large for 32-bit floats"),
    ],
)
def test_invalid_metadata_values(calibrate, tmp_path, old, new, cause):
    (tmp_path / "MTL.txt").write_text(products.as_text(products.oli(), "txt").replace(old, new))
    assert cause in calibrate.assert_fails(write_band(tmp_path / "B4.tif", [10000]))


@pytest.mark.parametrize(
    ("tree", "image", "options", "cause"),
    [
        (products.oli(), "B10", {}, "is thermal"),
        (products.oli(), "B4", {"quantity": "temperature"}, "not thermal"),
        (products.oli(), "B4", {"band": "12"}, "no band “12”"),
        (products.oli(), "B4", {"band": "4,5"}, "a name for each band"),
        (products.oli(), "red", {}, "set “band”"),
        (products.oli(), "B4_B5", {}, "both B4 and B5"),
        (products.oli(), f"{OLI}_QA_PIXEL", {}, "not a spectral band"),
        (products.oli(), f"{OLI}_sr_band4", {}, "another scene or level"),
        (products.oli(), f"{OTHER_SCENE}_B4", {}, "another scene"),
        (products.oli(), f"{TILE}_B04", {}, "another scene"),
        (products.surface(), f"{OLI}_B4", {}, "another scene or level"),
        (products.surface(), "LC90100652022029LGN00_B4", {}, "another scene or level"),
        (products.surface(), "B4", {"quantity": "radiance"}, "no radiance"),
        (products.surface(), "B4", {"haze": "dos1"}, "removed already"),
        (products.surface(), f"{OLI_SURFACE}_ST_TRAD", {}, "not a spectral band"),
        (products.surface(thermal=None), "ST_B10", {"quantity": "temperature"}, "no band “ST_B10”"),
        (products.before_2012(), "B6", {"quantity": "temperature"}, "6_VCID_1, 6_VCID_2"),
        (products.sentinel2("2A"), "B10", {}, "no band “B10”"),
        (products.sentinel2("2A"), f"{TILE}_SCL_20m", {}, "not a spectral band"),
        (products.sentinel2(), "T34UCF_20230828T095559_B04", {}, "another scene"),
        (products.sentinel2(), "T35UCF_20230823T095559_B04", {}, "another scene"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_product_does_not_have(calibrate, tmp_path, tree, image, options, cause):
    write(tmp_path / ("MTD_MSIL1C.xml" if "n1:" in next(iter(tree)) else "MTL.txt"), tree)
    assert cause in calibrate.assert_fails(write_band(tmp_path / f"{image}.tif", [100]), **options)


@pytest.mark.usefixtures("needs_gdal")
def test_numbers_that_are_not_the_products(calibrate, tmp_path):
    write(tmp_path / f"{OLI}_MTL.txt", products.oli())
    write(tmp_path / f"{TM}_MTL.txt", products.before_collections())
    source = tmp_path / f"{OLI}_B4.tif"
    assert "has 8 bits" in calibrate.assert_fails(write_band(source, [100], "uint8"))
    assert "fractions" in calibrate.assert_fails(write_band(source, [0.2, 0.3], "float32"))
    assert "may have been rescaled" in calibrate(write_band(source, [200, np.nan], "float32")).messages
    assert "above 255" in calibrate.assert_fails(write_band(tmp_path / f"{TM}_B4.tif", [100 * 257]))
    assert calibrate(write_band(source, [10000.5], "float32")).values == near(0.20002)
    assert "set “nodata”" in calibrate(write_band(source, [10000, -5], "int16")).messages
    np.testing.assert_allclose(calibrate(write_band(source, [10000, -9999], "int16")).values, [0.2, np.nan], 1e-6)
    assert np.isnan(calibrate(source, nodata=-9999).values[1])
    assert "calibrated already" in calibrate.assert_fails(calibrate.output.replace(source))


def test_several_scenes_in_a_directory(calibrate, tmp_path):
    for syntax in "txt", "json", "xml":
        write(tmp_path / f"{OLI}_MTL.{syntax}", products.oli())
    unnamed = write_band(tmp_path / "crop_b4.tif", [10000])
    assert "does not tell its scene" in calibrate(unnamed).messages
    write(tmp_path / "renamed_MTL.txt", products.surface())
    assert "set “metadata” to say which" in calibrate.assert_fails(unnamed)
    assert calibrate(write_band(tmp_path / f"crop_{OLI}_B4.tif", [10000])).values == near(0.2)
    assert calibrate(write_band(tmp_path / f"{OLI_SURFACE}_SR_B4.tif", [10000])).values == near(0.075)
    assert calibrate(write_band(tmp_path / "renamed_B4.tif", [10000])).values == near(0.075)

    foreign = write_band(tmp_path / f"{OTHER_SCENE}_B4.tif", [10000])
    assert "another scene" in calibrate.assert_fails(foreign, metadata=tmp_path / f"{OLI}_MTL.txt")
    assert "another scene" in calibrate(foreign, metadata=tmp_path / f"{OLI}_MTL.txt", band=4).messages


def test_two_processings_of_one_tile(calibrate, tmp_path):
    write(tmp_path / "old_MTD_MSIL1C.xml", products.sentinel2(has_offset=False, uri="N0209"))
    write(tmp_path / "new_MTD_MSIL1C.xml", products.sentinel2())
    assert "set “metadata” to say which" in calibrate.assert_fails(write_band(tmp_path / f"{TILE}_B04.tif", [3500]))


def test_bands_of_one_file(calibrate, tmp_path):
    write(tmp_path / f"{OLI_SURFACE}_MTL.txt", products.surface())
    stack = write_band(tmp_path / f"{OLI_SURFACE}_SR_B4.tif", np.full((6, 2, 2), 10000))
    assert "“band”" in calibrate.assert_fails(stack)
    result = calibrate(stack, band="b04, Band 2;sr_b7 st_b10,ST_10,10")
    np.testing.assert_allclose(result.values[:, 0, 0], [0.075] * 3 + [183.1802] * 3, rtol=1e-6)
    assert [record["Unit"] for record in result.table] == [""] * 3 + ["K"] * 3
    assert "is thermal" in result.messages


def test_haze(calibrate, tmp_path):
    write(tmp_path / f"{OLI}_MTL.txt", products.oli())
    source = write_band(tmp_path / f"{OLI}_B2.tif", [0] * 2000 + [5000] * 9 + [6000] * 1000 + [8500])
    np.testing.assert_allclose(
        calibrate(source, haze="dos1").values[[0, 2000, 2500, -1]], [np.nan, -0.03, 0.01, 0.11], 1e-6
    )
    result = calibrate(source, haze="dos1", haze_pixels=1001)
    assert result.values[2000] == near(0.01)
    assert "darkest 0.1%" in result.messages
    crop = write_band(source, [5000] * 9 + list(range(5001, 5500)) + [9000] * 1000)
    assert calibrate(crop, haze="dos1").values[0] == near(0.01)


@pytest.mark.usefixtures("needs_gdal")
def test_the_record_stays_with_the_result(calibrate, tmp_path):
    write(tmp_path / f"{OLD_ETM}_MTL.txt", products.before_2012())
    record = calibrate(
        write_band(tmp_path / f"{OLD_ETM}_B61.tif", [100, 255], "uint8"), quantity="temperature"
    ).table[0]
    assert record["Coefficients"] == "Lmin=0.1, Lmax=25.5, Qmin=1, Qmax=255, K1=666.09, K2=1282.71"
    assert (record["Metadata"], record["Product's band"]) == (f"{OLD_ETM}_MTL.txt", "6_VCID_1")
    assert "GRASS" in record["Constants"]
    assert (record["Unit"], record["Saturated"]) == ("K", "1")
    with tifffile.TiffFile(calibrate.output) as file:
        stored = file.pages[0].tags["GDAL_METADATA"].value
    assert all(text in stored for text in (record["Formula"], record["Coefficients"], ">K<"))


def test_metadata_that_was_found_is_an_input(bipole, tmp_path):
    source = write_band(tmp_path / f"in/{OLI}_B4.TIF", [10000])
    metadata = write(tmp_path / f"in/{OLI}_MTL.txt", products.oli())
    text = metadata.read_text()
    assert "input" in bipole("calibrate", source, "-o", tmp_path / "a.tif", "--table", metadata, status=None).stderr
    assert metadata.read_text() == text

    call, result = ["calibrate", source, "-o", f"{tmp_path}/out/"], tmp_path / f"out/{OLI}_B4.tif"
    bipole(*call)
    assert "up to date" in bipole(*call).stderr
    metadata.write_text(text.replace("-0.1\n", "-0.05\n"))
    bipole(*call)
    assert tifffile.imread(result).item() == near(0.3)
