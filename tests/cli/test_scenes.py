"""Files become scenes with their raw values and all metadata, and are stored again."""

import base64
import math
import os

import numpy as np
import pytest
import tifffile
from geo_files import TRANSFORM, assert_georeferenced, gdal, get_info, get_nodata, read, write
from numpy.testing import assert_array_equal
from PIL import Image
from sample_files import make_noise, save

pytestmark = pytest.mark.usefixtures("needs_gdal")


@pytest.mark.parametrize(
    ("source", "options", "dtype", "target"),
    [
        ("a.tif", [], np.uint8, "b.jp2"),
        ("a.tif", ["INTERLEAVE=BAND", "ENDIANNESS=BIG"], np.int16, "b.bil"),
        ("a.tif", ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16", "COMPRESS=DEFLATE"], np.uint32, "b.img"),
        ("a.tif", ["BIGTIFF=YES", "COMPRESS=LZW"], np.float32, "b.bip"),
        ("a.tif", [], np.int8, "b.tif"),
        ("a.jp2", [], np.int16, "b.tif"),
        ("a.img", ["INTERLEAVE=BIP"], np.uint16, "b.jp2"),
        ("a.img", ["INTERLEAVE=BIL"], np.float32, "b.TIFF"),
    ],
)
def test_numbers_and_georeference_pass_between_formats(copy_scene, tmp_path, source, options, dtype, target):
    pixels = make_noise(5, 37, 41, dtype=dtype)
    metadata = copy_scene("bands", target, write(tmp_path / source, pixels, *options))
    assert_array_equal(read(tmp_path / target), pixels)
    assert_georeferenced(tmp_path / target)
    assert "remark" not in metadata
    assert set(os.listdir(tmp_path)) - {"a.hdr", "b.hdr"} == {source, target}


@pytest.mark.parametrize("seed", range(16))
def test_any_layout_of_a_tiff_reads_as_gdal_reads_it(copy_scene, tmp_path, seed):
    random = np.random.default_rng(seed)
    choices = [
        ["INTERLEAVE=PIXEL", "INTERLEAVE=BAND"],
        ["ENDIANNESS=LITTLE", "ENDIANNESS=BIG"],
        ["TILED=NO", "TILED=YES"],
        ["COMPRESS=NONE", "COMPRESS=NONE", "COMPRESS=LZW"],
    ]
    options = [*(str(random.choice(choice)) for choice in choices), "SPARSE_OK=YES", "BLOCKYSIZE=16"]
    dtype = random.choice([np.uint8, np.uint16, np.int16, np.float32, np.float64])
    pixels = make_noise(random.choice([1, 2, 5]), *random.integers(1, 300, 2), dtype=dtype)
    pixels[:, 16 : random.integers(50)] = 7
    copy_scene("bands", "b.tif", write(tmp_path / "a.tif", pixels, *options, nodata=7))
    assert_array_equal(read(tmp_path / "b.tif"), read(tmp_path / "a.tif").astype(np.float32))


def test_a_scene_of_many_strips_is_whole(copy_scene, tmp_path):
    pixels = make_noise(2, 1100, 1030, dtype=np.uint16)
    copy_scene("bands", "b.tif", write(tmp_path / "a.tif", pixels, "TILED=YES"))
    assert_array_equal(read(tmp_path / "b.tif"), pixels)


def test_a_jpeg_2000_of_15_bits_is_not_stretched(copy_scene, tmp_path):
    pixels = make_noise(9, 8, dtype=np.uint16) // 2
    copy_scene("bands", "b.tif", write(tmp_path / "a.jp2", pixels, "NBITS=15", system=None))
    assert_array_equal(read(tmp_path / "b.tif"), pixels)


@pytest.mark.parametrize(
    ("dtype", "nodata", "inexact"), [(np.int32, 2**31 - 1, 2**24 + 1), (np.float64, -1.7e308, 0.1)]
)
def test_wide_numbers_become_floats_and_lost_digits_are_reported(copy_scene, tmp_path, dtype, nodata, inexact):
    source = write(tmp_path / "a.tif", np.array([[-7, nodata, 5]], dtype), nodata=nodata)
    assert "remark" not in copy_scene("bands", "b.tif", source)
    assert_array_equal(read(tmp_path / "b.tif"), [[-7, get_nodata(tmp_path / "b.tif"), 5]])
    assert "rounded" in copy_scene("bands", "b.tif", write(source, np.array([[inexact]], dtype)))["remark"][0][0]


def describe_bands(file):
    band = file.GetRasterBand(1)
    band.SetDescription("red, {near} = 100% 写真")
    band.SetUnitType("W/(m² sr µm)")
    band.SetMetadata({"FORMULA": "a = {b, c}: 5%", "wavelength": "665", "STATISTICS_MEAN": "3"})
    band.SetScale(0.5)
    file.GetRasterBand(2).SetMetadata({"wavelength": "842", "wavelength_units": "nm"})


@pytest.mark.parametrize("middle", ["b.tif", "b.jp2", "b.img"])
def test_names_units_metadata_and_nodata_survive_each_format(copy_scene, tmp_path, middle):
    write(tmp_path / "a.tif", make_noise(3, 8, 9, dtype=np.uint16), nodata=7, edit=describe_bands)
    first, second = copy_scene("bands", middle, "a.tif"), copy_scene("bands", "c.tif", middle)
    for metadata, path in (first, "a.tif"), (second, middle):
        assert metadata["band"] == [
            ["red, {near} = 100% 写真", path, "W/(m² sr µm)", "7"],
            ["842 nm", path, "", "7"],
            ["a band 3", path, "", "7"],
        ]
    band = get_info(tmp_path / "c.tif")["bands"][0]
    assert (band["unit"], band["scale"], band["noDataValue"]) == ("W/(m² sr µm)", 0.5, 7)
    assert band["metadata"][""]["FORMULA"] == "a = {b, c}: 5%"
    assert "STATISTICS_MEAN" not in band["metadata"][""]
    assert not list(tmp_path.glob("*.xml"))


def test_bands_with_different_nodata_are_stored_with_nan(copy_scene, tmp_path):
    pixels = np.array([[0, 1, 255]], np.uint8)
    files = [write(tmp_path / f"B{nodata}.tif", pixels, nodata=nodata) for nodata in (0, 255)]
    assert [band[0] for band in copy_scene("bands", "b.tif", *files)["band"]] == ["B0", "B255"]
    assert_array_equal(read(tmp_path / "b.tif"), [[[np.nan, 1, 255]], [[0, 1, np.nan]]])
    assert math.isnan(get_nodata(tmp_path / "b.tif"))


def test_alpha_and_masks_make_pixels_missing(copy_scene, tmp_path):
    pixels = make_noise(4, 6, 7)
    pixels[3] = 255 * (pixels[3] > 99)

    def add_mask(file):
        file.CreateMaskBand(gdal.GMF_PER_DATASET)
        file.GetRasterBand(1).GetMaskBand().WriteArray(pixels[3])

    for source in (
        write(tmp_path / "alpha.tif", pixels, "PHOTOMETRIC=RGB", "ALPHA=YES"),
        write(tmp_path / "mask.tif", pixels[:3], "PHOTOMETRIC=RGB", edit=add_mask),
        save(tmp_path / "alpha.png", np.moveaxis(pixels, 0, 2)),
    ):
        metadata = copy_scene("bands", "b.tif", source)
        assert_array_equal(read(tmp_path / "b.tif"), np.where(pixels[3], pixels[:3], np.nan))
        assert (metadata["colour"], "remark" in metadata) == ([["1"]], False)


def test_a_fourth_band_of_measurements_is_no_alpha(copy_scene, tmp_path):
    pixels = make_noise(4, 6, 7) | 1
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="minisblack", planarconfig="separate")
    copy_scene("bands", "b.tif", "a.tif")
    assert len(copy_scene("bands", "c.tif", "b.tif")["band"]) == 4
    marked = write(tmp_path / "a.tif", pixels, "PHOTOMETRIC=RGB", "ALPHA=YES")
    assert "band 4 is tagged as alpha" in copy_scene("bands", "b.tif", marked)["remark"][0][0]
    assert_array_equal(read(tmp_path / "b.tif"), pixels)


