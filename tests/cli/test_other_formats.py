"""Netpbm, PFM, FITS, EXR, Radiance HDR, TGA and BMP files, written byte by byte or by other programs."""

import struct

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sample_files import load, make_noise, save


@pytest.fixture
def read_stored(copy_image, tmp_path):
    """Returns the samples that Bipole reads from a file. With `content`, it first writes that file."""

    def read(name, content=None):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        copy_image("stored", tmp_path / "copy.tif", tmp_path / name)
        return tifffile.imread(tmp_path / "copy.tif")

    return read


def encode_netpbm(form, samples, max_value):
    height, width = samples.shape[:2]
    if form == 7:
        kind = ["GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"][samples.shape[2] - 1]
        sizes = f"WIDTH {width}\nHEIGHT {height}\nDEPTH {samples.shape[2]}"
        header = f"P7\n{sizes}\nMAXVAL {max_value}\nTUPLTYPE {kind}\nENDHDR\n"
    else:
        header = f"P{form}\n# a comment, 1 2\n{width} {height} {max_value} "
    if form <= 3:
        return (header + " ".join(map(str, samples.ravel()))).encode()
    return header.encode() + samples.astype(">u2" if max_value > 255 else "u1").tobytes()


@pytest.mark.parametrize("max_value", [100, 255, 1023, 65535])
@pytest.mark.parametrize(("form", "channel_count"), [(2, 1), (3, 3), (5, 1), (6, 3), (7, 1), (7, 2), (7, 4)])
def test_netpbm_keeps_its_values(read_stored, form, channel_count, max_value):
    samples = np.random.default_rng(form).integers(max_value + 1, size=(5, 7, channel_count))
    assert_array_equal(np.atleast_3d(read_stored("a.pnm", encode_netpbm(form, samples, max_value))), samples)


@pytest.mark.parametrize(("max_value", "white"), [(1, 255), (15, 255), (100, 255), (1023, 65535)])
def test_netpbm_white_is_white_in_a_png(copy_image, tmp_path, max_value, white):
    samples = np.arange(max_value + 1)[None]
    (tmp_path / "a.pgm").write_bytes(encode_netpbm(5, samples, max_value))
    for mode in "stored", "perceptual":
        copy_image(mode, tmp_path / "b.png", tmp_path / "a.pgm")
        assert_allclose(load(tmp_path / "b.png"), samples * white / max_value, atol=0.51)


@pytest.mark.parametrize(
    "content",
    [b"P1 3 2 1 0 0 0 1 1", b"P1\r\n3 2\r\n100\r\n# row\r\n011\r\n", b"P4 3 2\n\x9f\x60", b"P4\r\n3 2\r\n\x80\x60"],
)
def test_in_a_bitmap_one_is_black(copy_image, tmp_path, content):
    (tmp_path / "a.pbm").write_bytes(content)
    copy_image("stored", tmp_path / "b.png", tmp_path / "a.pbm")
    assert load(tmp_path / "b.png").tolist() == [[0, 255, 255], [255, 0, 0]]


@pytest.mark.parametrize(("signature", "shape"), [("Pf", (5, 7)), ("PF", (5, 7, 3))])
@pytest.mark.parametrize(("scale", "dtype"), [(-1.0, "<f4"), (1.0, ">f4")])
def test_pfm(read_stored, signature, shape, scale, dtype):
    samples = make_noise(*shape, dtype=np.float32) * 300 - 100
    content = f"{signature}\n7 5\n{scale}\n".encode() + samples[::-1].astype(dtype).tobytes()
    assert_array_equal(read_stored("a.pfm", content), samples)


def encode_fits_unit(samples, **cards):
    shape = () if samples is None else samples.shape[::-1]
    bit_depth = 8 if samples is None else 8 * samples.itemsize * (-1 if samples.dtype.kind == "f" else 1)
    first = {"XTENSION": cards.pop("XTENSION")} if "XTENSION" in cards else {"SIMPLE": "T"}
    sizes = {f"NAXIS{axis}": size for axis, size in enumerate(shape, 1)}
    cards = first | {"BITPIX": bit_depth, "NAXIS": len(shape)} | sizes | cards
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items()) + "END"
    data = b"" if samples is None else samples[..., ::-1, :].astype(samples.dtype.newbyteorder(">")).tobytes()
    return header.ljust(2880).encode() + data + bytes(-len(data) % 2880)


