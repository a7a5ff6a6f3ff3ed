"""Valid inputs for each fuzz target to start from. As a script: seeds.py TARGET DIRECTORY COMMAND..."""

import io
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "reference"))
import products


def metadata(_bipole, _directory):
    landsat = [products.oli(), products.surface(), products.mss(), products.before_2012()]
    for tree in *landsat, products.before_collections(bands=(3, 6)):
        for syntax in "txt", "json", "xml":
            yield products.as_text(tree, syntax).encode()
    for level in "1C", "2A", "2Ap":
        yield products.as_text({"Both": products.sentinel2(level) | products.sentinel2_tile()}, "xml").encode()
    for encoding in "utf-8-sig", "utf-16":
        yield products.as_text(products.mss(), "txt").encode(encoding)


def classifier(bipole, directory):
    marks = np.arange(18, dtype=np.uint8).reshape(3, 6) % 3 + 1
    colours = np.random.default_rng(1).integers(60, size=(3, 6, 3), dtype=np.uint8) + 50 * marks[..., None]
    Image.fromarray(marks).save(directory / "marks.png")
    Image.fromarray(colours).save(directory / "colours.png")
    Image.fromarray(colours[..., [0, 1, 1]]).save(directory / "twins.png")  # gives a projection
    methods = ["likelihood", "lda", "distance", "angle", "svm", "range", "kmeans"]
    for source, method in [("twins.png", "lda")] + [("colours.png", method) for method in methods]:
        bipole("zones", source, "-o", "map.png", "--training=marks.png", f"--method={method}", "--save=saved.json")
        yield (directory / "saved.json").read_bytes()


def tiff(pixels, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, pixels, photometric="minisblack", **options)
    return stream.getvalue()


def box(kind, body=b""):
    return struct.pack(">I4s", 8 + len(body), kind) + body


ENVI_HEADERS = [
    "samples = 4\nlines = 4\nbands = 3\ndata type = 12\ninterleave = bil\nbyte order = 0\nheader offset = 0\n"
    "; a {comment\n\twavelength = {400, 500,\n 600}\nwavelength units = nm\ndata gain values = {1, 2, 3}\n",
    "samples = 8\nlines = 6\nbands = 2\ndata type = 1\ninterleave = bsq\nband names = {red, green}\n"
    "band 1 notes = {BIPOLE_BAND_NAME:a%2Cb, BIPOLE_BAND_UNIT:K, BIPOLE_BAND_NODATA:255, STATISTICS_MEAN:1,\n"
    " BIPOLE_CLASS_2:#0000ff water, OTHER:note}\n",
    "samples = 12\nlines = 8\nbands = 1\ndata type = 1\nfile type = ENVI Classification\nclasses = 3\n"
    "class names = {none, water, wood}\nclass lookup = {0,0,0, 0,0,255, 0,128,0}\n",
    "samples = 3\nlines = 2\nbands = 2\ndata type = 5\ninterleave = bip\ndata ignore value = -9999\n",
]


