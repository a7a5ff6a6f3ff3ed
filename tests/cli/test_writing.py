"""A result is stored whole and without loss, or rejected."""

import os
import resource
import signal

import numpy as np
import pytest
import tifffile
from PIL import Image
from sample_files import load, make_icc_profile, make_noise, make_two_halves, save, signal_at_first_file


def write_tiff(path, pixels, **options):
    is_rgb = pixels.ndim == 3 and pixels.shape[2] in (3, 4)
    tifffile.imwrite(path, pixels, photometric="rgb" if is_rgb else "minisblack", planarconfig="contig", **options)
    return path


@pytest.mark.parametrize("bands", [(), (2,), (3,), (4,), (5,)], ids=str)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.int16, np.float32])
def test_tiff_keeps_the_stored_values(copy_image, tmp_path, dtype, bands):
    pixels = make_noise(9, 13, *bands, dtype=dtype)
    if dtype == np.float32:
        pixels[0, 0], pixels[1, 1], pixels[2, 2], pixels[3, 3] = np.nan, np.inf, -9999, 300
    copy_image("stored", tmp_path / "copy.tif", write_tiff(tmp_path / "a.tif", pixels))
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "copy.tif"), pixels)


@pytest.mark.parametrize("bands", [(), (2,), (3,), (4,)], ids=str)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png_keeps_the_stored_values(copy_image, tmp_path, dtype, bands):
    pixels = make_noise(9, 13, *bands, dtype=dtype)
    extra_samples = ["unassalpha"] if bands in ((2,), (4,)) else []
    copy_image("stored", tmp_path / "copy.png", write_tiff(tmp_path / "a.tif", pixels, extrasamples=extra_samples))
    copy_image("stored", tmp_path / "back.tif", tmp_path / "copy.png")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "back.tif"), pixels)


def test_webp_is_lossless_and_jpeg_nearly(copy_image, image_file, tmp_path):
    for name, tolerance in (("copy.webp", 0), ("copy.jpeg", 3)):
        copy_image("stored", tmp_path / name, image_file)
        np.testing.assert_allclose(load(tmp_path / name).astype(int), make_two_halves(), atol=tolerance)


@pytest.mark.parametrize("mode", ["stored", "perceptual"])
@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("grey", [False, True])
def test_an_image_keeps_its_colours_profile_and_resolution(copy_image, tmp_path, mode, suffix, grey):
    pixels, profile = make_noise(32, 32) if grey else make_noise(32, 32, 4), make_icc_profile(2.2, grey)
    source = save(tmp_path / "a.png", pixels, icc_profile=profile, dpi=(300, 300))
    copy_image(mode, tmp_path / f"copy.{suffix}", source)
    with Image.open(tmp_path / f"copy.{suffix}") as copy:
        np.testing.assert_array_equal(copy, pixels)
        assert copy.info["icc_profile"] == profile
        assert float(copy.info["dpi"][0]) == pytest.approx(300, abs=0.1)