LABELS = np.array([[0, 3, 1, 3]], np.uint8)
PALETTE = [(9, 9, 9), (255, 0, 0), (0, 255, 0), (255, 0, 0)]


def test_a_palette_keeps_its_indices_and_gives_the_classes_in_use(copy_scene, tmp_path):
    image = Image.frombytes("P", (4, 1), LABELS.tobytes())
    image.putpalette(np.ravel(PALETTE).tolist())
    for name in "a.png", "a.tif":
        image.save(tmp_path / name)
        assert copy_scene("labels", "b.tif", name)["class"] == [["1", "1", "ff0000"], ["3", "3", "ff0000"]]
        assert_array_equal(read(tmp_path / "b.tif"), LABELS)


def test_category_names_become_classes_and_are_kept(copy_scene, tmp_path):
    with gdal.Open(write(tmp_path / "a.tif", LABELS)) as file:
        file.GetRasterBand(1).SetCategoryNames(["none", "water", "unused", "old forest"])
    classes = copy_scene("labels", "b.img", "a.tif")["class"]
    assert [entry[:2] for entry in classes] == [["1", "water"], ["3", "old forest"]]
    assert classes[0][2] != classes[1][2]
    assert copy_scene("labels", "c.tif", "b.img")["class"] == classes


@pytest.mark.parametrize(
    ("system", "transform", "area"),
    [
        ("EPSG:32633", TRANSFORM, 900),
        ("EPSG:32633", (500000, 3, 4, 4000000, 4, -3), 25),
        ("EPSG:2263", (980000, 10, 0, 190000, 0, -10), (10 * 1200 / 3937) ** 2),
        ("+proj=laea +lat_0=52.5 +lon_0=11 +datum=WGS84", (0, 2, 0, 0, 0, -2), 4),
        ("EPSG:4326", (10, 0.1, 0, 50, 0, -0.1), 0),
        ("EPSG:3857", (0, 10, 0, 8000000, 0, -10), 0),
    ],
)
def test_a_georeference_gives_areas_and_survives_as_tags(copy_scene, tmp_path, system, transform, area):
    source = write(tmp_path / "a.tif", LABELS, system=system, transform=transform)
    metadata = copy_scene("tags", "b.tif", source)
    assert float(metadata["area"][0][0]) == pytest.approx(area)
    for key in "geoTransform", "coordinateSystem":
        assert get_info(tmp_path / "b.tif")[key] == get_info(source)[key]

    tags = {name: base64.b64decode(text) for name, text in metadata["tag"]}
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        keys = file.pages[0].tags["GeoKeyDirectoryTag"].value
    assert tags["Gimp_GeoTIFF_KeyDirectory"] == np.array(keys, np.uint16).tobytes()


