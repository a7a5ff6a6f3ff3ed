"""Calls from a menu get the last result as their layer. Those that make no sense on it go back to its source."""

import numpy as np
import pytest
from desktop import wait_until
from dialog_driver import CANVAS, OK, REPEAT
from harness import ProcedureError
from numpy.testing import assert_array_equal
from synthetic_scene import GROUND_TRUTH, make_image, paint_labels, paint_training

AREAS = np.s_[10:50, 10:60], np.s_[70:120, 80:150]


def select_area(gimp, image, index):
    rows, columns = AREAS[index]
    gimp.select(image, columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)


def repeat(gimp, name, image):
    return gimp.call(
        f"bipole-{name}", run_mode="WITH_LAST_VALS", image=image, drawables=image.get_selected_layers()
    )


def get_names(image):
    return [layer.get_name() for layer in image.get_layers()]


@pytest.mark.parametrize("second_call", ["repeat", "dialog"])
def test_second_area_is_filtered(driver, photograph, run_command, second_call):
    driver.open_image(photograph)
    driver.select_filter("median")
    filtered, expected = run_command("median", photograph), photograph.copy()
    for area in AREAS:
        expected[area] = filtered[area]
    select_area(driver.gimp, driver.image, 0)
    driver.open_dialog()
    driver.close_dialog(OK)

    select_area(driver.gimp, driver.image, 1)
    if second_call == "repeat":
        driver.desktop.press(CANVAS, REPEAT)
    else:
        driver.open_dialog()
        driver.wait_for_pixels(expected)
        driver.close_dialog(OK)

    wait_until(lambda: len(driver.image.get_layers()) == 3 and driver.gimp.api.get_images() == [driver.image])
    assert_array_equal(driver.gimp.read_visible(driver.image), expected)
    assert get_names(driver.image) == ["Median (Subject) #1", "Median (Subject)", "Subject"]


def test_same_area_is_filtered_twice_and_no_selection_filters_the_source(gimp, photograph, run_command):
    source = gimp.new_layer(photograph)
    image = source.get_image()
    select_area(gimp, image, 0)
    gimp.run("median", source)

    assert repeat(gimp, "median", image)["layer"].get_name() == "Median (Median (Photo))"
    gimp.api.Selection.none(image)
    repeat(gimp, "median", image)

    assert_array_equal(gimp.read_visible(image), run_command("median", photograph))


def test_lines_are_drawn_from_the_source_again(gimp, photograph):
    source = gimp.new_layer(photograph)
    first = gimp.run_filter("canny", source)

    second = repeat(gimp, "canny", source.get_image())["layer"]

    assert source.get_image().get_layers() == [second, first, source]
    assert_array_equal(gimp.read_pixels(second), gimp.read_pixels(first))


def test_zones_are_mapped_from_the_bands_again(gimp):
    source = gimp.new_layer(make_image(GROUND_TRUTH))
    gimp.run("zones", source, training=paint_training(gimp, source.get_image()))

    zones = repeat(gimp, "zones", source.get_image())["layer"]

    assert zones.get_name() == "Zones (Photo) #1"
    assert_array_equal(gimp.read_pixels(zones, 4), paint_labels(GROUND_TRUTH))


def test_script_and_deleted_source_get_an_error_that_names_the_mask(gimp, photograph):
    source = gimp.new_layer(photograph)
    image = source.get_image()
    select_area(gimp, image, 0)
    result = gimp.run_filter("median", source)
    select_area(gimp, image, 1)

    with pytest.raises(ProcedureError, match=r"layer mask of “Median \(Photo\)” hides the whole selection"):
        gimp.run("median", result)
    image.remove_layer(source)
    with pytest.raises(ProcedureError, match="layer mask"):
        repeat(gimp, "median", image)


def test_snap_selection_goes_back_to_the_source_or_names_the_mask(gimp):
    y, x = np.ogrid[-60:60, -80:80]
    disc = np.hypot(x, y) < 36
    source = gimp.new_layer(np.where(disc, 200, 60).astype(np.uint8))
    image = source.get_image()
    gimp.select(image, 0, 0, 52, 30)
    result = gimp.run_filter("median", source)

    for left in (54, 49):  # the mask hides all of the lasso, and then all but a corner
        gimp.select(image, left, 26, 68, 64)
        with pytest.raises(ProcedureError, match="layer mask of “Median"):
            gimp.run("snap-selection", result)
    repeat(gimp, "snap-selection", image)

    assert np.mean((gimp.read_intensities(image.get_selection()) > 0.5) == disc) > 0.99
