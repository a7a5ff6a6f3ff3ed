"""Where the maps, tables and output files of an analysis go. None of this needs GDAL."""

import os
import re
import shutil

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from sample_files import load, make_noise, make_two_halves, save

BAND = make_noise(9, 11)
DOUBLE = ["calibrate", "--gain=2"]


@pytest.fixture(autouse=True)
def _inputs(tmp_path):
    save(tmp_path / "a.png", BAND)
    save(tmp_path / "b.png", BAND // 2)


@pytest.fixture
def written(bipole, tmp_path):
    """Runs the command, and returns the new files, all of which it must have named."""

    def list_files():
        paths = (path for path in tmp_path.rglob("*") if path.is_file() and path.parent.name != ".bipole")
        return {str(path.relative_to(tmp_path)) for path in paths}

    def run(*arguments):
        before = list_files()
        named = {line.split(": ")[0] for line in bipole(*arguments, cwd=tmp_path).stdout.splitlines()}
        assert list_files() - before <= named
        return list_files() - before

    return run


def test_a_call_prints_its_file_its_table_and_its_times(bipole, device, tmp_path):
    finished = bipole(
        *DOUBLE, "a.png", "b.png", "--stack", "-o", "c.tif", "--timing", "--device", device, cwd=tmp_path
    )
    assert re.fullmatch(rf"read_ms=[\d.]+ compute_ms=[\d.]+ write_ms=[\d.]+ device={device}\n", finished.stderr)
    assert re.match(r"c.tif.*\n(.*\n)*\nCalibration\nBand .*\na .*\nb .*\n$", finished.stdout)
    assert_array_equal(tifffile.imread(tmp_path / "c.tif"), 2.0 * np.dstack([BAND, BAND // 2]))


def test_each_job_has_maps_and_output_files_of_its_own(written, tmp_path):
    files = written(*DOUBLE, "a.png", "b.png", "-o", "out", "--table=t.csv", "--saturated=true", "--saturation=99")
    maps = {f"out/{stem}{kind}.tif" for stem in "ab" for kind in ("", "-saturated")}
    assert files == maps | {"t-a.csv", "t-b.csv"}
    assert (tmp_path / "t-b.csv").read_text().splitlines()[1].startswith("b,")
    assert_array_equal(tifffile.imread(tmp_path / "out/a-saturated.tif"), 255 * (BAND >= 99))


@pytest.fixture
def zones(tmp_path):
    """A call that finds the zones of b.png from its own three grey levels."""
    values = BAND // 86 + 1
    save(tmp_path / "b.png", 60 * values + BAND % 3)
    save(tmp_path / "training.png", values)
    return ["zones", "b.png", "b.png", "--training=training.png", "--method=distance", "--neighbours=0"], values


def test_further_maps_go_beside_the_main_one_in_a_format_that_holds_them(written, zones, tmp_path):
    call, values = zones
    files = written(*call, "-o", "z.png", "--masks=true", "--save=c.json")
    assert files == {"z.png", "z-confidence.tif", "z-mask.tif", "c.json"}
    assert_array_equal(load(tmp_path / "z.png"), values)
    assert tifffile.imread(tmp_path / "z-confidence.tif").dtype == np.float32
    assert_array_equal(tifffile.imread(tmp_path / "z-mask.tif"), 255 * (values[..., None] == [1, 2, 3]))


@pytest.mark.parametrize("name", ["z.png", "z.tif"])
def test_zones_as_colours_are_rgba(written, zones, tmp_path, name):
    call, values = zones
    assert written(*call, "-o", name, "--result=colours", "--confidence=false") == {name}
    colours = load(tmp_path / name)
    assert (colours[..., 3] == 255).all()
    assert len(np.unique(np.dstack([colours, values]).reshape(-1, 5), axis=0)) == 3
    assert len(np.unique(colours.reshape(-1, 4), axis=0)) == 3


def test_transparent_pixels_are_missing(bipole, tmp_path):
    save(tmp_path / "a.png", np.dstack([BAND, BAND & 1]))
    bipole(*DOUBLE, "a.png", "-o", "c.tif", cwd=tmp_path)
    assert_array_equal(tifffile.imread(tmp_path / "c.tif"), np.where(BAND & 1, 2.0 * BAND, np.nan))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o c.png", "PNG cannot hold floating-point values; write a .tif"),
        ("-o c.tif --table a.png", "a.png: this is an input"),
        ("-o c.tif --dark b.png --table b.png", "b.png: this is an input"),
        ("-o c.tif --table ./c.tif", "two results"),
        ("-o c.tif --saturated true --table c-saturated.tif", "two results"),
        ("-o c.tif --table nowhere/t.csv", "cannot write in the folder nowhere"),
        ("-o c.tif --dark gone.png", "gone.png: No such file"),
        ("-o c.tif --stack wide.png", "is 64x48 pixels"),
    ],
)
def test_nothing_is_written_if_any_part_is_rejected(assert_fails, tmp_path, options, cause):
    save(tmp_path / "wide.png", make_two_halves())
    assert cause in assert_fails(*DOUBLE, "a.png", *options.split())


@pytest.fixture
def without_gdal(build, launch, tmp_path_factory):
    """A copy of the command that lacks the module."""
    directory = tmp_path_factory.mktemp("bare")
    for part in "cli/bipole", "engine/libbipole.so", "io/bipole-vips.so":
        (directory / part).parent.mkdir()
        shutil.copy(build / part, directory / part)
    return lambda *arguments, **options: launch(directory / "cli/bipole", *arguments, **options)


def test_without_gdal_tiffs_work_and_the_rest_says_why_not(without_gdal, tmp_path):
    assert re.search(r"^GDAL +not in use: .+\n.+\n +Install GDAL", without_gdal("check").stdout, re.M)

    tifffile.imwrite(tmp_path / "a.tif", BAND, extratags=[(42113, "s", 0, "0")])
    assert "nodata are ignored" in without_gdal(*DOUBLE, "a.tif", "-o", "c.tif", "--compress", cwd=tmp_path).stderr
    assert_array_equal(load(tmp_path / "c.tif"), 2.0 * BAND)

    tifffile.imwrite(
        tmp_path / "a.tif", make_noise(5, 6, 2), photometric="minisblack", extrasamples=["unspecified"]
    )
    without_gdal(*DOUBLE, "a.tif", "-o", "c.tif", cwd=tmp_path)
    assert_array_equal(tifffile.imread(tmp_path / "c.tif"), 2.0 * make_noise(5, 6, 2))

    (tmp_path / "cube.hdr").write_text("ENVI\n")
    for call in ("cube.hdr", "-o", "d.tif"), ("a.png", "-o", "d.img"):
        assert "GDAL" in without_gdal("median", *call, cwd=tmp_path, status=1).stderr
    assert not [name for name in os.listdir(tmp_path) if name.startswith("d.")]