def test_bands_of_another_georeference_are_reported(copy_scene, tmp_path):
    write(tmp_path / "a.tif", LABELS)
    write(tmp_path / "b.tif", LABELS, transform=(500040, *TRANSFORM[1:]))
    metadata = copy_scene("bands", "c.tif", save(tmp_path / "plain.png", LABELS), "a.tif", "b.tif")
    assert "b.tif does not lie where" in metadata["remark"][0][0]
    assert_georeferenced(tmp_path / "c.tif")


@pytest.mark.parametrize(
    ("georeference", "cause"),
    [
        ({"system": "EPSG:32634"}, "coordinate system differs"),
        ({"transform": (503010, *TRANSFORM[1:])}, "100 pixels from"),
    ],
)
@pytest.mark.parametrize(
    "call", ["zones a.tif b.tif", "median a.tif b.tif --stack", "zones a.tif --training b.tif"]
)
def test_bands_of_another_extent_are_rejected(assert_fails, tmp_path, call, georeference, cause):
    write(tmp_path / "a.tif", LABELS)
    write(tmp_path / "b.tif", LABELS, **georeference)
    assert cause in assert_fails(*call.split(), "-o", "c.tif")


def test_two_spellings_of_a_coordinate_system_agree(copy_scene, tmp_path):
    files = [write(tmp_path / name, LABELS) for name in ("a.tif", "b.img")]
    assert "remark" not in copy_scene("bands", "c.tif", *files)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.tif", []),
        ("a.tif", ["INTERLEAVE=BAND"]),
        ("a.tif", ["TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32"]),
        ("a.tif", ["TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32", "COMPRESS=DEFLATE"]),
        ("a.jp2", []),
        ("a.img", []),
    ],
)
def test_a_file_that_is_truncated_is_rejected(assert_fails, tmp_path, name, options):
    whole = write(tmp_path / name, make_noise(2, 64, 96, dtype=np.uint16), *options).read_bytes()
    for size in (300, len(whole) // 2, len(whole) - 40):
        (tmp_path / name).write_bytes(whole[:size])
        assert f"{name}: the file is cut short" in assert_fails("calibrate", name, "--gain=1", "-o", "b.tif")


@pytest.mark.parametrize(
    ("shape", "kind", "cause"),
    [
        ((4, 4, 513), gdal.GDT_Byte, "513 bands, and the limit is 512"),
        ((40000, 40000, 1), gdal.GDT_Byte, "40000 x 40000 pixels is past the limit"),
        ((30000, 30000, 512), gdal.GDT_Float32, "of memory"),
        ((4, 4, 1), gdal.GDT_CFloat32, "complex"),
    ],
)
def test_limits_are_checked_from_the_header(assert_fails, tmp_path, shape, kind, cause):
    gdal.GetDriverByName("GTiff").Create(tmp_path / "a.tif", *shape, kind, ["SPARSE_OK=YES", "TILED=YES"]).Close()
    assert cause in assert_fails("calibrate", "a.tif", "--gain=1", "-o", "b.tif")


def test_a_name_is_only_ever_a_local_file(bipole, assert_fails, tmp_path):
    source = write(tmp_path / "a.tif", LABELS)
    gdal.Translate(tmp_path / "a.vrt", source, format="VRT").Close()
    assert "not a picture" in assert_fails("calibrate", "a.vrt", "--gain=1", "-o", "b.tif")
    for name in "GTIFF_DIR:1:a.tif", f"/vsisubfile/0,{source}":
        assert "No such file" in assert_fails("calibrate", name, "--gain=1", "-o", "b.tif")
    assert "cannot write in" in assert_fails("calibrate", "a.tif", "--gain=1", "-o", "/vsimem/b.tif")

    write(tmp_path / "GTIFF_DIR:1:a.tif", 2 * LABELS)
    bipole("calibrate", "GTIFF_DIR:1:a.tif", "--gain=1", "-o", "b.tif", cwd=tmp_path)
    assert_array_equal(read(tmp_path / "b.tif"), 2 * LABELS)
