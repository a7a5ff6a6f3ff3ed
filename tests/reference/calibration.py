"""Running `bipole calibrate` on arrays, and reading what it wrote."""

import csv
import math
from dataclasses import dataclass

import numpy as np
import tifffile


@dataclass
class Result:
    values: np.ndarray
    table: list[dict[str, str]]
    messages: str


def write_band(path, values, dtype="uint16"):
    """Writes a row of samples, an image, or a stack of images."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.atleast_2d(np.array(values, dtype))
    is_stack = pixels.ndim == 3 and len(pixels) > 1
    tifffile.imwrite(path, pixels, photometric="minisblack", planarconfig="separate" if is_stack else None)
    return path


def to_kelvin(radiance, k1, k2):
    return k2 / math.log(k1 / radiance + 1)


class Calibrator:
    def __init__(self, bipole, directory):
        self.bipole, self.output, self.table = bipole, directory / "result.tif", directory / "result.csv"

    def start(self, sources, options, status):
        self.output.unlink(missing_ok=True)
        self.table.unlink(missing_ok=True)
        argv = [token for name, value in options.items() for token in ("--" + name.replace("_", "-"), value)]
        stack = ["--stack"] * (len(sources) > 1)
        return self.bipole(
            "calibrate", *sources, *stack, "-o", self.output, "--table", self.table, *argv, status=status
        )

    def __call__(self, *sources, **options):
        """The values have their bands first, and no axis of length 1."""
        finished = self.start(sources, options, 0)
        with tifffile.TiffFile(self.output) as file:
            values = file.asarray()
            if file.series[0].axes.endswith("S"):
                values = np.moveaxis(values, -1, 0)
        assert values.dtype == np.float32
        with self.table.open(encoding="utf-8-sig", newline="") as rows:
            return Result(values.squeeze(), list(csv.DictReader(rows)), finished.stdout + finished.stderr)

    def assert_fails(self, *sources, **options):
        finished = self.start(sources, options, None)
        assert finished.returncode in (1, 2), finished.stderr
        assert not self.output.exists()
        return finished.stderr
