"""ENVI cubes as users and instruments save them."""

import gzip

import numpy as np
import pytest
from geo_files import get_info, read
from numpy.testing import assert_array_equal
from sample_files import make_noise, save

pytestmark = pytest.mark.usefixtures("needs_gdal")

PIXELS = make_noise(3, 4, 5, dtype=np.uint16)
PIXELS[0, 0, :2] = np.frombuffer(b"II*\0", "<u2")
DATA = PIXELS.astype("<u2").tobytes()
HEADER = """ENVI
samples = 5
lines = 4
bands = 3
data type = 12
interleave = bsq
byte order = 0
wavelength units = nm
wavelength = {400, 500, 600}
"""


@pytest.fixture
def cube(tmp_path):
    def make(header=HEADER, data=DATA, names=("a.hdr", "a.raw")):
        (tmp_path / names[0]).write_bytes(header.encode(errors="surrogateescape"))
        (tmp_path / names[1]).write_bytes(data)

    return make


VARIANTS = {
    "plain": (HEADER, DATA),
    "empty value": (HEADER.replace("lines", "sensor type =\nlines"), DATA),
    "comments": (HEADER.replace("lines", "; was { bands = 9\nlines") + "; bands = 1\n", DATA),
    "mixed case": (HEADER.title(), DATA),
    "list over lines": (HEADER.replace(", ", ",\n  ").replace("{", "{\n"), DATA),
    "Windows": ("\ufeff" + HEADER.replace("\n", "\r\n"), DATA),
    "indented": (HEADER.replace("\n", " \n\t").replace(" = ", "\t=\t"), DATA),
    "NUL": (HEADER.replace("wavelength =", "\0\nwavelength =") + "\0\0", DATA),
    "Latin-1": (HEADER + "description = {caf\udce9}", DATA),
    "long line": (HEADER.replace("lines", "gains = {" + "1.000000000, " * 900 + "1}\nlines"), DATA),
    "big-endian": (HEADER.replace("order = 0", "order = 1"), PIXELS.astype(">u2").tobytes()),
    "offset": (HEADER + "header offset = 3\n", b"abc" + DATA),
    "bil": (HEADER.replace("bsq", "BIL"), PIXELS.transpose(1, 0, 2).astype("<u2").tobytes()),
    "gzip": (HEADER + "file compression = 1\n", gzip.compress(DATA)),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_spelling_gives_the_same_cube(copy_scene, cube, tmp_path, variant):
    cube(*VARIANTS[variant])
    metadata = copy_scene("bands", "b.tif", "a.raw")
    assert_array_equal(read(tmp_path / "b.tif"), PIXELS)
    assert [band[0].lower() for band in metadata["band"]] == ["400 nm", "500 nm", "600 nm"]


@pytest.mark.parametrize("names", [("a.hdr", "a"), ("a.dat.hdr", "a.dat"), ("A.HDR", "A.IMG")], ids=str)
def test_either_file_names_the_cube(copy_scene, cube, tmp_path, names):
    cube(names=names)
    for name in names:
        copy_scene("bands", "b.tif", name)
        assert_array_equal(read(tmp_path / "b.tif"), PIXELS)


@pytest.mark.parametrize(
    ("header", "data", "cause"),
    [
        (HEADER, DATA[:-1], "cut short: its header describes 120 bytes, and there are 119"),
        (HEADER + "header offset = 1\n", DATA, "cut short"),
        (HEADER + "file compression = 1\n", gzip.compress(DATA)[:-30], "cut short"),
        (HEADER, b"", "cut short"),
        (HEADER, 8 * DATA, "cannot be meant for a file of 960"),
        (HEADER.replace("data type = 12\n", ""), DATA, "data type"),
        (HEADER.replace("interleave = bsq\n", ""), DATA, "interleave"),
        (HEADER.replace("order = 0", "order = big"), DATA, "byte order"),
        (HEADER.replace("lines = 4\n", ""), DATA, "5 x 0"),
    ],
    ids=lambda value: f"{len(value)}",
)
def test_a_header_that_does_not_fit_is_rejected(assert_fails, cube, header, data, cause):
    cube(header, data)
    assert cause in assert_fails("median", "a.hdr", "-o", "b.tif")


def test_a_header_needs_exactly_one_data_file(assert_fails, cube, tmp_path):
    cube()
    (tmp_path / "a.img").write_bytes(DATA)
    assert "a.img or a.raw" in assert_fails("median", "a.hdr", "-o", "b.tif")
    (tmp_path / "a.hdr").rename(tmp_path / "lone.hdr")
    assert "no data file" in assert_fails("median", "lone.hdr", "-o", "b.tif")


def test_a_preview_beside_a_cube_is_an_image(copy_scene, cube, tmp_path):
    cube()
    copy_scene("bands", "b.tif", save(tmp_path / "a.png", make_noise(7, 7)))
    assert_array_equal(read(tmp_path / "b.tif"), make_noise(7, 7))


def test_a_written_cube_has_its_wavelengths_and_replaces_an_older_one(bipole, cube, tmp_path):
    cube()
    for gain, name in (2, "b.img"), (3, "b.hdr"):
        bipole("calibrate", "a.hdr", "--gain", gain, "-o", name, cwd=tmp_path)
        assert_array_equal(read(tmp_path / "b.img"), gain * PIXELS.astype(float))
    assert get_info(tmp_path / "b.img")["bands"][2]["metadata"][""] == {
        "wavelength": "600",
        "wavelength_units": "nm",
    }
    assert "draft" not in (tmp_path / "b.hdr").read_text()


@pytest.mark.parametrize(("source", "output"), [("a.raw", "a.img"), ("a.raw", "a.hdr"), ("a.hdr", "a.raw")])
def test_neither_file_of_an_input_is_overwritten(assert_fails, cube, source, output):
    cube()
    assert "this is an input" in assert_fails("median", source, "-o", output)


def test_the_header_of_another_cube_is_not_overwritten(assert_fails, cube, image_file):
    cube()
    assert "would replace that of a.raw" in assert_fails("median", image_file, "-o", "a.img")
