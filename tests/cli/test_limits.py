"""Input that exceeds a limit of docs/limits.md is rejected with that limit, in a gigabyte of memory."""

import json
import os
import resource

import declared_sizes
import numpy as np
import pytest
import tifffile
from sample_files import save

PIXELS = "past the limit of 1 to 524288 pixels a side and 1000 megapixels"


@pytest.fixture(scope="session")
def memory_limit_options(build):
    """Options that cap the command's memory. ASan reserves terabytes, and so goes without."""
    if b"__asan_init" in (build / "cli/bipole").read_bytes():
        return {}
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))}


@pytest.fixture
def assert_file_rejected(assert_fails, memory_limit_options, tmp_path):
    """Writes a file, and runs a call in which {} stands for it."""
    save(tmp_path / "B4.png", np.ones((4, 4), np.uint8))
    (tmp_path / "cube.img").write_bytes(bytes(100))

    def run(name, content, call="median {}"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return assert_fails(
            *call.format(name).split(), "-o", "result.tif", "--device", "cpu", **memory_limit_options
        )

    return run


LONG_SIDES = {
    "a.png": declared_sizes.png,
    "a.tif": declared_sizes.tiff,
    "geo.tif": declared_sizes.geotiff,
    "a.jp2": declared_sizes.jp2,
    "a.j2k": declared_sizes.codestream,
    "a.bmp": declared_sizes.bmp,
    "a.ppm": declared_sizes.ppm,
    "cube.hdr": declared_sizes.envi_header,
}


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize("call", ["median {}", "zones {}"])
@pytest.mark.parametrize("name", LONG_SIDES)
def test_pixels(assert_file_rejected, name, call):
    for width, height in (40000, 40000), (524289, 1), (2**32 - 1, 2**31 - 1):
        assert f"{width} x {height} pixels is {PIXELS}" in assert_file_rejected(
            name, LONG_SIDES[name](width, height), call
        )


@pytest.mark.parametrize(
    ("name", "make", "call"),
    [
        ("a.jpg", declared_sizes.jpeg, "median {}"),
        ("a.gif", declared_sizes.gif, "median {}"),
        ("a.png", declared_sizes.palette_png, "zones B4.png --training {}"),
        ("a.jp2", lambda *size: declared_sizes.jp2(*size, tile=(263, 263)), "median {}"),
    ],
)
def test_pixels_of_other_kinds(assert_file_rejected, name, make, call):
    assert f"65535 x 65535 pixels is {PIXELS}" in assert_file_rejected(name, make(65535, 65535), call)


@pytest.mark.parametrize("call", ["median /dev/stdin -o a.png", "median - -o -"])
def test_pixels_from_a_pipe(assert_fails, memory_limit_options, call):
    line = assert_fails(*call.split(), input=os.fsdecode(declared_sizes.ppm(2**32 + 1, 1)), **memory_limit_options)
    assert f"4294967297 x 1 pixels is {PIXELS}" in line


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize("call", ["median {}", "calibrate {} --gain 2"])
@pytest.mark.parametrize("bands", [513, 65535])
def test_bands(assert_file_rejected, bands, call):
    for name, content in {
        "a.tif": declared_sizes.tiff(4, 4, bands),
        "turned.tif": declared_sizes.tiff(4, 4, bands, {274: 3}),  # GDAL is not given these
        "geo.tif": declared_sizes.geotiff(4, 4, bands),
        "cube.hdr": declared_sizes.envi_header(4, 4, bands),
    }.items():
        assert f"{bands} bands, and the limit is 512" in assert_file_rejected(name, content, call)


def test_the_maximum_band_count_is_read(bipole, assert_fails, tmp_path):
    pixels = np.arange(2 * 2 * 512, dtype=np.uint16).reshape(2, 2, 512)
    upside_down = {"photometric": "minisblack", "planarconfig": "contig", "extratags": [(274, "H", 1, 3)]}
    tifffile.imwrite(tmp_path / "a.tif", pixels, **upside_down)
    bipole("calibrate", "a.tif", "--gain", 2, "-o", "b.tif", cwd=tmp_path)
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "b.tif"), 2 * pixels[::-1, ::-1])
    assert "more bands than the limit of 512" in assert_fails("median", "a.tif", "a.tif", "--stack", "-o", "c.tif")


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", declared_sizes.png(31000, 31000), "not enough memory"),
        ("a.jpg", declared_sizes.jpeg(31000, 31000), "cut short"),
        ("a.jpg", declared_sizes.jpeg(2000, 2000, progressive=True), "cut short"),
        ("a.jp2", declared_sizes.jp2(16000, 16000, tile=(64, 64)), "cut short"),
        ("a.tif", declared_sizes.geotiff(16000, 16000), "cut short"),
        ("a.tif", declared_sizes.geotiff(31000, 31000, 2), "not enough memory"),
        ("cube.hdr", declared_sizes.envi_header(31000, 31000, 512), "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_tiny_file_that_declares_a_large_size(assert_file_rejected, memory_limit_options, name, content, cause):
    assert (cause if memory_limit_options else "cut short") in assert_file_rejected(name, content)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_blank_jpeg_may_be_tiny(bipole, tmp_path, progressive):
    blank = save(tmp_path / "a.jpg", np.zeros((1024, 1024), np.uint8), optimize=True, progressive=progressive)
    bipole("median", blank, "-o", tmp_path / "b.tif")
    assert tifffile.imread(tmp_path / "b.tif").shape == (1024, 1024)


HEADER = declared_sizes.envi_header(10, 10).decode()
CLASSIFIER = '{"format": "bipole-classifier", "weights": '
METADATA_CALL, CLASSIFIER_CALL = "calibrate B4.png --metadata {}", "zones B4.png --classifier {}"

# A beginning, what follows it how often, and the limit.
TEXTS = [
    ("a.txt", METADATA_CALL, "", " ", 4_000_001, "4 MB"),
    ("a.txt", METADATA_CALL, "", "GROUP = A\n", 33, "32 levels"),
    ("a.xml", METADATA_CALL, "", "<a>", 1_000_000, "32 levels"),
    ("a.json", METADATA_CALL, "", '{"a":', 500_000, "32 levels"),
    ("a.json", METADATA_CALL, '{"a":', "[", 3_000_000, "32 levels"),
    ("a.json", METADATA_CALL, '{"a": [', "{},", 1_000_000, "10000"),
    ("a.json", METADATA_CALL, "{", '"a":1,', 10_000, "10000"),
    ("a.txt", METADATA_CALL, "GROUP = ", "a", 256, "255 bytes"),
    ("a.xml", METADATA_CALL, f"<{'a' * 256}>", "<b/>", 1, "255 bytes"),
    ("a.json", CLASSIFIER_CALL, CLASSIFIER, "[", 1_000_000, "32 levels"),
    ("a.json", CLASSIFIER_CALL, CLASSIFIER + "[[", "0,", 10_000_000, "4000000"),
    ("cube.hdr", "median {}", HEADER, "\n", 4_000_000, "4 MB"),
    ("cube.hdr", "median {}", HEADER, "a = 1\n", 5000, "5000"),
    ("cube.hdr", "median {}", HEADER + "band 1 notes = {", "a:1,", 5000, "5000"),
]


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize(("name", "call", "start", "part", "count", "limit"), TEXTS, ids=range(len(TEXTS)))
def test_texts(assert_file_rejected, name, call, start, part, count, limit):
    assert f"limit of {limit}" in assert_file_rejected(name, start + part * count, call)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"centre": [[0] * 513]}, "513 bands, and the limit is 512"),
        ({"classes": [{}] * 256}, "256 classes, and the limit is 255"),
        ({"classes": [{}] * 65, "method": "svm"}, "65 classes, and the limit is 64"),
    ],
)
def test_counts_in_a_classifier(assert_file_rejected, parts, cause):
    text = json.dumps({"format": "bipole-classifier", "version": 1} | parts)
    assert cause in assert_file_rejected("a.json", text, CLASSIFIER_CALL)


