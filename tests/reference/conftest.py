"""Running a filter on an array, or an analysis on files."""

import numpy as np
import pytest
import tifffile
from PIL import Image


@pytest.fixture
def apply(bipole, tmp_path, device):
    def write_tiff(name, image):
        tifffile.imwrite(tmp_path / name, image, photometric="rgb" if image.ndim == 3 else "minisblack")
        return tmp_path / name

    def run(name, image, **parameters):
        files = {
            key: write_tiff(f"{key}.tif", value)
            for key, value in parameters.items()
            if isinstance(value, np.ndarray)
        }
        options = [f"--{key.replace('_', '-')}={value}" for key, value in (parameters | files).items()]
        bipole(name, write_tiff("in.tif", image), "-o", tmp_path / "out.tif", "--device", device, *options)
        return tifffile.imread(tmp_path / "out.tif")

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, pixels):
        path = tmp_path / name
        if path.suffix == ".png":
            Image.fromarray(pixels).save(path)
        else:
            tifffile.imwrite(
                path, pixels, photometric="minisblack", planarconfig="contig" if pixels.ndim > 2 else None
            )
        return path

    return save


@pytest.fixture
def run(bipole, tmp_path):
    def call(name, *inputs, status=0, output="map.png", **parameters):
        options = [f"--{key}={value}" for key, value in parameters.items()]
        finished = bipole(name, *inputs, "-o", tmp_path / output, *options, status=status)
        if status:
            assert not (tmp_path / output).exists()
            return finished.stderr
        call.stdout = finished.stdout
        return (
            tifffile.imread(tmp_path / output)
            if output.endswith("tif")
            else np.array(Image.open(tmp_path / output))
        )

    return call


@pytest.fixture(scope="session")
def weights(checkout):
    return dict(np.load(checkout / "filters/vision/weights.npz"))
