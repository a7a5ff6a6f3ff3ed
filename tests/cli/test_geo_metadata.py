"""What a geospatial file says about its pixels reaches every result for which it still holds."""

import numpy as np
import pytest
import tifffile
from geo_files import TRANSFORM, assert_georeferenced, gdal, get_info, get_nodata, get_valid_mask, read, write
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sample_files import MEDIAN_3X3, filter_median, make_noise, save

pytestmark = pytest.mark.usefixtures("needs_gdal")

CALLS = [
    "median",
    "canny",
    "sobel --units=data",
    "segment --result=labels",
    "zones --clusters=2",
    "calibrate --gain=2",
]

RPC = {
    **{f"{name}_{kind}": "3" for name in ("LINE", "SAMP", "LAT", "LONG", "HEIGHT") for kind in ("OFF", "SCALE")},
    **{
        f"{axis}_{part}_COEFF": " ".join(map(str, range(1, 21)))
        for axis in ("LINE", "SAMP")
        for part in ("NUM", "DEN")
    },
}


def add_sensor_model(file):
    points = [gdal.GCP(10 + x / 100, 50 - y / 100, 7, x, y) for x in (0, 16) for y in (0, 16)]
    file.SetGCPs(points, gdal.osr.SRS_WKT_WGS84_LAT_LONG)
    file.SetMetadata(RPC, "RPC")


@pytest.mark.parametrize(("call", "name"), [*[(call, "b.tif") for call in CALLS], ("median", "b.jp2")])
def test_control_points_and_rpcs(bipole, tmp_path, call, name):
    source = write(tmp_path / "a.tif", make_noise(16, 16), system=None, edit=add_sensor_model)
    bipole(*call.split(), source, "-o", tmp_path / name)
    expected, actual = get_info(source), get_info(tmp_path / name)
    assert actual["gcps"]["gcpList"] == expected["gcps"]["gcpList"]
    assert "WGS 84" in actual["gcps"]["coordinateSystem"]["wkt"]
    assert actual["metadata"]["RPC"] == expected["metadata"]["RPC"]


def test_a_spectrum_has_no_control_points(bipole, tmp_path):
    source = write(tmp_path / "a.tif", make_noise(16, 16), system=None, edit=add_sensor_model)
    bipole("spectrum", source, "-o", tmp_path / "b.tif")
    assert "gcps" not in get_info(tmp_path / "b.tif")


@pytest.mark.parametrize(
    ("image", "world_file"), [("a.jpg", "a.jgw"), ("a.png", "a.pgw"), ("a.bmp", "a.wld"), ("a.tif", "a.TFW")]
)
@pytest.mark.parametrize("call", ["median", "zones --clusters=2"])
def test_world_files(bipole, tmp_path, image, world_file, call):
    save(tmp_path / image, make_noise(16, 16, 3))
    (tmp_path / world_file).write_text("30\r\n0\r\n0\r\n-30\r\n500025\r\n4099995\r\n")
    bipole(*call.split(), image, "-o", "out/", cwd=tmp_path)
    assert tuple(get_info(tmp_path / "out/a.tif")["geoTransform"]) == TRANSFORM


@pytest.mark.parametrize("name", ["b.tif", "b.jp2", "b.img"])
@pytest.mark.parametrize(
    "matrix",
    [
        (-10, 0, 0, -10),
        (10, 0, 0, 10),
        (-10, 0, 0, 10),
        (0, 10, 10, 0),
        (0, 10, -10, 0),
        (8, 6, 3, -4),
        (10, 2, 0, -10),
    ],
    ids=str,
)
def test_a_transform_is_kept_exactly_or_dropped_with_a_warning(bipole, tmp_path, name, matrix):
    transform = (500000, *matrix[:2], 4000000, *matrix[2:])
    warning = bipole(
        "median", write(tmp_path / "a.tif", make_noise(8, 9), transform=transform), "-o", tmp_path / name
    ).stderr
    metadata = get_info(tmp_path / name)
    if "keeps no georeference" in warning:
        assert name != "b.tif"
        assert "geoTransform" not in metadata
    else:
        assert_allclose(metadata["geoTransform"], transform, atol=1e-6)


