"""The command's surfaces against the same stages in NumPy."""

import filling
import numpy as np
import pytest
import skimage.data
import tifffile


@pytest.mark.parametrize(
    ("image", "zoom", "reach", "detail"),
    [
        (lambda: skimage.data.astronaut()[40:170, 150:301], 1, 12, 0.5),
        (lambda: skimage.data.chelsea()[60:270, 100:400], 3, 4.5, 0.8),
        (lambda: np.dstack([skimage.data.coins()[:136, :300]] * 3), 4, 100, 0.1),
    ],
    ids=["portrait", "fur", "coins"],
)
def test_surfaces(bipole, tmp_path, device, image, zoom, reach, detail):
    def run_filter(name, srgb, *options):
        tifffile.imwrite(tmp_path / "in.tif", srgb.astype(np.float32), photometric="rgb")
        bipole(name, tmp_path / "in.tif", "-o", tmp_path / f"{name}.tif", "--device", device, *options)
        return tifffile.imread(tmp_path / f"{name}.tif").astype(float)

    srgb = image() / 255
    cells = srgb.reshape(len(srgb) // zoom, zoom, -1, zoom, 3).mean((1, 3))
    strength = run_filter("contours", cells, "--thin", "false")
    actual = run_filter(
        "surfaces", srgb, "--working-size", max(strength.shape), "--reach", reach, "--detail", detail
    )
    assert abs(actual - srgb).mean() > 0.01
    assert abs(actual - filling.compute_surfaces(srgb, strength, reach, detail)).max() < 1e-4