def test_a_rotated_image_is_not_rotated_again(copy_image, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    copy_image("stored", tmp_path / "copy.jpg", save(tmp_path / "a.jpg", make_two_halves(), exif=exif))
    with Image.open(tmp_path / "copy.jpg") as copy:
        assert copy.size == (48, 64)
        assert not copy.getexif()


def test_lines_are_grey_at_the_depth_of_a_source_with_a_profile(bipole, tmp_path):
    source = save(tmp_path / "a.jpg", make_two_halves(), icc_profile=make_icc_profile(2.2))
    bipole("contours", source, "-o", tmp_path / "lines.png")
    with Image.open(tmp_path / "lines.png") as lines:
        assert lines.mode == "L"
        assert "icc_profile" not in lines.info
        assert np.asarray(lines)[24].argmax() in (31, 32)


@pytest.mark.parametrize("colour", ["#ff8800", "FF8800", "#f80"])
def test_coloured_lines_of_a_grey_image_are_srgb(bipole, tmp_path, colour):
    source = save(tmp_path / "a.png", make_two_halves()[..., 0], icc_profile=make_icc_profile(2.2, grey=True))
    bipole("canny", source, "-o", tmp_path / "lines.png", "--colour", colour)
    with Image.open(tmp_path / "lines.png") as lines:
        assert sorted(lines.getcolors()) == [(48, (255, 136, 0)), (48 * 63, (0, 0, 0))]
        assert "icc_profile" not in lines.info


def test_labels_are_raw_values(bipole, image_file, tmp_path):
    bipole("segment", image_file, "-o", tmp_path / "labels.png", "--result", "labels", "--regions", 2)
    assert np.unique(load(tmp_path / "labels.png")).tolist() == [1, 2]


def test_label_70000_goes_to_tiff_and_not_to_png(copy_image, tmp_path):
    source = write_tiff(tmp_path / "a.tif", np.array([[1, 70000]], np.uint32))
    assert "labels above 65535" in copy_image("labels", tmp_path / "labels.png", source, status=1).stderr
    assert not (tmp_path / "labels.png").exists()
    copy_image("labels", tmp_path / "labels.tif", source)
    assert tifffile.imread(tmp_path / "labels.tif").tolist() == [[1, 70000]]


@pytest.mark.parametrize(
    ("pixels", "call", "cause"),
    [
        (make_noise(8, 8), "segment --result labels -o b.jpg", "JPEG cannot hold labels; write a .png"),
        (make_noise(8, 8), "segment --result labels -o b.webp", "WebP cannot hold labels"),
        (make_noise(8, 8), "contours --style transparent -o b.jpg", "JPEG cannot hold transparency"),
        (make_noise(8, 8, 4), "segment -o b.jpg", "JPEG cannot hold transparency"),
        (make_noise(8, 8, dtype=np.uint16), "median -o b.jpg", "JPEG cannot hold 16-bit values"),
        (
            make_noise(8, 8, dtype=np.float32),
            "median -o b.png",
            "PNG cannot hold floating-point values; write a .tif",
        ),
        (make_noise(8, 8), "sobel --units data -o b.png", "PNG cannot hold floating-point values; write a .tif"),
        (make_noise(8, 8), "sobel --units data --whole-numbers true -o b.webp", "16-bit values; write a .png"),
        (make_noise(8, 8, dtype=np.uint16), "sobel --units data --whole-numbers true -o b.png", "32-bit values"),
        (make_noise(8, 8, 5), "median -o b.png", "PNG cannot hold 5 bands"),
        (make_noise(1, 16384), "contours -o b.webp", "more than 16383 pixels"),
        (make_noise(8, 8), "contours -o nowhere/b.png", "cannot write in the folder nowhere"),
    ],
)
def test_an_unfit_output_is_rejected_before_any_pixel_is_read(assert_fails, tmp_path, pixels, call, cause):
    source = write_tiff(tmp_path / "a.tif", pixels, compression="zlib")
    source.write_bytes(source.read_bytes()[:-20] + bytes(20))
    assert cause in assert_fails(*call.split(), "a.tif")


@pytest.mark.parametrize("output", ["picture.png", "./folder/../picture.png", "link.png", "twin.png", "."])
def test_an_input_is_never_overwritten(assert_fails, image_file, tmp_path, output):
    (tmp_path / "folder").mkdir()
    (tmp_path / "link.png").symlink_to(image_file)
    (tmp_path / "twin.png").hardlink_to(image_file)
    assert "this is an input" in assert_fails("contours", "picture.png", "-o", output)


def test_a_write_that_fails_keeps_the_older_result(assert_fails, image_file, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "lines.tif").write_text("older")
    call = ["contours", image_file, "-o", "lines.tif", "--device", "cpu"]
    assert "File too large" in assert_fails(*call, preexec_fn=limit_file_size)


@pytest.mark.parametrize("name", ["b.tif", "b.png"])
def test_a_signal_leaves_the_whole_file_or_none(command, tmp_path, name):
    save(tmp_path / "a.tif", make_noise(2000, 2000, 3))
    status = signal_at_first_file([*command, "median", "a.tif", "--radius=1", "-o", name], tmp_path)
    assert set(os.listdir(tmp_path)) <= {"a.tif", name}
    if (tmp_path / name).exists():
        assert load(tmp_path / name).shape == (2000, 2000, 3)
    else:
        assert status == -signal.SIGTERM


@pytest.mark.parametrize(
    ("dtype", "name", "white"),
    [
        (np.float32, "b.png", 65535),
        (np.float32, "b.jpg", 255),
        (np.uint16, "b.jpg", 255),
        (np.uint16, "b.webp", 255),
    ],
)
@pytest.mark.parametrize("call", ["canny", "surfaces"])
def test_a_display_result_takes_the_depth_of_its_format(bipole, tmp_path, call, dtype, name, white):
    full_scale = 1 if dtype == np.float32 else 65535
    source = write_tiff(tmp_path / "a.tif", (make_two_halves()[..., 0] / 255 * full_scale).astype(dtype))
    bipole(call, source, "-o", tmp_path / "deep.tif")
    bipole(call, source, "-o", tmp_path / name)
    expected = tifffile.imread(tmp_path / "deep.tif") / full_scale
    assert expected.max() > 0.7
    actual = np.atleast_3d(load(tmp_path / name))[..., 0] / white
    np.testing.assert_allclose(actual, expected, atol=0.02 if name == "b.jpg" else 0.51 / white)


def test_floats_outside_the_unit_range_are_not_clipped(assert_fails, tmp_path):
    write_tiff(tmp_path / "a.tif", make_two_halves()[..., 0].astype(np.float32))
    assert "PNG cannot hold values outside 0 to 1" in assert_fails("surfaces", "a.tif", "-o", "b.png")


@pytest.mark.parametrize("megabytes", [40, 60, 80, 100, 120, 150])
def test_a_memory_limit_gives_a_result_or_a_memory_error(bipole, build, tmp_path, megabytes):
    if b"__asan_init" in (build / "cli/bipole").read_bytes():
        pytest.skip("ASan cannot run under a memory limit")
    source = save(tmp_path / "a.jpg", make_noise(3000, 3000, 3))
    finished = bipole(
        *["median", source, "-o", tmp_path / "b.png", "--radius=1", "--device=cpu"],
        status=None,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 10**6,) * 2),
    )
    if finished.returncode == 0:
        assert load(tmp_path / "b.png").shape == (3000, 3000, 3)
    else:
        assert (finished.returncode, "memory" in finished.stderr) == (1, True), finished.stderr
        assert os.listdir(tmp_path) == ["a.jpg"]


def test_a_result_replaces_an_older_one_and_follows_the_umask(bipole, image_file, tmp_path):
    for style in ("white-on-black", "black-on-white"):
        bipole("contours", image_file, "-o", tmp_path / "lines.png", "--style", style, umask=0o027)
    assert load(tmp_path / "lines.png")[0, 0] > 200
    assert (tmp_path / "lines.png").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["lines.png", "picture.png"]