def test_a_georeferenced_photograph_is_not_rotated(bipole, tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "Camera"})
    save(tmp_path / "a.jpg", make_noise(8, 16, 3), exif=exif)
    (tmp_path / "a.jgw").write_text("30\n0\n0\n-30\n500025\n4099995\n")
    bipole("median", "a.jpg", "-o", "b.tif", cwd=tmp_path)
    assert tuple(get_info(tmp_path / "b.tif")["geoTransform"]) == TRANSFORM
    with Image.open(tmp_path / "b.tif") as result:
        assert (result.size, result.getexif().get(0x0112, 1), result.getexif()[0x010F]) == ((16, 8), 1, "Camera")


def describe_reflectance(file):
    file.SetMetadata({"ACQUIRED": "2020-01-02"})
    band = file.GetRasterBand(1)
    band.SetScale(1e-4)
    band.SetOffset(-0.1)
    band.SetUnitType("reflectance")
    band.SetDescription("red")
    band.SetMetadata({"wavelength": "665"})


@pytest.mark.parametrize("call", ["median", "surfaces", "segment"])
@pytest.mark.parametrize(
    ("dtype", "level", "options"),
    [("i2", -300, []), ("i4", 70000, []), ("u2", 3000, []), ("u2", 3000, ["NBITS=12"])],
)
def test_samples_keep_their_physical_value(bipole, tmp_path, call, dtype, level, options):
    samples = np.repeat([[level, level + 900]], 32, axis=1).repeat(48, axis=0).astype(dtype)
    source = write(tmp_path / "a.tif", samples, *options, edit=describe_reflectance)
    bipole(call, source, "-o", tmp_path / "b.tif")
    actual, metadata = read(tmp_path / "b.tif"), get_info(tmp_path / "b.tif")
    assert actual.dtype == dtype
    assert_allclose(actual[:, [4, 60]], samples[:, [4, 60]], atol=20)
    band = metadata["bands"][0]
    assert (band["scale"], band["offset"], band["unit"], band["description"]) == (1e-4, -0.1, "reflectance", "red")
    assert metadata["metadata"][""]["ACQUIRED"] == "2020-01-02"


def test_a_gradient_keeps_only_the_name_and_the_wavelength(bipole, tmp_path):
    source = write(tmp_path / "a.tif", make_noise(8, 9, dtype=np.uint16), edit=describe_reflectance)
    bipole("sobel", source, "--units=data", "-o", tmp_path / "b.tif")
    band = get_info(tmp_path / "b.tif")["bands"][0]
    assert (band["description"], band["metadata"][""]) == ("red", {"wavelength": "665"})
    assert not {"scale", "offset", "unit"} & band.keys()
    assert "PNG keeps no scale or unit" in bipole("median", source, "-o", tmp_path / "b.png").stderr


def test_an_rgb_pixel_is_nodata_only_in_all_bands(bipole, tmp_path):
    bands = make_noise(3, 12, 12) // 100 * 40 + np.array([0, 0, 9], np.uint8)[:, None, None]
    bands[:, :3] = 0
    source = write(tmp_path / "a.tif", bands, "PHOTOMETRIC=RGB", nodata=0)
    bipole("median", source, "-o", tmp_path / "b.tif", *MEDIAN_3X3)
    assert_array_equal(read(tmp_path / "b.tif")[:, 4:], filter_median(bands, axes=(1, 2))[:, 4:])
    assert not read(tmp_path / "b.tif")[:, :3].any()
    assert get_nodata(tmp_path / "b.tif") == 0
    for call in "segment --result=labels", "zones --clusters=2":
        bipole(*call.split(), source, "-o", tmp_path / "labels.tif")
        assert_array_equal(get_valid_mask(tmp_path / "labels.tif"), bands.any(axis=0))


