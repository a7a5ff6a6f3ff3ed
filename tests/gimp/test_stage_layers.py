"""Model Stages as a tree of layer groups."""

import numpy as np
import pytest
import tifffile
from desktop import wait_until
from dialog_driver import CANVAS, OK, UNDO
from harness import ProcedureError
from numpy.testing import assert_array_equal
from PIL import Image

STAGES = ["Type 2 cells", "Type 1 cells", "Simple cells", "Complex cells"]
STAGES += ["Bipoles, upward", "Fusion", "Bipoles, downward"]


def get_names(group):
    return [child.get_name() for child in group.get_children()]


def read_grey(gimp, layer):
    return gimp.read_pixels(layer, 1)[..., 0]


def enlarge(cells, cell_size, shape):
    return cells.repeat(cell_size, 0).repeat(cell_size, 1)[: shape[0], : shape[1]]


def test_tree_lies_above_its_source_and_holds_the_commands_montages(gimp, photograph, run_command, tmp_path):
    image = gimp.new_layer(np.zeros((160, 200, 3), np.uint8), name="Paper").get_image()
    source = gimp.new_layer(photograph, image)
    source.set_offsets(30, 10)
    strength = run_command("stages", photograph)[..., 0]

    tree = gimp.run_filter("stages", source)

    assert image.get_layers()[:2] == [tree, source]
    assert tree.get_name() == "Model Stages (Photo)"
    assert get_names(tree) == [*STAGES, "Strength"]
    assert get_names(image.get_layer_by_name("Fusion")) == [f"Fusion, scale {scale}" for scale in (2, 3, 4)]
    assert tuple(tree.get_offsets())[1:] == (30, 10)
    assert_array_equal(gimp.read_visible(image)[10:150, 30:193, 0], strength)
    for title, file, cell_size in [
        ("Simple cells, scale 1", "simple-1", 1),
        ("Bipoles, upward, scale 5", "upward-5", 16),
    ]:
        group = image.get_layer_by_name(title)
        assert get_names(group) == [f"{title}, {angle}°" for angle in (0, 45, 90, 135)]
        montage = np.asarray(Image.open(tmp_path / f"out-{file}.png"))
        for layer, cells in zip(group.get_children(), np.hsplit(montage, 4), strict=True):
            assert_array_equal(read_grey(gimp, layer), enlarge(cells, cell_size, strength.shape))


def test_one_stage_shows_at_once_within_the_selection(gimp, photograph):
    source = gimp.new_layer(photograph)
    image = source.get_image()
    gimp.select(image, 0, 0, 70, 60)

    tree = gimp.run_filter("stages", source, stage="type1", scale=2)

    assert get_names(tree) == ["Type 1 cells", "Strength"]
    expected = photograph.copy()
    expected[:60, :70] = gimp.read_pixels(image.get_layer_by_name("Type 1 cells, scale 2"))[:60, :70]
    assert_array_equal(gimp.read_visible(image), expected)


@pytest.mark.parametrize("working_size", [0, 80])
def test_data_open_as_a_float_image_of_the_working_size(gimp, photograph, bipole, tmp_path, working_size):
    source = gimp.new_layer(photograph)
    Image.fromarray(photograph).save(tmp_path / "in.png")
    settings = {"stage": "complex", "scale": 3, "channels": "each", "units": "data", "working-size": working_size}
    options = [f"--{name}={value}" for name, value in settings.items()]
    bipole("stages", tmp_path / "in.png", "-o", tmp_path / "out.tif", *options)
    shape = tifffile.imread(tmp_path / "out.tif").shape

    image = gimp.run_filter("stages", source, **settings).get_image()

    assert source.get_image().get_layers() == [source]
    assert (image.get_height(), image.get_width()) == shape
    assert len(image.get_layer_by_name("Complex cells, scale 3").get_children()) == 96
    actual = gimp.read_values(image.get_layer_by_name("Complex cells, scale 3, channel 6, 90°"))
    assert_array_equal(actual, enlarge(tifffile.imread(tmp_path / "out-complex-3.tif")[..., 22], 4, shape))


def test_reduced_stages_open_as_an_image_whatever_is_selected(gimp, photograph, run_command):
    source = gimp.new_layer(photograph)
    source.set_offsets(30, 10)
    gimp.select(source.get_image(), 0, 0, 70, 60)
    image = gimp.run_filter("stages", source, scale=5, working_size=80).get_image()
    assert_array_equal(gimp.read_visible(image, 1), run_command("stages", photograph, scale=5, working_size=80))


def test_dialog_previews_the_strength_and_is_one_undo_step(driver, photograph, run_command):
    strength = run_command("stages", photograph).repeat(3, 2)
    driver.open_image(photograph)
    driver.select_filter("stages")
    driver.open_dialog()
    driver.wait_for_pixels(strength)
    driver.close_dialog(OK)
    assert get_names(driver.image.get_layers()[0]) == [*STAGES, "Strength"]
    assert_array_equal(driver.gimp.read_visible(driver.image), strength)
    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: driver.image.get_layers() == [driver.source])


@pytest.mark.parametrize("name", ["stages", "snap-selection"])
def test_editable_is_an_error_without_a_live_filter(gimp, photograph, name):
    source = gimp.new_layer(photograph)
    gimp.select(source.get_image(), 20, 20, 90, 80)

    with pytest.raises(ProcedureError, match="has no live filter, so it cannot be kept editable"):
        gimp.run(name, source, editable=True)
    assert source.get_image().get_layers() == [source]
