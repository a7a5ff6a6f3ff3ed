"""A layer for each region, and Snap Selection."""

import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_array_equal


def read_on_canvas(gimp, layer, drawable, shape):
    """The grey values of a layer's drawable, where the layer lies."""
    _, x, y = layer.get_offsets()
    canvas = np.zeros(shape, np.uint8)
    canvas[y : y + layer.get_height(), x : x + layer.get_width()] = gimp.read_pixels(drawable, 1, model="Y")[..., 0]
    return canvas


@pytest.mark.parametrize("precision", ["U8_NON_LINEAR", "FLOAT_LINEAR"])
def test_layers_of_regions_add_up_to_the_source(any_gimp, photograph, run_command, precision):
    gimp = any_gimp
    source = gimp.new_layer(photograph)
    image = source.get_image()
    image.convert_precision(getattr(gimp.api.Precision, precision))
    labels = run_command("segment", photograph, result="layers", regions=5)[..., 0]

    layers = gimp.run("segment", source, result="layers", regions=5)["layers"]

    assert image.get_layers() == [*layers, source]
    assert [layer.get_name() for layer in layers] == [f"Region {n} (Photo)" for n in range(1, 6)]
    for number, layer in enumerate(layers, 1):
        assert (
            read_on_canvas(gimp, layer, layer.get_mask(), labels.shape) == 255 * (labels == number)
        ).mean() > 0.99
    source.set_visible(False)
    assert_array_equal(gimp.read_visible(image, 4), np.dstack([photograph, np.full(labels.shape, 255)]))


def test_layers_of_regions_follow_offset_and_selection(gimp, photograph):
    image = gimp.new_layer(np.zeros((200, 220, 3), np.uint8)).get_image()
    source = gimp.new_layer(photograph, image)
    source.set_offsets(30, 20)
    gimp.select(image, 0, 0, 70, 60)

    layers = gimp.run("segment", source, result="layers", regions=12)["layers"]

    covered = sum(read_on_canvas(gimp, layer, layer.get_mask(), (200, 220)) for layer in layers)
    assert len(layers) < 12
    assert (covered[20:60, 30:70] == 255).all()
    assert np.count_nonzero(covered) == 40 * 40


def test_too_many_regions_are_rejected(gimp, photograph):
    source = gimp.new_layer(np.tile(photograph, (2, 2, 1)))
    with pytest.raises(ProcedureError, match="more than 255 regions"):
        gimp.run("segment", source, result="layers", detail=1)
    assert source.get_image().get_layers() == [source]


@pytest.mark.parametrize("kind", ["rgb", "indexed", "linear"])
def test_selection_snaps_to_a_disc(gimp, kind):
    y, x = np.ogrid[-60:60, -80:80]
    disc = np.hypot(x, y) < 36
    image = gimp.new_layer(np.zeros((150, 200, 3), np.uint8)).get_image()
    source = gimp.new_layer(np.where(disc[..., None], (200, 60, 40), (60, 90, 160)).astype(np.uint8), image)
    source.set_offsets(25, 10)
    if kind == "indexed":
        gimp.make_indexed(image)
    elif kind == "linear":
        image.convert_precision(gimp.api.Precision.U16_LINEAR)
    with pytest.raises(ProcedureError, match="no selection"):
        gimp.run("snap-selection", source)
    gimp.select(image, 25 + 49, 10 + 26, 68, 64)
    layers = image.get_layers()

    result = gimp.run("snap-selection", source)

    assert result["item"] == image.get_selection()
    assert "lasso" in result["summary"]
    assert image.get_layers() == layers
    selected = gimp.read_pixels(image.get_selection(), 1, model="Y")[..., 0] > 127
    assert (selected != np.pad(disc, [(10, 20), (25, 15)])).sum() < 0.04 * disc.sum()
