"""The files that the manual's examples name, each with a content whose results are known."""

import sys
from pathlib import Path

import geofiles
import numpy as np
from PIL import Image
from synthetic_scene import GROUND_TRUTH, make_bands, make_image

sys.path.append(str(Path(__file__).parents[1] / "reference"))
import products

Y, X = np.indices(GROUND_TRUTH.shape)
BALL = np.hypot(X - 80, Y - 60) < 36
STRIPES = X < 80  # upright there, and level elsewhere
HEIGHTS = (300 + X**2 / 64).astype("float32")
COUNTS = np.where(X < 20, 6000, np.random.default_rng(5).integers(20000, 32000, X.shape)).astype("uint16")


def write_images(directory, photograph):
    specks = np.random.default_rng(2).random(GROUND_TRUTH.shape) < 0.1
    images = {
        "photo.png": photograph,
        "photo.jpg": photograph,
        "holiday/beach.jpg": photograph,
        **{f"{name}.tif": photograph[..., i] for i, name in enumerate(["red", "green", "blue"])},
        "ball.png": np.where(BALL, 200, 60),
        "rough.png": 255 * ((abs(X - 82.5) < 34) & (abs(Y - 57.5) < 32)),
        "wall.png": 128 + 100 * np.cos(np.where(STRIPES, X, Y) * 2 * np.pi / 10),
        "speckled.png": np.where(specks, GROUND_TRUTH % 3 + 1, GROUND_TRUTH),
        "guide.png": make_image(GROUND_TRUTH),
        "truth.png": GROUND_TRUTH,
        "tarps.png": np.where(Y < 10, GROUND_TRUTH % 3, 0),
    }
    (directory / "holiday").mkdir()
    for name, pixels in images.items():
        Image.fromarray(pixels.astype("uint8")).save(directory / name)


def write_scenes(directory):
    scenes = {
        "heights.tif": [HEIGHTS],
        "scene.tif": make_bands(GROUND_TRUTH, 5),
        "samples.tif": [(GROUND_TRUTH * (Y % 20 == 0)).astype("uint8")],
        "cube.raw": make_bands(GROUND_TRUTH, 5),
        "next-year.raw": make_bands(GROUND_TRUTH[::-1, ::-1], 5),
        "leaf.raw": [COUNTS],
        "white.raw": [np.full_like(COUNTS, 41000)],
        "dark.raw": [np.full_like(COUNTS, 1000)],
        "drone.tif": make_bands(GROUND_TRUTH, noise=0),
        **{f"band{number}.tif": [band] for number, band in enumerate(make_bands(GROUND_TRUTH, 5), 1)},
        "crop.tif": [COUNTS] * 4,
        **{f"{products.OLI}_B{band}.TIF": [COUNTS] for band in (2, 3, 4, 10)},
    }
    for name, bands in scenes.items():
        geofiles.write(directory / name, np.array(bands), driver="ENVI" if name.endswith(".raw") else "GTiff")
    products.write(directory / f"{products.OLI}_MTL.txt", products.oli())
    products.write(directory / "MTD_MSIL2A.xml", products.sentinel2("2A"))


def write_all(directory, photograph):
    write_images(directory, photograph)
    write_scenes(directory)
    return directory