@pytest.mark.usefixtures("needs_gdal")
class TestFits:
    @pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
    def test_samples_are_upright(self, read_stored, dtype):
        samples = make_noise(5, 7, dtype=dtype)
        assert_array_equal(read_stored("a[1].fits", encode_fits_unit(samples)), samples)

    def test_unsigned_16_bits(self, read_stored):
        samples = make_noise(5, 7, dtype=np.uint16)
        content = encode_fits_unit((samples ^ 0x8000).view(np.int16), BZERO=32768, BSCALE=1)
        assert_array_equal(read_stored("a.fits", content), samples)

    @pytest.mark.parametrize(("scale", "zero"), [(0.01, 10), (2, 40000), (1, -1000)])
    def test_scaled_samples(self, read_stored, scale, zero):
        samples = make_noise(5, 7, dtype=np.int16)
        actual = read_stored("a[1].fits", encode_fits_unit(samples, BSCALE=scale, BZERO=zero, BLANK=samples[0, 0]))
        assert_allclose(
            actual, np.where(samples == samples[0, 0], np.nan, samples * float(scale) + zero), rtol=1e-6
        )

    def test_degenerate_axes(self, read_stored):
        samples = make_noise(5, 7, dtype=np.float32)
        assert_array_equal(read_stored("a.fits", encode_fits_unit(samples[None, None])), samples)

    def test_the_first_of_several_extensions(self, read_stored):
        images = [make_noise(5, 7), make_noise(4, 4)]
        extensions = [encode_fits_unit(image, XTENSION="'IMAGE   '", PCOUNT=0, GCOUNT=1) for image in images]
        content = encode_fits_unit(None, EXTEND="T") + b"".join(extensions)
        assert_array_equal(read_stored("a.fits", content), images[0])


@pytest.fixture
def write_exr(launch, needs, tmp_path):
    def write(samples, *options):
        needs("ffmpeg")
        height, width, channel_count = samples.shape
        planes = np.moveaxis(samples, -1, 0)[{1: [0], 3: [1, 2, 0], 4: [1, 2, 0, 3]}[channel_count]]
        (tmp_path / "planes").write_bytes(planes.astype("<f4").tobytes())
        layout = {1: "grayf32le", 3: "gbrpf32le", 4: "gbrapf32le"}[channel_count]
        source = ["-f", "rawvideo", "-pix_fmt", layout, "-s", f"{width}x{height}", "-i", "planes"]
        launch("ffmpeg", *source, *options, "a.exr", cwd=tmp_path)
        return tmp_path / "a.exr"

    return write


@pytest.mark.parametrize("channel_count", [1, 3, 4])
@pytest.mark.parametrize(("precision", "compression"), [("float", "none"), ("float", "zip16"), ("half", "rle")])
def test_exr_keeps_its_floats(read_stored, write_exr, channel_count, precision, compression):
    samples = (
        make_noise(37, 21, channel_count, dtype=np.float32) * 1e6
        if precision == "float"
        else make_noise(37, 21, channel_count) / 8
    )
    samples[..., 3:] = 1
    write_exr(samples, "-format", precision, "-compression", compression)
    assert_array_equal(np.atleast_3d(read_stored("a.exr")), samples)


def test_exr_of_half_floats_has_premultiplied_alpha(read_stored, write_exr):
    write_exr(np.full((4, 4, 4), (0.25, 1, 3, 0.5)), "-format", "half")
    assert_array_equal(read_stored("a.exr"), np.full((4, 4, 4), (0.5, 2, 6, 0.5)))


