"""The layer types of GIMP 3.2 give the same result as plain layers with the same pixels."""

import numpy as np
import pytest
from harness import find_warnings
from numpy.testing import assert_array_equal
from PIL import Image


@pytest.fixture(scope="module", autouse=True)
def needs_gimp_3_2(gimp):
    if gimp.api.version().startswith("3.0."):
        pytest.skip("link and vector layers need GIMP 3.2")


def create_vector_layer(gimp, image):
    path = gimp.api.Path.new(image, "Triangle")
    image.insert_path(path, None, 0)
    stroke = path.bezier_stroke_new_moveto(50, 40)
    for x, y in (120, 55), (70, 110):
        path.bezier_stroke_lineto(stroke, x, y)
    path.stroke_close(stroke)
    return gimp.api.VectorLayer.new(image, path)


@pytest.fixture(params=["link", "vector", "rasterized vector"])
def create_layer(request, gimp, photograph, tmp_path):
    def create(image, group):
        if request.param == "link":
            Image.fromarray(photograph[:60, :70]).save(tmp_path / "linked.png")
            layer = gimp.api.LinkLayer.new(image, gimp.file(tmp_path / "linked.png"))
            layer.set_offsets(45, 35)
        else:
            layer = create_vector_layer(gimp, image)
        image.insert_layer(layer, group, 0)
        if request.param == "rasterized vector":
            layer.rasterize()
        return layer

    return create


@pytest.mark.parametrize("editable", [False, True])
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_result_is_that_of_a_plain_layer(gimp, photograph, create_layer, depth, editable):
    image = gimp.new_layer(photograph).get_image()
    groups = [None]
    for _ in range(depth):
        groups.append(gimp.api.GroupLayer.new(image, "Group"))
        image.insert_layer(groups[-1], groups[-2], 0)
        gimp.new_layer(photograph[:50, :60], image, group=groups[-1]).set_offsets(20, 15)
    layer = create_layer(image, groups[-1])
    source = groups[1] if depth else layer
    pixels, was_rasterized = gimp.read_pixels(source, 4), layer.is_rasterized()
    assert len(np.unique(pixels)) > 2

    result = gimp.run_filter("median", source, editable=editable)

    assert not find_warnings(gimp.read_log())
    assert result.get_offsets() == source.get_offsets()
    assert layer.is_rasterized() == was_rasterized
    assert_array_equal(gimp.read_pixels(source, 4), pixels)
    result.merge_filters()
    expected = gimp.run_filter("median", gimp.new_layer(pixels), editable=editable)
    expected.merge_filters()
    assert_array_equal(gimp.read_pixels(result, 4), gimp.read_pixels(expected, 4))
