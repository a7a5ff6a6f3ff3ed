"""Tiny files whose headers declare any size. Each function gives the bytes of a file."""

import io
import struct

from PIL import Image
from sample_files import encode_png


def encode_small_image(file_format, mode="RGB", **options):
    stream = io.BytesIO()
    Image.new(mode, (16, 16)).save(stream, file_format, **options)
    return stream.getvalue()


def patch_header(content, mark, distance, layout, *values):
    """Writes `values` at an offset from the start of `mark`."""
    changed = bytearray(content)
    struct.pack_into(layout, changed, content.index(mark) + distance, *values)
    return bytes(changed)


def png(width, height):
    return encode_png(width, height, 8, 2, [b"\0"])


def palette_png(width, height):
    valid, declared = encode_small_image("PNG", "P", bits=8), encode_png(width, height, 8, 3, [])
    end = valid.index(b"PLTE") - 4
    return declared[:end] + valid[end:]


def jpeg(width, height, **options):
    start_of_frame = b"\xff\xc2" if options.get("progressive") else b"\xff\xc0"
    return patch_header(encode_small_image("JPEG", **options), start_of_frame, 5, ">HH", height, width)


def tiff(width, height, bands=1, more_tags=None):
    """One strip of deflated 8-bit samples."""
    tags = {256: width, 257: height, 258: 8, 259: 8, 262: 1, 273: 4, 277: bands, 279: 4} | (more_tags or {})
    entries = b"".join(
        struct.pack("<HHI4s", tag, 2, len(value), value)
        if isinstance(value, bytes)
        else struct.pack("<HHII", tag, 4, 1, value)
        for tag, value in sorted(tags.items())
    )
    return struct.pack("<4sIH", b"II*\0", 8, len(tags)) + entries + bytes(4)


def geotiff(width, height, bands=1, more_tags=None):
    return tiff(width, height, bands, {42113: b"0\0"} | (more_tags or {}))


def codestream(width, height, content=None, tile=None):
    content = content or encode_small_image("JPEG2000", no_jp2=True)
    return patch_header(content, b"\xff\x4f\xff\x51", 8, ">6I", width, height, 0, 0, *(tile or (width, height)))


def jp2(width, height, tile=None):
    return codestream(
        width, height, patch_header(encode_small_image("JPEG2000"), b"ihdr", 4, ">II", height, width), tile
    )


def gif(width, height):
    return patch_header(encode_small_image("GIF"), b",\0\0\0\0\x10", 5, "<HH", width, height)


def bmp(width, height):
    return patch_header(encode_small_image("BMP"), b"BM", 18, "<II", width, height)


def webp(width, height):
    return patch_header(
        encode_small_image("WEBP", lossless=True), b"VP8L", 9, "<I", (width - 1) | (height - 1) << 14
    )


def ppm(width, height):
    return f"P6 {width} {height} 255\nrgb".encode()


def envi_header(width, height, bands=1):
    return f"ENVI\nsamples = {width}\nlines = {height}\nbands = {bands}\ndata type = 1\ninterleave = bsq\n".encode()
