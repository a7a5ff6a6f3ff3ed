"""The command's median against SciPy's."""

import numpy as np
import pytest
import skimage.data
import tifffile
from scipy import ndimage


def load_photograph(dtype):
    """With noise that fills every bit."""
    image = skimage.data.astronaut()[60:150, 140:290] + np.random.default_rng(1).random((90, 150, 3))
    return (image * {"uint8": 1, "uint16": 256, "float32": -3.7}[dtype]).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize(("radius", "percentile"), [(1, 50), (3, 50), (7, 50), (4, 25), (19, 50)])
def test_square_equals_scipy(bipole, tmp_path, device, dtype, radius, percentile):
    source = load_photograph(dtype)
    tifffile.imwrite(tmp_path / "in.tif", source, photometric="rgb")
    options = "--shape", "square", "--radius", radius, "--percentile", percentile, "--device", device
    bipole("median", tmp_path / "in.tif", "-o", tmp_path / "out.tif", *options)
    side = 2 * radius + 1
    expected = ndimage.percentile_filter(source, percentile, (side, side, 1), mode="nearest")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), expected, strict=True)