@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_an_untagged_fill_is_missing(bipole, tmp_path, dtype):
    heights = np.full((20, 20), 300, dtype)
    heights[:, :8] = heights[10, 15] = -9999
    tifffile.imwrite(tmp_path / "a.tif", heights)
    assert "-9999 is taken as its nodata" in bipole("median", "a.tif", "-o", "b.tif", cwd=tmp_path).stderr
    assert_array_equal(read(tmp_path / "b.tif"), heights)
    assert get_nodata(tmp_path / "b.tif") == -9999
    bipole("sobel", "a.tif", "--units=data", "-o", "b.tif", cwd=tmp_path)
    assert_array_equal(read(tmp_path / "b.tif"), np.where(heights > 0, 0, np.nan))


def test_the_fill_of_a_product_is_missing(bipole, tmp_path):
    counts = np.full((20, 20), 9000, np.uint16)
    counts[:, :8] = 0
    bipole(
        "sobel",
        write(tmp_path / "LC08_L1TP_139045_20141022_20200910_02_T1_B5.tif", counts),
        "--units=data",
        "-o",
        tmp_path / "b.tif",
    )
    assert_array_equal(read(tmp_path / "b.tif"), np.where(counts, 0, np.nan))
    bipole("sobel", write(tmp_path / "mask.tif", counts), "--units=data", "-o", tmp_path / "b.tif")
    assert read(tmp_path / "b.tif")[:, 7:9].all()


def write_envi(path, bands, fields):
    bands.astype("<f4").tofile(path)
    count, height, width = bands.shape
    layout = f"samples = {width}\nlines = {height}\nbands = {count}\ndata type = 4\ninterleave = bsq\n"
    path.with_suffix(".hdr").write_text(f"ENVI\n{layout}{fields}")
    return path


def test_envi_band_fields_survive_a_tiff(bipole, tmp_path):
    fields = {"wavelength": "{500, 600}", "fwhm": "{9, 11.5}", "bbl": "{1, 0}", "reflectance scale factor": "10000"}
    text = "".join(f"{key} = {value}\n" for key, value in fields.items()) + "data gain values = {2, 3}\n"
    write_envi(tmp_path / "a.img", make_noise(2, 8, 8), text)
    bipole("median", "a.img", "-o", "b.tif", cwd=tmp_path)
    bipole("median", "b.tif", "-o", "c.img", cwd=tmp_path)
    with gdal.Open(tmp_path / "c.img") as file:
        for key, expected in fields.items():
            assert file.GetMetadataItem(key.replace(" ", "_"), "ENVI") == expected
        assert [band.GetScale() for band in (file.GetRasterBand(1), file.GetRasterBand(2))] == [2, 3]


def test_the_lowest_float_as_envi_rounds_it_is_nodata(bipole, tmp_path):
    bands = make_noise(1, 8, 8).astype(np.float32)
    bands[:, :3] = np.finfo(np.float32).min
    write_envi(tmp_path / "a.img", bands, "data ignore value = -3.40282347e+38\n")
    assert bipole("median", "a.img", "-o", "b.tif", cwd=tmp_path).stderr == ""
    assert_array_equal(get_valid_mask(tmp_path / "b.tif"), bands[0] >= 0)


