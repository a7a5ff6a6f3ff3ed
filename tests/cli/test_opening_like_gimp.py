"""A filter is handed the same pixels from a file as from the layer that GIMP makes of that file."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from sample_files import encode_png, make_icc_profile, make_noise, save

HEIGHT, WIDTH = 24, 40
GREY, RGB, RGBA = make_noise(HEIGHT, WIDTH), make_noise(HEIGHT, WIDTH, 3), make_noise(HEIGHT, WIDTH, 4)
ORIENTATION_TAG = 0x0112


def make_rotated_writer(orientation):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    return lambda path: save(path, RGB, exif=exif)


def tiff(dtype, *bands, **options):
    pixels = make_noise(HEIGHT, WIDTH, *bands, dtype=dtype)
    return lambda path: tifffile.imwrite(path, pixels, photometric="rgb" if bands else "minisblack", **options)


def deep_png(path):
    rows = [row.astype(">u2").tobytes() for row in make_noise(HEIGHT, WIDTH, 4, dtype=np.uint16)]
    path.write_bytes(encode_png(WIDTH, HEIGHT, 16, 6, rows))


FILES = {
    "grey.png": lambda path: save(path, GREY),
    "grey-alpha.png": lambda path: save(path, make_noise(HEIGHT, WIDTH, 2)),
    "rgba.png": lambda path: save(path, RGBA),
    "one-bit.png": lambda path: save(path, GREY > 127),
    "palette.png": lambda path: Image.fromarray(RGB).quantize(16).save(path),
    "clear-palette.png": lambda path: Image.fromarray(RGB).quantize(16).save(path, transparency=3),
    "16-bit.png": deep_png,
    "wide-gamut.png": lambda path: save(path, RGBA, icc_profile=make_icc_profile(2.2)),
    "grey-profile.png": lambda path: save(path, GREY, icc_profile=make_icc_profile(1.8, grey=True)),
    "plain.jpg": lambda path: save(path, RGB),
    "progressive.jpg": lambda path: save(path, RGB, progressive=True),
    "wide-gamut.jpg": lambda path: save(path, RGB // 4 + 96, icc_profile=make_icc_profile(2.2)),
    "cmyk.jpg": lambda path: Image.frombytes("CMYK", (WIDTH, HEIGHT), RGBA.tobytes()).save(path),
    **{f"turned-{orientation}.jpg": make_rotated_writer(orientation) for orientation in range(2, 9)},
    "16-bit.tif": tiff(np.uint16, 3),
    "32-bit.tif": tiff(np.uint32),
    "half.tif": tiff(np.float16, 3),
    "float.tif": tiff(np.float32, 3),
    "tiled.tif": tiff(np.uint8, 3, tile=(16, 16), compression="zlib"),
    "linear.tif": tiff(np.uint16, 3, iccprofile=make_icc_profile(1.0)),
    "white-is-zero.tif": lambda path: tifffile.imwrite(path, GREY, photometric="miniswhite"),
    "turned.png": make_rotated_writer(6),
    "turned.tif": tiff(np.uint8, 3, extratags=[(ORIENTATION_TAG, "H", 1, 6, True)]),
    "planar.tif": lambda path: tifffile.imwrite(path, RGB.transpose(2, 0, 1), photometric="rgb"),
    "premultiplied.tif": lambda path: tifffile.imwrite(
        path, np.dstack([RGB // 2, GREY // 2 + 128]), photometric="rgb", extrasamples=["assocalpha"]
    ),
    "planar-linear.tif": lambda path: tifffile.imwrite(
        path, RGB.transpose(2, 0, 1), photometric="rgb", iccprofile=make_icc_profile(1.0)
    ),
    "cmyk.tif": lambda path: tifffile.imwrite(path, RGBA, photometric="separated"),
}

DUMP_LAYERS = """
import os, pathlib
from gi.repository import Gegl
for path in sorted(pathlib.Path(os.environ["PICTURES"]).iterdir()):
    image = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(str(path)))
    image.policy_rotate(False)
    area = Gegl.Rectangle.new(0, 0, image.get_width(), image.get_height())
    pixels = image.get_layers()[0].get_buffer().get(area, 1, "R'G'B'A float", Gegl.AbyssPolicy.NONE)
    path.with_name(path.name + ".layer").write_bytes(pixels)
"""


@pytest.fixture(scope="module")
def images(launch, tmp_path_factory):
    """Each of FILES, and beside it GIMP's layer as sRGB floats."""
    directory, home = tmp_path_factory.mktemp("pictures"), tmp_path_factory.mktemp("home")
    for name, make in FILES.items():
        make(directory / name)
    (home / "gimprc").write_text("(check-updates no)\n")
    environment = {"PICTURES": str(directory), "GIMP3_DIRECTORY": str(home), "XDG_DATA_HOME": str(home)}
    batch = ["--batch-interpreter", "python-fu-eval", "--batch", DUMP_LAYERS, "--quit"]
    launch("gimp-console", "--no-data", "--no-fonts", *batch, env=environment)
    return directory


def as_rgba_floats(pixels):
    values = np.atleast_3d(pixels / (np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1))
    bands = values.shape[2]
    colours = values[..., :3] if bands >= 3 else values[..., [0, 0, 0]]
    return np.dstack([colours, values[..., -1] if bands % 2 == 0 else np.ones(values.shape[:2])])


def get_tolerance(name):
    """GIMP and libvips round differently in JPEG's transform, and in dividing by alpha."""
    return 0.02 if name.endswith(".jpg") else 1.01 / 255 if name == "premultiplied.tif" else 1e-5


@pytest.mark.parametrize("name", FILES)
def test_pixels_equal_the_layer(copy_image, images, request, tmp_path, name):
    if name.startswith("planar"):
        request.getfixturevalue("needs_gdal")
    copy_image("seen", tmp_path / "seen.tif", images / name)
    seen = as_rgba_floats(tifffile.imread(tmp_path / "seen.tif"))
    layer = np.fromfile(images / f"{name}.layer", np.float32).reshape(seen.shape)
    np.testing.assert_allclose(seen, layer, atol=get_tolerance(name))
