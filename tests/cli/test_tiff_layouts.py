"""Every layout of a TIFF passes through `median` exactly. The references are tifffile and NumPy."""

import numpy as np
import pytest
import tifffile
from geo_files import gdal, get_info, read, write
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps
from sample_files import MEDIAN_3X3, filter_median, load, make_noise

pytestmark = pytest.mark.usefixtures("needs_gdal")

SAMPLE_TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
ORIENTATION_TAG = 274


def read_pixels(path):
    """As (rows, columns, channels)."""
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages[0]
        pixels = page.asarray()
        return np.moveaxis(pixels, 0, -1) if page.axes[0] == "S" else np.atleast_3d(pixels)


def write_pixels(path, pixels, is_planar=False, **options):
    if pixels.shape[2] == 1:
        tifffile.imwrite(path, pixels[..., 0], **options)
    elif is_planar:
        tifffile.imwrite(path, np.moveaxis(pixels, -1, 0), planarconfig="separate", **options)
    else:
        tifffile.imwrite(path, pixels, planarconfig="contig", **options)
    return path


def make_samples(rng, shape, dtype):
    """Over the type's whole range, with every bit in use."""
    if dtype.kind == "f":
        return (rng.normal(size=shape) * 100).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("seed", range(66))
def test_any_layout(bipole, tmp_path, seed):
    rng = np.random.default_rng(seed)
    dtype = np.dtype(SAMPLE_TYPES[seed % len(SAMPLE_TYPES)])
    channel_count = int(rng.choice([1, 1, 2, 3, 3, 4, 5, 9]))
    pixels = make_samples(rng, (*rng.integers(5, 70, 2), channel_count), dtype)
    is_rgb = channel_count >= 3 and rng.random() < 0.6
    blocks = (
        {"tile": tuple(16 * rng.choice([1, 2, 32], 2))}
        if rng.random() < 0.5
        else {"rowsperstrip": rng.integers(1, 80)}
    )
    compression = rng.choice([None, "zlib", "lzma"])
    source = write_pixels(
        tmp_path / "a.tif",
        pixels,
        is_planar=rng.random() < 0.5,
        photometric="rgb" if is_rgb else "minisblack",
        extrasamples=["unspecified"] * (channel_count - (3 if is_rgb else 1)),
        byteorder=rng.choice(["<", ">"]),
        bigtiff=rng.random() < 0.3,
        compression=compression,
        predictor=bool(compression and dtype.kind != "f" and dtype.itemsize < 8 and rng.random() < 0.5),
        **blocks,
    )

    assert bipole("median", source, "-o", tmp_path / "b.tif", *MEDIAN_3X3).stderr == ""
    actual = read_pixels(tmp_path / "b.tif")
    assert actual.dtype == ("f4" if dtype == "f2" else dtype)
    assert_array_equal(actual, filter_median(pixels))
    assert "Alpha" not in [band["colorInterpretation"] for band in get_info(tmp_path / "b.tif")["bands"]]


@pytest.mark.parametrize("bit_depth", [1, 2, 3, 4, 7, 10, 12, 14, 17, 24, 31])
@pytest.mark.parametrize("band_count", [1, 3])
def test_packed_samples_keep_their_values(bipole, tmp_path, bit_depth, band_count):
    dtype = np.min_scalar_type(2**bit_depth - 1)
    bands = np.random.default_rng(bit_depth).integers(2**bit_depth, size=(band_count, 11, 13), dtype=dtype)
    source = write(tmp_path / "a.tif", bands, f"NBITS={bit_depth}", "PROFILE=BASELINE", system=None)
    bipole("median", source, "-o", tmp_path / "b.tif", *MEDIAN_3X3)
    assert_array_equal(read(tmp_path / "b.tif").reshape(bands.shape), filter_median(bands, axes=(1, 2)))


def test_a_bitmap_stays_black_and_white(bipole, tmp_path):
    bits = make_noise(11, 13) > 127
    Image.fromarray(bits).save(tmp_path / "a.tif", compression="group4")
    for name in "b.tif", "b.png":
        bipole("median", tmp_path / "a.tif", "-o", tmp_path / name, *MEDIAN_3X3)
        with Image.open(tmp_path / name) as result:
            assert_array_equal(result.convert("L"), 255 * filter_median(bits))


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_planar_image_is_rotated_upright(copy_image, tmp_path, orientation):
    pixels = make_noise(5, 7, 3)
    source = write_pixels(
        tmp_path / "a.tif", pixels, True, photometric="rgb", extratags=[(ORIENTATION_TAG, "H", 1, orientation)]
    )
    copy_image("stored", tmp_path / "b.png", source)
    expected = Image.fromarray(pixels)
    expected.getexif()[ORIENTATION_TAG] = orientation
    assert_array_equal(load(tmp_path / "b.png"), ImageOps.exif_transpose(expected))


@pytest.mark.parametrize("is_planar", [False, True])
@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha"])
def test_alpha_stays_straight_alpha(copy_image, tmp_path, is_planar, kind):
    straight = make_noise(5, 7, 4, dtype=np.uint16) | np.array([0, 0, 0, 0x8000], np.uint16)
    stored = straight.copy()
    if kind == "assocalpha":
        stored[..., :3] = np.rint(straight[..., :3] / 65535 * straight[..., 3:])
    source = write_pixels(tmp_path / "a.tif", stored, is_planar, photometric="rgb", extrasamples=[kind])
    copy_image("stored", tmp_path / "b.tif", source)
    assert_allclose(read_pixels(tmp_path / "b.tif").astype(int), straight, atol=2 * (kind == "assocalpha"))
    assert get_info(tmp_path / "b.tif")["bands"][3]["colorInterpretation"] == "Alpha"


