"""Each entry of Filters > Bipole opens on a small screen, and leaves no trace when it is cancelled."""

import pytest
from catalogue import TITLES
from desktop import SCREEN, SHORTCUTS, wait_until
from dialog_driver import ADVANCED, CANCEL, CANVAS, PRESET
from harness import find_warnings
from numpy.testing import assert_array_equal
from synthetic_scene import GROUND_TRUTH, paint_labels

TITLE_BAR = 20


@pytest.mark.parametrize("name", SHORTCUTS)
def test_dialog_opens_previews_and_cancels(driver, name):
    gimp, pixels = driver.gimp, paint_labels(GROUND_TRUTH)[..., :3]  # which the KNN filter can take for a map
    driver.open_image(pixels)
    gimp.select(driver.image, 45, 10, 70, 120)
    driver.image.clean_all()
    driver.select_filter(name)
    driver.write_preset(**{"gain": 2} if name == "calibrate" else {})
    old_messages = len(gimp.read_log())

    driver.desktop.press(CANVAS, driver.shortcut)
    if name == "calibrate":
        driver.press(PRESET, "Down")
    window = driver.desktop.get_xlib_window(driver.desktop.focus(driver.dialog))
    wait_until(window.get_wm_transient_for)  # so it stays above GIMP's window
    if name in TITLES:
        wait_until(lambda: len(driver.image.get_layers()) == 2)
        driver.press(ADVANCED)
        geometry = window.get_geometry()
        assert geometry.height + TITLE_BAR <= SCREEN[1]
        assert SCREEN[0] * 0.6 < geometry.x <= SCREEN[0] - geometry.width  # beside the preview
    driver.close_dialog(CANCEL)

    assert driver.image.get_layers() == driver.image.get_selected_layers() == [driver.source]
    assert gimp.api.Selection.bounds(driver.image) == [True, True, 45, 10, 115, 130]
    assert not driver.image.is_dirty()
    assert_array_equal(gimp.read_visible(driver.image), pixels)
    assert find_warnings(gimp.read_log()[old_messages:]) == []