@pytest.mark.parametrize("output", ["b.tif", "b.img", "out/"])
def test_a_class_map_shows_its_colours_and_names(bipole, tmp_path, output):
    labels = np.repeat([[1, 3]], 6, axis=1).repeat(9, axis=0).astype(np.uint8)
    write(tmp_path / "a.tif", 60 * labels + make_noise(9, 12) % 9)
    palette = gdal.ColorTable()
    palette.SetColorEntry(1, (0, 0, 200, 255))
    palette.SetColorEntry(3, (0, 120, 0, 255))
    with gdal.Open(
        write(tmp_path / "t.tif", labels, edit=lambda file: file.GetRasterBand(1).SetColorTable(palette))
    ) as file:
        file.GetRasterBand(1).SetCategoryNames(["", "water", "", "forest <old>"])

    bipole("zones", "a.tif", "--training", "t.tif", "-o", output, cwd=tmp_path)
    path = tmp_path / output.replace("/", "/a.tif")
    bipole("median", path, "-o", tmp_path / "smooth.tif")
    for result in path, tmp_path / "smooth.tif":
        band = get_info(result)["bands"][0]
        assert band["categories"][1::2] == ["water", "forest <old>"]
        assert band["colorTable"]["entries"][1:4:2] == [[0, 0, 200, 255], [0, 120, 0, 255]]
        assert_array_equal(read(result), labels)
        assert_georeferenced(result)


def test_an_erdas_file_is_read(bipole, tmp_path):
    pixels = make_noise(2, 9, 11, dtype=np.int16)
    gdal.Translate(tmp_path / "a.img", write(tmp_path / "a.tif", pixels), format="HFA").Close()
    bipole("median", "a.img", "-o", "b.tif", *MEDIAN_3X3, cwd=tmp_path)
    assert_array_equal(read(tmp_path / "b.tif"), filter_median(pixels, axes=(1, 2)))
    assert_georeferenced(tmp_path / "b.tif")


def test_a_mask_reaches_envi_as_nan_and_is_missed_elsewhere(bipole, tmp_path):
    is_present = np.arange(16)[None].repeat(16, axis=0) >= 8

    def add_mask(file):
        file.CreateMaskBand(gdal.GMF_PER_DATASET)
        file.GetRasterBand(1).GetMaskBand().WriteArray(255 * is_present)

    source = write(tmp_path / "a.tif", np.full((16, 16), 70, np.uint8), edit=add_mask)
    for call in "median", "surfaces":
        bipole(call, source, "-o", tmp_path / "b.img")
        assert_allclose(read(tmp_path / "b.img"), np.where(is_present, 70, np.nan), atol=0.01)
    for name in "b.jp2", "b.png":
        assert "keeps no missing pixels" in bipole("median", source, "-o", tmp_path / name).stderr


@pytest.mark.parametrize(("dtype", "nodata"), [("i2", 0), ("u1", 100)])
def test_a_mean_never_becomes_nodata(bipole, tmp_path, dtype, nodata):
    samples = np.where(make_noise(32, 32) > 127, nodata + 1, nodata - 1).astype(dtype)
    samples[:4] = nodata
    bipole("surfaces", write(tmp_path / "a.tif", samples, nodata=nodata), "-o", tmp_path / "b.tif")
    assert_array_equal(get_valid_mask(tmp_path / "b.tif"), samples != nodata)


def test_an_untagged_fill_among_doubles_is_missing(bipole, tmp_path):
    heights = 300 + make_noise(20, 20, dtype=np.float64)
    heights[:, :8] = -9999
    bipole("median", write(tmp_path / "a.tif", heights), "-o", tmp_path / "b.tif", "--percentile=10")
    assert_array_equal(get_valid_mask(tmp_path / "b.tif"), heights > 0)
    assert np.isin(read(tmp_path / "b.tif"), heights).all()


def test_statistics_beside_a_photograph_leave_it_upright(bipole, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name in "a.jpg", "a.tif":
        gdal.Info(save(tmp_path / name, make_noise(8, 16, 3), exif=exif, dpi=(300, 150)), stats=True)
        assert (tmp_path / f"{name}.aux.xml").exists()
        bipole("median", name, "-o", "b.png", cwd=tmp_path)
        with Image.open(tmp_path / "b.png") as result:
            assert result.size == (8, 16)
            assert_allclose(result.info["dpi"], (150, 300), atol=0.1)