def files(_bipole, _directory):
    pixels = np.zeros((2, 2, 2), np.uint8)
    codestream = b"\xff\x4f\xff\x51" + struct.pack(">HH8IH", 41, 0, 2, 2, 0, 0, 2, 2, 0, 0, 1)
    for image in [
        tiff(pixels),
        tiff(pixels, bigtiff=True, byteorder=">", planarconfig="contig"),
        tiff(pixels[0], extratags=[(42113, "s", 0, "0")]),
        box(b"jP  ", b"\r\n\x87\n") + box(b"uuid") + box(b"jp2c", codestream),
        codestream,
        b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII5x", 13, b"IHDR", 2, 2),
        b"BM" + struct.pack("<12xIii", 40, 2, -2),
        b"\xff\xd8\xff\xe0\0\2\xff\xc0" + struct.pack(">HBHH", 11, 8, 2, 2),
        b"P5\n# 9 x 9\n2 2\n255\nabcd",
        b"P1 3 1 011",
        b"P3 1 1 9 1 2 3",
        b"P4 9 1 ab",
        b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 999\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nabcd",
        b"Pf 1 1 -1\nabcd",
        b"BM" + struct.pack("<8xIIiiHHI20x3I4x", 66, 40, 1, 1, 1, 16, 3, 0xF800, 0x7E0, 0x1F),
        b"".join(card.ljust(80) for card in (b"SIMPLE  = T", b"NAXIS   = 2", b"BSCALE  = 1D2", b"END")),
    ]:
        yield b"sniff\n" + image
    yield b"description\nImageJ=1.54\nimages=2\nunit=um\nyunit=nm\n"
    yield b'description\n<Pixels PhysicalSizeX="1" PhysicalSizeY="2" PhysicalSizeYUnit="nm"/>'
    yield b"palette\n" + bytes([2, 0, 0, 0, 255, 9, 8, 7, 255, 1, 2, 3, 0, 0, 1, 2, 1])
    for header in ENVI_HEADERS:
        yield f"envi\nENVI\n{header}".encode()
    for name in "cube.hdr", "cube.raw.HDR", ".hidden", "a.b.img":
        yield f"name\n{name}".encode()


def batch(bipole, directory):
    halves = np.kron([[40, 200]], np.ones((12, 6))).astype(np.uint8)
    Image.fromarray(halves).save(directory / "a.png")
    Image.fromarray(halves).save(directory / "a-1.png")
    bipole("canny", "a.png", "-o", "lines/", "--truth", ".")
    bipole("zones", "a.png", "-o", "zones/", "--table", "areas.csv")
    for path in sorted(directory.glob("*/.bipole/" + "?" * 20)):
        yield b"record\n" + path.read_bytes()
    yield b"failures\n0 a.png%3A%20empty\n3 caf%C3%A9.png%3A%20two%0Alines\n"
    yield b"frames\nP5 2 1 255\nabP6\n# a comment\n1 1\n65535\nrrggbb"
    yield b"frames\nP7\nWIDTH 2\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\nrgbargba"


CALLS = [
    "median a.png a.jpg A.png -o out --radius 3 --shape square --then canny --style transparent --colour #f80",
    "segment --detail=0.7 --result labels --device 0,cpu --format tif --stack --then median -- --then",
    "contours --help",
    "calibrate LE70230312013111EDC00_B1 B6_VCID_1 --metadata MTL.txt --haze dos1 --haze-pixels 2",
    "calibrate QA_PIXEL T34UCF_20230823T095559_B04 --metadata MTL.txt --band b01,61",
    "calibrate --gain 0.5,2 --offset -1 --nodata 0;9 --saturation 150 --saturated true",
    "calibrate --targets marks.png --reflectances 0.1,0.5,0.9",
    "calibrate --white white.png --panel 0.99:0.98 --references lines",
    "zones --limits 10:80,0:255 --neighbours 0",
    "zones --training marks.png --method distance --masks true --table areas.csv",
    "knn --guide guide.png --lambda 0.1",
]


def words(_bipole, _directory):
    for call in CALLS:
        yield b"call\n" + call.replace(" ", "\n").encode()
    yield b"request\n(7, 'canny', {'sigma': '1.4', 'thresholds': 'manual', 'colour': '#ff8000'})"
    yield b"replies\n(6, 1)\n(7, 3, (3, true, 1), 2.5, [0.1, 0.2], b'cpu', b'CPU', b'sum', b'note', b'caf\\351')"


TARGETS = {seeds.__name__: seeds for seeds in (metadata, classifier, files, batch, words)}


def write(target, directory, command):
    """`command` is the argv that starts bipole, which saves the classifiers and the records."""
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:

        def bipole(*arguments):
            subprocess.run([*command, *arguments, "--device=cpu"], cwd=scratch, check=True, capture_output=True)

        for number, seed in enumerate(TARGETS[target](bipole, Path(scratch))):
            (directory / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
