"""What a dialog's preview must not leave behind: a layer in a file that counts as saved, or a busy status bar."""

import numpy as np
import pytest
from desktop import wait_until
from dialog_driver import CANCEL, CANVAS, PREVIEW

SAVE = "ctrl+s"


def count_saved_layers(driver, path):
    saved = driver.gimp.load(path)
    count = len(saved.get_layers())
    saved.delete()
    return count


def save(driver, path):
    path.unlink(missing_ok=True)
    driver.gimp.api.displays_flush()
    driver.desktop.press(CANVAS, SAVE)
    wait_until(path.exists)


@pytest.mark.parametrize("is_dirty", [False, True])
def test_image_that_is_saved_during_a_preview_counts_as_unsaved(driver, photograph, tmp_path, is_dirty):
    path = tmp_path / "work.xcf"
    driver.open_image(photograph)
    driver.image.set_file(driver.gimp.file(path))
    save(driver, path)
    if is_dirty:
        driver.source.set_name("Renamed")
    driver.select_filter("median")
    driver.open_dialog()
    wait_until(lambda: driver.image.get_layers()[0].get_name().startswith("Preview: Median"))

    save(driver, path)
    wait_until(driver.image.is_dirty)  # also if the user quits with the dialog open
    driver.close_dialog(CANCEL)

    assert count_saved_layers(driver, path) == 2
    assert driver.image.is_dirty()
    assert driver.image.get_layers() == [driver.source]


def test_image_that_is_saved_again_without_the_preview_is_clean(driver, photograph, tmp_path):
    path = tmp_path / "work.xcf"
    driver.open_image(photograph)
    driver.image.set_file(driver.gimp.file(path))
    driver.select_filter("median")
    driver.open_dialog()
    save(driver, path)
    driver.press(PREVIEW)
    wait_until(lambda: driver.image.get_layers() == [driver.source])

    save(driver, path)
    driver.press(PREVIEW)
    driver.close_dialog(CANCEL)

    assert count_saved_layers(driver, path) == 1
    assert not driver.image.is_dirty()


def grab_status_bar(driver):
    window = driver.desktop.get_xlib_window(driver.desktop.focus(CANVAS))
    size, height = window.get_geometry(), 40
    raw = window.get_image(0, size.height - height, size.width, height, driver.desktop.xlib.X.ZPixmap, 0xFFFFFFFF)
    return np.frombuffer(raw.data, "uint8").reshape(height, size.width, 4)[..., :3]


def test_status_bar_is_clear_on_an_image_with_a_colour_profile(driver, photograph):
    def open_preview(image_has_profile):
        source = driver.gimp.new_layer(photograph, name="Subject")
        if image_has_profile:
            source.get_image().set_color_profile(driver.gimp.api.ColorProfile.new_rgb_adobe())
            driver.gimp.api.progress_end()
        driver.show(source)
        driver.open_dialog("Tab")

    driver.select_filter("median")
    open_preview(image_has_profile=False)
    expected = grab_status_bar(driver)
    driver.close_image()
    open_preview(image_has_profile=True)

    wait_until(lambda: np.array_equal(grab_status_bar(driver), expected))