def test_planar_cmyk_channels_give_the_same_colours(copy_image, tmp_path):
    for name, is_planar in ("a", False), ("b", True):
        source = write_pixels(tmp_path / f"{name}.tif", make_noise(5, 7, 4), is_planar, photometric="separated")
        copy_image("stored", tmp_path / f"{name}.png", source)
    assert_array_equal(load(tmp_path / "b.png"), load(tmp_path / "a.png"))


def test_the_missing_blocks_of_a_sparse_file_are_zero(bipole, tmp_path):
    pixels = np.zeros((40, 48), np.uint8)
    pixels[:10, :10] = make_noise(10, 10)
    options = ["SPARSE_OK=YES", "TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]
    bipole(
        "median", write(tmp_path / "a.tif", pixels, *options, system=None), "-o", tmp_path / "b.png", *MEDIAN_3X3
    )
    assert_array_equal(load(tmp_path / "b.png"), filter_median(pixels))


def test_one_large_compressed_strip(copy_image, tmp_path):
    pixels = np.zeros((3600, 3600), np.float32)
    pixels[-1] = np.arange(3600)
    tifffile.imwrite(
        tmp_path / "a.tif", pixels, compression="zlib", compressionargs={"level": 1}, rowsperstrip=3600
    )
    copy_image("stored", tmp_path / "b.tif", tmp_path / "a.tif")
    assert_array_equal(tifffile.imread(tmp_path / "b.tif"), pixels)


@pytest.mark.parametrize(("dtype", "nodata"), [("i4", 2**31 - 1), ("u4", 0), ("i8", -9999), ("f8", -1.7e308)])
def test_wide_samples_are_exact_beside_nodata(bipole, tmp_path, dtype, nodata):
    pixels = make_samples(np.random.default_rng(0), (9, 11), np.dtype(dtype))
    pixels[:, :3] = nodata
    bipole("median", write(tmp_path / "a.tif", pixels, nodata=nodata), "-o", tmp_path / "b.tif", *MEDIAN_3X3)
    actual = read(tmp_path / "b.tif")
    assert_array_equal(actual[:, :3], pixels[:, :3])
    assert_array_equal(actual[:, 4:], filter_median(pixels)[:, 4:])
    with gdal.Open(tmp_path / "b.tif") as file:
        assert file.GetRasterBand(1).GetNoDataValue() == nodata


def test_near_infrared_that_is_tagged_as_alpha_is_filtered(bipole, tmp_path):
    bands = make_noise(4, 20, 23)
    source = write(tmp_path / "a.tif", bands, "PHOTOMETRIC=RGB", "ALPHA=YES")
    bipole("median", source, "-o", tmp_path / "b.tif", *MEDIAN_3X3)
    assert_array_equal(read(tmp_path / "b.tif"), filter_median(bands, axes=(1, 2)))
    roles = [band["colorInterpretation"] for band in get_info(tmp_path / "b.tif")["bands"]]
    assert roles == ["Red", "Green", "Blue", "Undefined"]

    assert "first three of its 4 bands" in bipole("sobel", source, "-o", tmp_path / "lines.tif").stderr
    bipole("sobel", write(tmp_path / "rgb.tif", bands[:3], "PHOTOMETRIC=RGB"), "-o", tmp_path / "expected.tif")
    assert_array_equal(read(tmp_path / "lines.tif"), read(tmp_path / "expected.tif"))


def test_the_alpha_of_an_orthophoto_stays_alpha(bipole, tmp_path):
    bands = make_noise(4, 20, 23)
    bands[3] = np.repeat([0, 128, 255], [8, 1, 14])
    bipole("median", write(tmp_path / "a.tif", bands, "PHOTOMETRIC=RGB", "ALPHA=YES"), "-o", tmp_path / "b.tif")
    assert get_info(tmp_path / "b.tif")["bands"][3]["colorInterpretation"] == "Alpha"
    assert_array_equal(read(tmp_path / "b.tif")[3], bands[3])


def test_a_camera_raw_file_is_not_taken_for_its_preview(assert_fails, tmp_path):
    dng_version = (50706, "B", 4, (1, 4, 0, 0))
    tifffile.imwrite(tmp_path / "a.tif", make_noise(8, 8, 3), subfiletype=1, extratags=[dng_version])
    assert "only GIMP opens camera raw files" in assert_fails("median", "a.tif", "-o", "b.tif")


def test_a_display_table_leaves_16_bit_samples_alone(bipole, tmp_path):
    samples = make_noise(9, 11, dtype=np.uint16) // 16
    tifffile.imwrite(
        tmp_path / "a.tif", samples, colormap=np.arange(65536, dtype=np.uint16)[None].repeat(3, axis=0)
    )
    bipole("median", tmp_path / "a.tif", "-o", tmp_path / "b.tif", *MEDIAN_3X3)
    assert_array_equal(tifffile.imread(tmp_path / "b.tif"), filter_median(samples))


def test_an_imagej_stack_with_one_directory_has_several_pages(bipole, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", make_noise(5, 8, 9), imagej=True, truncate=True)
    assert "first of its 5 pages" in bipole("median", tmp_path / "a.tif", "-o", tmp_path / "b.tif").stderr
