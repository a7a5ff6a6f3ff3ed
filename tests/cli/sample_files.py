"""Small images and colour profiles, made on the spot."""

import os
import struct
import subprocess
import zlib

import numpy as np
from PIL import Image

ADOBE_PRIMARIES = [(0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457)]
MEDIAN_3X3 = ("--radius=1", "--shape=square")
D50 = (0.9642, 1.0, 0.8249)


def make_noise(*shape, dtype=np.uint8):
    """Values over the type's whole range."""
    random = np.random.default_rng(len(shape) + shape[-1])
    if np.issubdtype(dtype, np.floating):
        return random.random(shape).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def filter_median(samples, axes=(0, 1)):
    """The expected result of MEDIAN_3X3. SciPy would round 64-bit integers to doubles."""
    padded = np.pad(samples, [(1, 1) if axis in axes else (0, 0) for axis in range(samples.ndim)], "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axes)
    return np.sort(windows.reshape(*samples.shape, 9))[..., 4]


def make_two_halves(width=64, height=48):
    pixels = np.full((height, width, 3), (190, 60, 50), np.uint8)
    pixels[:, width // 2 :] = (60, 110, 200)
    return pixels


def save(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def load(path):
    with Image.open(path) as image:
        return np.asarray(image)


def encode_png(width, height, depth, colour_type, rows):
    """For what Pillow does not write: 16-bit colour, and a header that declares more data than the file has."""

    def encode_chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n"
        + encode_chunk(b"IHDR", header)
        + encode_chunk(b"IDAT", pixels)
        + encode_chunk(b"IEND", b"")
    )


def make_icc_profile(gamma, grey=False):
    """A display profile with a plain gamma curve: grey, or with the primaries of Adobe RGB."""

    def encode_numbers(values):
        return struct.pack(">3i", *(round(value * 65536) for value in values))

    curve = b"curv" + struct.pack(">4xIH2x", 1, round(gamma * 256))
    tags = {b"desc": b"desc" + struct.pack(">4xI8s80x", 5, b"Test"), b"wtpt": b"XYZ \0\0\0\0" + encode_numbers(D50)}
    if grey:
        tags[b"kTRC"] = curve
    else:
        for letter, primary in zip((b"r", b"g", b"b"), ADOBE_PRIMARIES, strict=True):
            tags |= {letter + b"XYZ": b"XYZ \0\0\0\0" + encode_numbers(primary), letter + b"TRC": curve}

    table, bodies, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4sII", name, start + len(bodies), len(body))
        bodies += body
    kind = b"mntr" + (b"GRAY" if grey else b"RGB ") + b"XYZ "
    header = struct.pack(
        ">I4xI12s12x4s28x12s48x", start + len(bodies), 0x02100000, kind, b"acsp", encode_numbers(D50)
    )
    return header + table + bodies


def list_visible(directory):
    """The names that `ls` shows."""
    return sorted(path.name for path in directory.iterdir() if not path.name.startswith("."))


def signal_at_first_file(call, directory):
    """Ends the command as soon as something new is in the directory, and returns its exit status."""
    before = os.listdir(directory)
    with subprocess.Popen(call, cwd=directory, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(os.listdir(directory)) == len(before):
            pass
        process.terminate()
    return process.returncode


def load_images(directory):
    return {path.name: path.read_bytes() for path in directory.glob("*.png")}


def fill_directory(directory, count, width=40):
    """Makes a directory of different images, 0.png and so on."""
    directory.mkdir()
    for number in range(count):
        save(
            directory / f"{number}.png",
            np.random.default_rng(number).integers(256, size=(30, width, 3), dtype="uint8"),
        )
    return directory
