"""Lines as a selection, a layer mask or a path."""

import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

SOFT = {"width": 2.5, "device": "cpu"}
STYLED = {"style": "transparent", "colour": "#ff0000"}


@pytest.fixture
def lines(run_command, photograph):
    """With anti-aliased sides, whose intensities must arrive as they are."""
    pixels = run_command("canny", photograph, **SOFT)[..., 0]
    assert len(np.unique(pixels)) > 2
    return pixels


def get_coverage(gimp, selection):
    return gimp.read_pixels(selection, 1, model="Y")[..., 0]


def make_disc(radius=40):
    y, x = np.ogrid[-60:60, -70:70]
    return np.where(np.hypot(x, y) < radius, 220, 30).astype(np.uint8)


@pytest.mark.parametrize("precision", ["U8_NON_LINEAR", "U16_NON_LINEAR", "FLOAT_LINEAR"])
def test_selection_is_the_lines_whatever_their_style(any_gimp, photograph, precision):
    gimp = any_gimp
    source = gimp.new_layer(photograph)
    image = source.get_image()
    image.convert_precision(getattr(gimp.api.Precision, precision))
    drawn = gimp.run_filter("canny", source, **SOFT)
    images = gimp.api.get_images()

    returned = gimp.run("canny", source, output="selection", **SOFT, **STYLED)

    assert returned["items"] == [returned["item"]] == [image.get_selection()]
    assert (returned["layer"], returned["layers"]) == (None, [])
    assert (image.get_layers(), image.get_channels(), gimp.api.get_images()) == ([drawn, source], [], images)
    assert_allclose(get_coverage(gimp, returned["item"]), gimp.read_pixels(drawn)[..., 0], atol=1)


def test_selection_stays_within_the_old_one_at_the_offset_of_the_layer(gimp, photograph, lines):
    source = gimp.new_layer(photograph)
    source.set_offsets(-20, 10)
    gimp.select(source.get_image(), 30, 0, 80, 70)
    expected = np.zeros_like(lines)
    expected[10:70, 30:110] = lines[:60, 50:130]

    assert_array_equal(get_coverage(gimp, gimp.run("canny", source, output="selection", **SOFT)["item"]), expected)


@pytest.mark.parametrize("precision", ["U8_NON_LINEAR", "U8_LINEAR", "U16_NON_LINEAR", "FLOAT_LINEAR"])
@pytest.mark.parametrize("output", ["selection", "mask"])
def test_selecting_all_is_like_selecting_nothing(any_gimp, photograph, precision, output):
    def read_intensities(selects_all):
        source = any_gimp.new_layer(photograph)
        image = source.get_image()
        image.convert_precision(getattr(any_gimp.api.Precision, precision))
        image.resize(200, 180, 20, 10)
        if selects_all:
            any_gimp.api.Selection.all(image)
        return any_gimp.read_intensities(any_gimp.run("sobel", source, output=output)["item"])

    assert_allclose(read_intensities(False), read_intensities(True), atol=2e-5)


def test_mask_covers_a_layer_that_overhangs_the_canvas(gimp, photograph, lines):
    source = gimp.new_layer(photograph)
    source.get_image().resize(50, 40, -30, 15)
    assert_array_equal(get_coverage(gimp, gimp.run("canny", source, output="mask", **SOFT)["item"]), lines)


def test_lines_of_several_layers_join_in_one_selection(gimp):
    large = gimp.new_layer(make_disc())
    small = gimp.new_layer(make_disc(20), large.get_image())
    selection = gimp.run("canny", large, small, output="selection")["item"]
    assert ndimage.label(get_coverage(gimp, selection), np.ones((3, 3)))[1] == 2


def test_mask_shows_the_source_on_the_lines_and_outside_the_selection(any_gimp, photograph, lines):
    gimp = any_gimp
    source = gimp.new_layer(photograph)
    gimp.select(source.get_image(), 30, 20, 70, 50)
    expected = np.full_like(lines, 255)
    expected[20:70, 30:100] = lines[20:70, 30:100]

    mask = gimp.run("canny", source, output="mask", **SOFT, **STYLED)["item"]

    assert source.get_mask() == mask
    assert not source.get_edit_mask()
    assert_array_equal(gimp.read_pixels(source), photograph)
    assert_array_equal(gimp.read_visible(source.get_image(), 4)[..., 3], expected)


def test_indexed_image_takes_every_shape(gimp):
    source = gimp.new_layer(make_disc())
    gimp.make_indexed(source.get_image())

    for output in ("paths", "mask", "selection"):
        assert gimp.run("canny", source, output=output)["item"].get_image() == source.get_image()


def test_disc_becomes_one_closed_stroke_at_the_offset_of_the_layer(any_gimp):
    source = any_gimp.new_layer(make_disc(), name="Disc")
    source.set_offsets(7, -3)

    def trace(tolerance):
        path = any_gimp.run("canny", source, output="paths", tolerance=tolerance, width=9, **STYLED)["item"]
        ((anchors, is_closed),) = any_gimp.server.get_strokes(path)
        assert is_closed
        assert source.get_image().get_paths()[0] == path
        assert path.get_name().startswith("Lines (Disc)")
        return np.array(anchors) - (7, -3)

    fine, coarse = trace(0), trace(2)

    assert len(coarse) <= 16 < len(fine)
    assert_array_equal(fine % 1, 0.5)
    columns, rows = fine.astype(int).T
    assert any_gimp.read_pixels(any_gimp.run_filter("canny", source), 1)[rows, columns].all()


def test_path_stays_within_the_selection(gimp):
    source = gimp.new_layer(make_disc())
    gimp.select(source.get_image(), 0, 0, 70, 120)

    ((anchors, is_closed),) = gimp.server.get_strokes(gimp.run("canny", source, output="paths")["item"])

    assert not is_closed
    assert max(x for x, _ in anchors) == 69.5


def test_too_many_strokes_are_rejected(gimp):
    dots = np.zeros((2600, 2600), np.uint8)
    dots[4::8, 4::8] = 255
    source = gimp.new_layer(dots)

    with pytest.raises(ProcedureError, match=r"strokes, and a path may have 100000: .*min-length"):
        gimp.run("canny", source, output="paths", sigma=0, thresholds="manual")
    assert source.get_image().get_paths() == []
    source.get_image().delete()


def test_errors_name_the_cause_and_leave_the_image_alone(gimp, photograph):
    plain = gimp.new_layer(photograph)
    image = plain.get_image()
    masked = gimp.new_layer(photograph, image, name="Masked")
    mask = gimp.add_mask(masked, np.ones(photograph.shape[:2]))
    image.clean_all()

    for message, (drawables, parameters) in {
        "“Masked” has a layer mask already": ([plain, masked], {"output": "mask"}),
        "is no layer": ([mask], {"output": "mask"}),
        "these settings draw none": ([plain], {"output": "selection", "result": "x"}),
        "cannot be kept editable": ([plain], {"output": "paths", "editable": True}),
    }.items():
        with pytest.raises(ProcedureError, match=message):
            gimp.run("sobel", *drawables, **parameters)

    assert (plain.get_mask(), masked.get_mask()) == (None, mask)
    assert not image.is_dirty()
