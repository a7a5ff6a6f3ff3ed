"""One call of each filter, for the benchmarks that take them all, and the same work by GEGL and libvips."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import skimage.data
import tifffile
from common import BUILD, LAUNCHER, make_mosaic
from numpy.typing import NDArray

Parameters = dict[str, Any]


@dataclass
class Call:
    name: str
    parameters: Parameters = field(default_factory=dict)
    gegl: tuple[str, Parameters] | None = None
    vips: str = ""  # an operation and its arguments
    is_selected: bool = False  # the middle quarter of the image

    def assignments(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.parameters.items()]

    def command(self, source: Path, device: str) -> list[str]:
        """Its result goes beside the source, as an uncompressed TIFF."""
        options = [*self.assignments(), f"device={device}", f"output={source.with_stem('result')}"]
        options += [f"selection={source.with_stem('selection')}"] * self.is_selected
        return [*LAUNCHER, str(BUILD / "cli/bipole"), self.name, str(source), *(f"--{token}" for token in options)]


CALLS = [
    Call("contours"),
    Call("segment"),
    Call("surfaces", gegl=("gegl:domain-transform", {})),
    Call("snap-selection", is_selected=True),
    Call("stages", {"stage": "complex"}),
    Call("gabor", {"channels": "luminance"}),
    Call("spectrum", {"channels": "luminance"}, vips="spectrum"),
    Call(
        "median", {"shape": "square"}, ("gegl:median-blur", {"radius": 2, "neighborhood": "square"}), "rank 5 5 12"
    ),
    Call("sobel", gegl=("gegl:edge-sobel", {}), vips="sobel"),
    Call("canny", vips="canny"),
    Call("laplacian", {"result": "response"}, ("gegl:difference-of-gaussians", {})),
    Call("calibrate", {"gain": "0.5", "offset": "0.1"}, ("gegl:levels", {"out-high": 0.5}), "linear 0.5 0.1"),
    Call("zones", {"method": "kmeans", "neighbours": 0}),
    Call("knn", {"values": "probabilities"}),
]


def select_calls(names: list[str]) -> list[Call]:
    by_name = {call.name: call for call in CALLS}
    return [by_name[name] for name in names or by_name]


def make_held_out_mosaic(width: int, height: int, bits: int) -> NDArray[Any]:
    """A mosaic of images that no other benchmark uses, and to which nothing was tuned."""
    names = "rocket", "coffee", "hubble_deep_field", "immunohistochemistry", "retina"
    return make_mosaic(width, height, 3, bits, [getattr(skimage.data, name)() for name in names])


def make_centre_selection(width: int, height: int) -> tuple[int, int, int, int]:
    return width // 4, height // 4, width // 2, height // 2


def write_source(directory: Path, image: NDArray[Any]) -> Path:
    """An uncompressed TIFF, with its selection beside it."""
    x, y, width, height = make_centre_selection(image.shape[1], image.shape[0])
    selection = np.zeros(image.shape[:2], np.uint8)
    selection[y : y + height, x : x + width] = 255
    tifffile.imwrite(directory / "selection.tif", selection)
    tifffile.imwrite(directory / "source.tif", image, photometric="rgb", rowsperstrip=16)
    return directory / "source.tif"


def run(command: list[str]) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