def test_a_truncated_exr_is_rejected(assert_fails, write_exr):
    path = write_exr(make_noise(37, 21, 3, dtype=np.float32))
    path.write_bytes(path.read_bytes()[:-40])
    assert "a.exr: the file is cut short" in assert_fails("median", "a.exr", "-o", "b.tif")


RADIANCE_HEADER = b"#?RADIANCE\n# an ENVIronment map\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"


def test_radiance(read_stored):
    actual = read_stored("a.hdr", RADIANCE_HEADER + bytes([128, 64, 200, 129, 255, 128, 130, 140]))
    assert_allclose(actual, [[[1, 0.5, 200 / 128], [4080, 2048, 2080]]], rtol=0.01)


@pytest.mark.parametrize("name", ["a.hdr", "a.exr"])
def test_linear_light_reaches_a_filter_as_srgb(copy_image, write_exr, tmp_path, name):
    write_exr(np.full((1, 2, 3), 0.25))
    (tmp_path / "a.hdr").write_bytes(RADIANCE_HEADER + bytes([128, 128, 128, 127]) * 2)
    copy_image("seen", tmp_path / "seen.tif", tmp_path / name)
    assert_allclose(tifffile.imread(tmp_path / "seen.tif"), 1.055 * 0.25 ** (1 / 2.4) - 0.055, atol=0.002)


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("options", [{}, {"rle": True, "orientation": 1}], ids=["plain", "rle"])
def test_tga(read_stored, tmp_path, mode, options):
    image = Image.fromarray(make_noise(5, 7, 4 if mode == "RGBA" else 3)).convert(mode)
    image.save(tmp_path / "a.tga", **options)
    assert_array_equal(read_stored("a.tga"), image.convert("RGB") if mode == "P" else image)


@pytest.mark.parametrize(
    ("widths", "header_size", "height"),
    [
        ((5, 5, 5), 40, 5),
        ((5, 6, 5), 40, -5),
        ((5, 5, 5, 1), 124, 5),
        ((4, 4, 4, 4), 108, 5),
        ((10, 10, 10, 2), 124, 5),
    ],
)
def test_bmp_with_bitfields(read_stored, widths, header_size, height):
    red, green, blue = widths[:3]
    shifts = [green + blue, blue, 0, red + green + blue][: len(widths)]
    maxima = 2 ** np.array(widths) - 1
    levels = np.random.default_rng(0).integers(maxima + 1, size=(5, 7, len(widths)))
    bit_depth = 32 if sum(widths) > 16 else 16
    words = (levels << shifts).sum(axis=2).astype(f"<u{bit_depth // 8}")
    rows = np.pad(words, ((0, 0), (0, bit_depth == 16)))[:: -np.sign(height)]
    is_implied = widths == (5, 5, 5)
    masks = b"" if is_implied else (maxima << shifts).astype("<u4").tobytes()
    fields = struct.pack("<IiiHHI20x", header_size, 7, height, 1, bit_depth, 0 if is_implied else 3) + masks
    fields = fields.ljust(header_size, b"\0")
    content = struct.pack("<2s8xI", b"BM", 14 + len(fields)) + fields + rows.tobytes()

    white = 65535 if max(widths) > 8 else 255
    assert_allclose(read_stored("a.bmp", content), levels * white / maxima, atol=0.51)


def test_a_directory_names_each_image_that_it_skips(bipole, tmp_path):
    directory = tmp_path / "in"
    directory.mkdir()
    save(directory / "a.png", make_noise(8, 8))
    save(directory / "b.pgm", make_noise(8, 8))
    save(directory / "c.pcx", make_noise(8, 8))
    for name, content in {"d.xcf": b"gimp xcf v011\0", "scan": bytes(128) + b"DICM", "notes.txt": b"text"}.items():
        (directory / name).write_bytes(content)
    warnings = bipole("median", "in", "-o", "out", cwd=tmp_path).stderr.splitlines()
    assert [line.split(": ")[1] for line in warnings if "skipped" in line] == ["in/c.pcx", "in/d.xcf", "in/scan"]
    assert sorted(path.name for path in tmp_path.glob("out/*.png")) == ["a.png", "b.png"]
