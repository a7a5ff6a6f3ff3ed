"""Files that cannot be read are rejected in one line; all others are read whatever their name."""

import os

import numpy as np
import pytest
import tifffile
from PIL import Image
from sample_files import encode_png, load, make_icc_profile, make_noise, save

PIXELS = make_noise(96, 128, 3)

WRITERS = {
    **{name: lambda path: save(path, PIXELS) for name in ("a.png", "a.jpg", "a.webp", "a.gif", "a.jp2", "a.ppm")},
    "a.bmp": lambda path: save(path, PIXELS),
    "progressive.jpg": lambda path: save(path, PIXELS, progressive=True),
    "a.pgm": lambda path: save(path, PIXELS[..., 0]),
    "strips.tif": lambda path: tifffile.imwrite(path, PIXELS, rowsperstrip=8),
    "one-strip.tif": lambda path: tifffile.imwrite(path, PIXELS),
    "tiles.tif": lambda path: tifffile.imwrite(path, PIXELS, tile=(32, 32)),
    "packed-tiles.tif": lambda path: tifffile.imwrite(path, PIXELS, tile=(32, 32), compression="zlib"),
    "table-last.tif": lambda path: save(path, PIXELS, compression="tiff_lzw"),
    "profile-last.tif": lambda path: save(path, PIXELS, compression="tiff_lzw", icc_profile=make_icc_profile(2.2)),
    "jpeg.tif": lambda path: save(path, PIXELS, compression="jpeg"),
}


@pytest.fixture(scope="module")
def formats_read(bipole):
    return next(line for line in bipole("check").stdout.splitlines() if line.startswith("Reads"))


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_read_whole_and_rejected_when_truncated(copy_image, assert_fails, formats_read, tmp_path, name):
    if name.endswith(".bmp") and "BMP" not in formats_read:
        pytest.skip("this libvips reads no BMP")
    path = tmp_path / name
    WRITERS[name](path)
    copy_image("stored", tmp_path / "copy.png", path)
    with Image.open(path) as expected:
        copy = Image.fromarray(load(tmp_path / "copy.png"))
        np.testing.assert_allclose(np.int16(copy.convert("RGB")), expected.convert("RGB"), atol=1)

    whole = path.read_bytes()
    for size in (30, len(whole) // 2, len(whole) - 40):
        path.write_bytes(whole[:size])
        assert f"{name}: the file is cut short" in assert_fails("contours", name, "-o", "lines.png")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x", "not a picture"),
        (b"Dear reader,\nthis is no picture.\n", "not a picture"),
        (b"P2 2 2 255\n1 2 3", "cut short"),
        (b"P4 8 2\n\0", "cut short"),
        (b"P2 2 1 9\n1 10", "not a number from 0 to 9"),
        (b"P5 2 1 0\nab", "header is invalid"),
        (b"gimp xcf v011\0" + bytes(30), "only GIMP opens XCF files: use Filters > Bipole > Batch"),
        (b"8BPS\0\1" + bytes(30), "only GIMP opens Photoshop files"),
        (bytes(128) + b"DICM" + bytes(30), "only GIMP opens DICOM files"),
        (b"1 2\n3 4\n", "not a picture"),
        (b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "not a picture"),
    ],
)
def test_what_is_no_image_is_rejected(assert_fails, tmp_path, content, cause):
    (tmp_path / "a.png").write_bytes(content)
    assert cause in assert_fails("contours", "a.png", "-o", "lines.png")


def test_a_missing_file_and_a_directory_are_named(assert_fails, tmp_path):
    (tmp_path / "folder").mkdir()
    assert "gone.png: No such file" in assert_fails("contours", "gone.png", "-o", "lines.png")
    assert "folder: there is no picture" in assert_fails("contours", "folder", "-o", "lines")
    assert "folder: this is a folder" in assert_fails("knn", "gone.png", "--guide", "folder", "-o", "a.png")
    assert "two?lines.png" in assert_fails("contours", "two\nlines.png", "-o", "lines.png")


