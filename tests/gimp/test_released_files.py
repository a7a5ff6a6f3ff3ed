"""XCF files that Bipole 0.1.0 wrote, with the results that it gave.

The photograph is NASA's portrait of Eileen Collins, and the scene is from Landsat 5. Both are public domain.
"""

from pathlib import Path

import geofiles
import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_array_equal
from PIL import Image

DIRECTORY = Path(__file__).with_name("released")
FILTERS = ["canny", "contours", "gabor", "laplacian", "median", "segment", "sobel", "spectrum", "surfaces"]


@pytest.mark.parametrize("name", FILTERS)
def test_editable_filter_gives_its_recorded_result(gimp, name):
    image = gimp.load(DIRECTORY / f"editable-{name}.xcf")

    assert [live.get_operation_name() for live in image.get_layers()[0].get_filters()] == [f"bipole:{name}"]
    assert_array_equal(gimp.read_visible(image), Image.open(DIRECTORY / f"editable-{name}.png").convert("RGB"))


def describe(path):
    dataset = geofiles.read(path)
    pixels = dataset.ReadAsArray()
    nodata = [dataset.GetRasterBand(number + 1).GetNoDataValue() for number in range(dataset.RasterCount)]
    return pixels.dtype, pixels.tobytes(), nodata, geofiles.get_georeference(dataset)


@pytest.mark.parametrize("precision", [None, "FLOAT_LINEAR"])
def test_bands_are_exported_as_their_file(gimp, tmp_path, precision):
    image = gimp.load(DIRECTORY / "bands.xcf")
    if precision:
        image.convert_precision(getattr(gimp.api.Precision, precision))
    image.clean_all()

    exported = gimp.export_bands(tmp_path / "out.tif", *image.get_layers())

    assert describe(exported) == describe(DIRECTORY / "scene.tif")
    assert not image.is_dirty()


def test_lossy_conversion_of_bands_is_an_error(gimp, tmp_path):
    image = gimp.load(DIRECTORY / "bands.xcf")
    image.convert_precision(gimp.api.Precision.U8_LINEAR)
    with pytest.raises(ProcedureError, match="precision was converted"):
        gimp.export_bands(tmp_path / "out.tif", *image.get_layers())


def test_bands_are_located_by_their_file(gimp, tmp_path):
    image = gimp.load(DIRECTORY / "bands.xcf")
    for layer in image.get_layers():
        metadata = gimp.get_metadata(layer).replace("file:///tmp/scene.tif", (DIRECTORY / "scene.tif").as_uri())
        layer.attach_parasite(gimp.api.Parasite.new("bipole-bands", 1, list(metadata.encode())))
    image.crop(100, 80, 20, 30)

    exported = geofiles.read(gimp.export_bands(tmp_path / "out.tif", *image.get_layers()))

    original = geofiles.read(DIRECTORY / "scene.tif").GetGeoTransform()
    assert_array_equal(exported.GetGeoTransform(), np.add(original, [600, 0, 0, -900, 0, 0]))
