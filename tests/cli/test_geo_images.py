"""The filters of one image on geospatial files: nodata is missing, and the georeference is kept."""

import os
import resource
import signal
from functools import partial

import numpy as np
import pytest
import tifffile
from geo_files import assert_georeferenced, get_info, get_nodata, get_valid_mask, read, write
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sample_files import load, make_icc_profile, make_noise, make_two_halves, save, signal_at_first_file
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("needs_gdal")


@pytest.mark.parametrize(
    ("name", "dtype"), [("a.tif", np.int16), ("a.jp2", np.uint16), ("a.img", np.uint8), ("a.tif", np.uint32)]
)
def test_median_of_many_bands(bipole, tmp_path, name, dtype):
    pixels = make_noise(7, 20, 23, dtype=dtype)
    bipole("median", write(tmp_path / name, pixels), "-o", f"{tmp_path}/out/", "--shape=square")
    assert_array_equal(read(tmp_path / "out/a.tif"), ndimage.median_filter(pixels, (1, 5, 5), mode="nearest"))
    assert_georeferenced(tmp_path / "out/a.tif")


@pytest.mark.parametrize(("dtype", "nodata"), [(np.uint16, 0), (np.int16, -9999), (np.float32, -9999)])
def test_median_leaves_out_each_bands_own_nodata(bipole, device, tmp_path, dtype, nodata):
    def filter_valid_median(window):
        known = np.sort(window[window != nodata])
        return nodata if window[4] == nodata else known[len(known) // 2]

    pixels = np.where(make_noise(2, 9, 11) < 99, nodata, make_noise(2, 9, 11, dtype=np.uint16) // 2 + 1).astype(
        dtype
    )
    source = write(tmp_path / "a.tif", pixels, nodata=nodata)
    bipole("median", source, "-o", tmp_path / "b.tif", "--shape=square", "--radius=1", "--device", device)

    result = read(tmp_path / "b.tif")
    assert_array_equal(result, ndimage.generic_filter(pixels, filter_valid_median, (1, 3, 3), mode="nearest"))
    assert result.dtype == dtype
    assert get_nodata(tmp_path / "b.tif") == nodata


@pytest.mark.parametrize(("dtype", "nodata"), [(np.uint8, 0), (np.int16, -9999)])
def test_a_hole_draws_no_edge_and_stays_a_hole(bipole, tmp_path, dtype, nodata):
    pixels = np.full((40, 48), 100, dtype)
    pixels[:, 32:] = np.iinfo(dtype).max
    pixels[10:20, 5:15] = nodata
    source = write(tmp_path / "a.tif", pixels, nodata=nodata)
    for call in "canny", "sobel", "sobel --units=data":
        bipole(*call.split(), source, "-o", tmp_path / "b.tif")
        result = np.nan_to_num(read(tmp_path / "b.tif"))
        assert not result[:, :28].any()
        assert result[:, 31:33].any(axis=1).all()
        assert_array_equal(get_valid_mask(tmp_path / "b.tif"), pixels != nodata)
        assert_georeferenced(tmp_path / "b.tif")

    bipole("segment", source, "-o", tmp_path / "b.tif", "--result=labels", "--regions=2")
    assert_array_equal(get_valid_mask(tmp_path / "b.tif"), pixels != nodata)


@pytest.mark.parametrize(("name", "dtype"), [("a.img", np.uint16), ("a.img", np.int16), ("a.tif", np.int16)])
def test_edges_are_those_of_the_plain_image(bipole, tmp_path, name, dtype):
    pixels = make_noise(20, 23, dtype=dtype)
    tifffile.imwrite(tmp_path / "plain.tif", pixels)
    bipole("sobel", write(tmp_path / name, pixels), tmp_path / "plain.tif", "-o", tmp_path / "out")
    assert_allclose(read(tmp_path / "out/a.tif").astype(int), load(tmp_path / "out/plain.png"), atol=1)


def test_an_aerial_photograph_keeps_its_alpha_and_profile(copy_image, tmp_path):
    pixels, profile = make_noise(8, 9, 4), make_icc_profile(2.2)
    save(tmp_path / "a.tif", pixels, icc_profile=profile)
    (tmp_path / "a.tfw").write_text("2\n0\n0\n-2\n11\n19\n")
    for mode in "stored", "perceptual":
        copy_image(mode, tmp_path / "b.tif", tmp_path / "a.tif")
        with Image.open(tmp_path / "b.tif") as copy:
            assert (copy.mode, copy.info["icc_profile"]) == ("RGBA", profile)
            assert_array_equal(copy, pixels)
        assert get_info(tmp_path / "b.tif")["geoTransform"] == [10, 2, 0, 20, 0, -2]


def test_a_stack_keeps_the_georeference_and_names_its_bands(bipole, tmp_path):
    files = [write(tmp_path / f"B{number}.tif", make_noise(8, 9)) for number in (1, 2, 3)]
    bipole("median", *files, "--stack", "-o", tmp_path / "b.tif", "--compress")
    metadata = get_info(tmp_path / "b.tif")
    assert [band["description"] for band in metadata["bands"]] == ["B1", "B2", "B3"]
    assert metadata["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"
    assert_georeferenced(tmp_path / "b.tif")


def test_the_maps_of_an_analysis_keep_the_georeference(bipole, tmp_path):
    halves = np.repeat([[1, 2]], 6, axis=1).repeat(5, axis=0).astype(np.uint8)
    write(tmp_path / "a.img", 100 * halves + make_noise(5, 12) % 9)
    call = ["zones", "a.img", "--training", save(tmp_path / "t.png", halves), "--neighbours=0", "--masks=true"]
    bipole(*call, "-o", "out/", "--table=areas.csv", cwd=tmp_path)
    bipole(*call, "-o", "out/c.jp2", "--result=colours", cwd=tmp_path)
    written = [path for path in tmp_path.glob("out/[!.]*") if path.suffix != ".xml"]
    assert len(written) == 6
    for path in written:
        assert_georeferenced(path)
    assert_array_equal(read(tmp_path / "out/a.tif"), halves)
    assert get_nodata(tmp_path / "out/a.tif") == 0
    assert [band["description"] for band in get_info(tmp_path / "out/a-mask.tif")["bands"]] == ["1", "2"]
    assert get_info(tmp_path / "out/c.jp2")["bands"][3]["colorInterpretation"] == "Alpha"


def test_a_format_says_what_it_loses_or_cannot_hold(bipole, assert_fails, tmp_path):
    write(tmp_path / "a.tif", make_noise(8, 9))
    assert "PNG keeps no georeference" in bipole("median", "a.tif", "-o", "b.png", cwd=tmp_path).stderr
    assert "JPEG 2000 cannot hold floating" in assert_fails("sobel", "a.tif", "--units=data", "-o", "b.jp2")
    assert "ENVI cannot hold transparency" in assert_fails("canny", "a.tif", "--style=transparent", "-o", "b.img")


@pytest.mark.parametrize(
    "call", ["median -o b.tif", "canny --compress -o b.tif", "median -o b.jp2", "median -o b.img"]
)
def test_a_write_that_fails_keeps_the_older_result(bipole, assert_fails, tmp_path, call):
    def limit_file_size(limit):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    arguments = [*call.split(), write(tmp_path / "a.tif", make_noise(300, 300), nodata=0), "--device=cpu"]
    bipole(*arguments, cwd=tmp_path)
    size = (tmp_path / call.split()[-1]).stat().st_size
    for limit in size // 2, size - 1:
        assert "the file cannot be written" in assert_fails(*arguments, preexec_fn=partial(limit_file_size, limit))


def test_sidecars_of_an_older_result_are_removed(bipole, tmp_path):
    for name in "b.tif", "b.tif.aux.xml", "b.tif.ovr":
        (tmp_path / name).write_text("older")
    bipole("median", write(tmp_path / "a.tif", make_noise(8, 9)), "-o", tmp_path / "b.tif")
    assert sorted(os.listdir(tmp_path)) == ["a.tif", "b.tif"]


def test_an_interrupted_write_leaves_all_or_nothing(command, tmp_path):
    pixels = make_noise(2000, 2000, dtype=np.uint16)
    write(tmp_path / "a.tif", pixels)
    status = signal_at_first_file(
        [*command, "calibrate", "a.tif", "--gain=1", "--compress", "-o", "b.tif"], tmp_path
    )
    assert set(os.listdir(tmp_path)) <= {"a.tif", "b.tif"}
    if (tmp_path / "b.tif").exists():
        assert_array_equal(read(tmp_path / "b.tif"), pixels)
    else:
        assert status == -signal.SIGTERM


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jp2"])
def test_only_the_library_that_a_file_needs_is_loaded(bipole, tmp_path, name):
    def list_loaded_libraries(source):
        log = bipole("median", source, "-o", tmp_path / "b.tif", env={"LD_DEBUG": "files"}).stderr
        return [library for library in ("libvips", "libgdal") if library in log]

    assert list_loaded_libraries(save(tmp_path / name, make_two_halves())) == ["libvips"]
    assert list_loaded_libraries(write(tmp_path / "geo.tif", make_noise(4, 4), nodata=0)) == ["libgdal"]


def test_a_spectrum_has_neither_the_georeference_nor_the_nodata_of_its_source(bipole, tmp_path):
    bipole("spectrum", write(tmp_path / "a.tif", make_noise(8, 9) % 4, nodata=0), "-o", tmp_path / "b.tif")
    metadata = get_info(tmp_path / "b.tif")
    assert "geoTransform" not in metadata
    assert "mask" not in metadata["bands"][0]