@pytest.mark.parametrize(("width", "height"), [(524289, 1), (40000, 40000)])
def test_a_size_past_the_limit_is_rejected_from_the_header(assert_fails, tmp_path, width, height):
    (tmp_path / "huge.png").write_bytes(encode_png(width, height, 8, 0, [b"\0"]))
    line = assert_fails("contours", "huge.png", "-o", "lines.png")
    assert str(width) in line
    assert "cut short" not in line


@pytest.mark.parametrize(
    "stem", ["a[shrink=2]", "a.jpg[0", 'it\'s "<b>a&b" #1?', "100%s", "фото 写真", "-o", os.fsdecode(b"caf\xe9")]
)
def test_any_file_name_is_accepted(bipole, image_file, tmp_path, stem):
    image_file.rename(tmp_path / stem)
    bipole("contours", "-o", f"./{stem}.PNG", "--", stem, cwd=tmp_path)
    assert load(tmp_path / f"{stem}.PNG").shape == (48, 64)


def test_further_pages_are_reported(bipole, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", make_noise(5, 8, 9), photometric="minisblack")
    assert "first of its 5 pages" in bipole("contours", tmp_path / "a.tif", "-o", tmp_path / "lines.png").stderr
    assert load(tmp_path / "lines.png").shape == (8, 9)


def test_a_pipe_is_read(bipole, tmp_path):
    bipole("contours", "/dev/stdin", "-o", tmp_path / "piped.png", input=os.fsdecode(b"P5 2 1 255\nab"))
    assert load(tmp_path / "piped.png").shape == (1, 2)


def test_a_pnm_file_names_its_own_white(copy_image, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 3 1 4095\n" + np.array([0, 1365, 4095], ">u2").tobytes())
    copy_image("seen", tmp_path / "seen.tif", tmp_path / "a.pgm")
    copy_image("stored", tmp_path / "stored.tif", tmp_path / "a.pgm")
    assert tifffile.imread(tmp_path / "seen.tif").tolist() == [[0, 21845, 65535]]
    assert tifffile.imread(tmp_path / "stored.tif").tolist() == [[0, 1365, 4095]]


def test_lab_opens_as_rgb(copy_image, tmp_path):
    Image.new("LAB", (4, 4), (255, 128, 128)).save(tmp_path / "white.tif")
    copy_image("seen", tmp_path / "seen.tif", tmp_path / "white.tif")
    np.testing.assert_allclose(tifffile.imread(tmp_path / "seen.tif"), np.full((4, 4, 3), 65535), rtol=0.005)


@pytest.mark.parametrize(
    "profile",
    [b"rubbish" * 40, make_icc_profile(1.0)[:200], make_icc_profile(1.0, grey=True)],
    ids=["rubbish", "cut", "grey"],
)
def test_an_unusable_profile_counts_as_srgb(copy_image, tmp_path, profile):
    copy_image("seen", tmp_path / "seen.tif", save(tmp_path / "a.tif", PIXELS, icc_profile=profile))
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "seen.tif"), PIXELS)


def test_a_stack_of_three_bands_is_the_rgb_image(bipole, image_file, tmp_path):
    bands = [save(tmp_path / f"{band}.png", load(image_file)[..., band]) for band in range(3)]
    bipole("segment", *bands, "--stack", "-o", tmp_path / "stacked.png")
    bipole("segment", image_file, "-o", tmp_path / "whole.png")
    np.testing.assert_array_equal(load(tmp_path / "stacked.png"), load(tmp_path / "whole.png"))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (make_noise(8, 9), "b.png: “b” is 9x8 pixels, and “a” is 8x8"),
        (make_noise(8, 8, dtype=np.uint16), "the depths of its bands differ"),
        (make_noise(8, 8), "2 bands"),
    ],
)
def test_a_stack_that_does_not_fit_is_rejected(assert_fails, tmp_path, second, cause):
    save(tmp_path / "a.png", make_noise(8, 8))
    save(tmp_path / "b.png", second)
    assert cause in assert_fails("contours", "a.png", "b.png", "--stack", "-o", "lines.png")