def test_an_endless_classifier(assert_fails, memory_limit_options, image_file):
    assert "limit of 128 MB" in assert_fails(
        "zones", image_file, "--classifier", "/dev/zero", "-o", "a.png", **memory_limit_options
    )


@pytest.mark.usefixtures("needs_gdal")
def test_the_largest_classifier_is_read_and_none_larger_is_saved(
    bipole, assert_fails, memory_limit_options, tmp_path
):
    """Its support vectors weigh nothing, so its one constant gives every pixel the first class."""
    bands, vectors = 512, 7730
    classifier = {
        "format": "bipole-classifier",
        "version": 1,
        "method": "svm",
        "classes": [{"number": number, "name": str(number), "colour": "#000000"} for number in (5, 6)],
        "magnitude": 1,
        "centre": [[0] * bands],
        "scale": [[1] * bands],
        "projection": [],
        "weights": [[0] * (bands + 1)] * vectors,
        "sizes": [[vectors, 0]],
        "coefficients": [[0, 0]] * vectors,
        "constants": [[1]],
    }
    (tmp_path / "a.json").write_text(json.dumps(classifier))
    (tmp_path / "a.hdr").write_bytes(declared_sizes.envi_header(1, 1, bands))
    (tmp_path / "a.img").write_bytes(b"\1" * bands)
    call = ["zones", "a.img", "--classifier", "a.json", "-o", "b.tif", "--device", "cpu"]
    assert "the limit for saving it is 4000000" in assert_fails(*call, "--save", "b.json", **memory_limit_options)
    bipole(*call, cwd=tmp_path, **memory_limit_options)
    assert tifffile.imread(tmp_path / "b.tif").item() == 5


@pytest.mark.parametrize("option", ["--gain=1e37", "--offset=-1e39"])
def test_numbers_past_floats(assert_fails, image_file, option):
    assert "too large for 32-bit floats" in assert_fails("calibrate", image_file, option, "-o", "a.tif", status=2)
