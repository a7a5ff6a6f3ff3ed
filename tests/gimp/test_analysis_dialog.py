"""The dialogs of the analyses and of Export Bands, driven by keyboard under Xvfb."""

import geofiles
import numpy as np
import pytest
from desktop import SHORTCUTS, wait_until
from dialog_driver import CANCEL, CANVAS, OK, PRESET, RESET, UNDO
from geofiles import PRODUCT
from harness import ProcedureError
from numpy.testing import assert_allclose, assert_array_equal
from synthetic_scene import GROUND_TRUTH, make_image, paint_labels, paint_training

EXPORT, TRAINING = "alt+x", "alt+t"


def save_as(driver, chooser, path):
    driver.desktop.press(chooser, "ctrl+a")
    driver.desktop.type(str(path))
    driver.desktop.press(chooser, "Return")
    wait_until(lambda: path.exists() and not driver.desktop.find_windows(chooser))


def test_zones_finds_its_training_and_is_one_undo_step(driver, tmp_path):
    source = driver.gimp.new_layer(make_image(GROUND_TRUTH))
    image = source.get_image()
    training = paint_training(driver.gimp, image)
    image.set_selected_layers([source])
    driver.show(source)
    driver.select_filter("zones")

    driver.open_dialog()
    driver.wait_for_pixels(paint_labels(GROUND_TRUTH)[..., :3])
    driver.press(TRAINING, "Home")  # none, so six clusters are found
    wait_until(lambda: len(np.unique(driver.gimp.read_visible(image)[100:].reshape(-1, 3), axis=0)) == 6)
    driver.press(RESET)
    driver.wait_for_pixels(paint_labels(GROUND_TRUTH)[..., :3])
    driver.press(EXPORT)
    save_as(driver, "^Areas$", tmp_path / "table.csv")
    driver.close_dialog(OK)

    assert "Forest" in (tmp_path / "table.csv").read_text()
    assert len(image.get_layers()) == 4
    assert_array_equal(driver.gimp.read_pixels(image.get_layers()[1], 4), paint_labels(GROUND_TRUTH))
    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: image.get_layers() == [training, source])
    assert not image.is_dirty()


def test_typed_values_are_remembered_for_their_image_alone(driver):
    def repeat(layer):
        return driver.gimp.call(
            "bipole-calibrate", run_mode="WITH_LAST_VALS", image=layer.get_image(), drawables=[layer]
        )

    pixels = np.linspace(10, 90, 600, dtype="float32").reshape(20, 30)
    driver.open_image(pixels)
    driver.select_filter("calibrate")
    driver.write_preset(gain="2", offset="-1.5")

    driver.desktop.press(CANVAS, driver.shortcut)
    driver.press(PRESET, "Down")
    wait_until(lambda: len(driver.image.get_layers()) == 2)
    driver.close_dialog(OK)

    assert_allclose(driver.gimp.read_values(driver.image.get_layers()[0]), 2 * pixels - 1.5, rtol=1e-6)
    assert_allclose(driver.gimp.read_values(repeat(driver.source)["layer"]), 2 * pixels - 1.5, rtol=1e-6)
    duplicate = driver.image.duplicate()
    with pytest.raises(ProcedureError, match="No metadata"):
        repeat(duplicate.get_layers()[-1])
    duplicate.delete()


def test_kelvin_are_previewed_in_an_image_that_cannot_hold_them(driver, tmp_path):
    counts = geofiles.write_product(tmp_path)
    driver.show(driver.gimp.open_bands(tmp_path / f"{PRODUCT}_B10.TIF").get_layers()[0])
    driver.select_filter("calibrate")
    driver.write_preset(quantity="temperature")

    driver.desktop.press(CANVAS, driver.shortcut)
    driver.press(PRESET, "Down")
    wait_until(lambda: len(driver.image.get_layers()) == 2)
    shown = driver.gimp.read_pixels(driver.image.get_layers()[0], 2)
    driver.close_dialog(CANCEL)

    assert_array_equal(shown[..., 1] > 0, counts > 0)
    assert np.corrcoef(shown[counts > 0, 0], counts[counts > 0])[0, 1] > 0.99
    assert driver.image.get_layers() == [driver.source]
    assert not driver.image.is_dirty()


def test_export_bands_asks_for_a_file_and_writes_them_from_the_top(driver, tmp_path):
    bands = np.arange(3 * 20 * 30, dtype="uint16").reshape(3, 20, 30)
    layers = driver.gimp.open_bands(geofiles.write(tmp_path / "in.tif", bands)).get_layers()
    driver.show(layers[0])
    driver.image.set_selected_layers([layers[2], layers[0]])

    driver.desktop.press(CANVAS, SHORTCUTS["export-bands"])
    save_as(driver, "^Export Bands$", tmp_path / "out.tif")

    assert_array_equal(geofiles.read(tmp_path / "out.tif").ReadAsArray(), bands[[0, 2]])
