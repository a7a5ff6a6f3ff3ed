"""The real dialog in the real GIMP, driven by keyboard under Xvfb."""

import numpy as np
import pytest
from desktop import start_desktop, wait_until
from dialog_driver import (
    CANCEL,
    CANVAS,
    EDITABLE,
    OK,
    OUTPUT,
    PRESET,
    PREVIEW,
    REDO,
    REPEAT,
    RESET,
    RESHOW,
    UNDO,
    DialogDriver,
)
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage


def test_preview_becomes_the_result_in_one_undo_step(driver, photograph, run_command):
    driver.open_image(photograph)
    driver.write_preset(regions=6, device="cpu")
    six_regions = run_command("segment", photograph, regions=6, device="cpu")

    driver.open_dialog(PRESET, "Down")
    driver.wait_for_pixels(six_regions)
    driver.press(RESET)
    driver.wait_for_pixels(run_command("segment", photograph))
    driver.press(PRESET, "Down")
    driver.wait_for_pixels(six_regions)
    driver.press(PREVIEW)
    driver.wait_for_pixels(photograph)
    driver.press(PREVIEW)
    driver.close_dialog(OK)

    assert len(driver.image.get_layers()) == 2
    assert driver.image.is_dirty()
    assert_array_equal(driver.gimp.read_visible(driver.image), six_regions)

    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: driver.image.get_layers() == [driver.source])
    assert not driver.image.is_dirty()

    # The settings are remembered, and Cancel keeps the clean state and even the step that can be redone.
    driver.open_dialog()
    driver.wait_for_pixels(six_regions)
    driver.close_dialog(CANCEL)
    assert driver.image.get_layers() == driver.image.get_selected_layers() == [driver.source]
    assert not driver.image.is_dirty()
    driver.desktop.press(CANVAS, REDO)
    driver.wait_for_pixels(six_regions)


def test_preset_is_saved_under_any_name(driver, photograph):
    driver.open_image(photograph)
    driver.write_preset(regions=6)

    driver.open_dialog(PRESET, "Down", "ctrl+a")
    driver.desktop.type("<b>[100%]")
    driver.press("Return")
    wait_until(lambda: "[%3Cb%3E%5B100%25%5D]" in driver.presets.read_text())
    driver.close_dialog(CANCEL)

    assert driver.presets.read_text().count("regions=6\n") == 2


def test_editable_result_under_a_selection_is_one_undo_step(driver, photograph):
    driver.open_image(photograph)
    driver.gimp.select(driver.image, 10, 10, 90, 80)

    driver.open_dialog(EDITABLE)
    driver.close_dialog(OK)
    assert [live.get_operation_name() for live in driver.image.get_layers()[0].get_filters()] == ["bipole:segment"]

    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: driver.image.get_layers() == [driver.source])
    assert driver.gimp.api.Selection.bounds(driver.image) == [True, True, 10, 10, 100, 90]


def test_editable_filter_follows_paint_and_undo_after_xcf(driver, photograph, run_command, tmp_path):
    def get_lines(pixels):
        return run_command("canny", pixels).repeat(3, axis=2)

    driver.open_image(photograph)
    driver.select_filter("canny")
    driver.open_dialog(EDITABLE)
    driver.close_dialog(OK)
    reopened = driver.gimp.reopen(driver.image, tmp_path / "live.xcf")
    driver.display.delete()
    driver.show(reopened.get_layers()[0])
    driver.wait_for_pixels(get_lines(photograph))

    assert driver.gimp.api.pencil(driver.source, [20, 110, 140, 70])
    driver.gimp.api.displays_flush()  # which enables Undo
    painted = driver.gimp.read_pixels(driver.source)
    assert not np.array_equal(get_lines(painted), get_lines(photograph))
    driver.wait_for_pixels(get_lines(painted))

    driver.desktop.press(CANVAS, UNDO)
    driver.wait_for_pixels(get_lines(photograph))


def test_preview_of_a_ring_with_a_gap_is_exact_when_zoomed_out(driver, run_command):
    y, x = np.ogrid[-1000:1000, -1000:1000]
    ring = np.where((abs(np.hypot(x, y) - 700) < 6) & ((y != 0) | (x < 0)), 0, 255).astype(np.uint8)
    driver.open_image(ring)
    driver.write_preset(regions=2, result="outlines", device="cpu")
    expected = run_command("segment", ring, regions=2, result="outlines", device="cpu").repeat(3, axis=2)

    driver.desktop.press(CANVAS, "shift+3")  # 25%
    driver.open_dialog(PRESET, "Down")
    driver.wait_for_pixels(expected)
    driver.close_dialog(OK)

    assert expected.any()
    assert_array_equal(driver.gimp.read_visible(driver.image), expected)


def test_preset_holds_a_colour(driver, photograph, run_command):
    driver.open_image(photograph)
    driver.select_filter("canny")
    driver.write_preset(colour="#20c060", device="cpu")

    driver.open_dialog(PRESET, "Down")
    driver.wait_for_pixels(run_command("canny", photograph, colour="#20c060", device="cpu"))
    driver.press("ctrl+a")
    driver.desktop.type("Copy")
    driver.press("Return")
    wait_until(lambda: driver.presets.read_text().count("colour=#20c060\n") == 2)
    driver.close_dialog(CANCEL)


@pytest.mark.parametrize("output", ["selection", "mask", "paths"])
def test_other_outputs_are_previewed_and_are_one_undo_step(driver, photograph, output):
    def get_state():
        selected = driver.gimp.read_pixels(driver.image.get_selection(), 1).sum()
        return (
            len(driver.image.get_layers()),
            selected,
            bool(driver.source.get_mask()),
            len(driver.image.get_paths()),
        )

    driver.open_image(photograph)
    driver.select_filter("canny")
    driver.gimp.select(driver.image, 10, 10, 90, 80)
    driver.image.clean_all()
    before = get_state()

    driver.open_dialog(OUTPUT, *["Down"] * {"selection": 1, "mask": 2, "paths": 3}[output])
    wait_until(lambda: get_state() == (1 + (output == "selection"), before[1], output == "mask", output == "paths"))
    driver.close_dialog(OK)
    assert get_state() != before
    assert driver.image.get_layers() == [driver.source]

    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: get_state() == before)
    assert not driver.image.is_dirty()

    driver.desktop.press(CANVAS, driver.shortcut)  # the output is remembered
    wait_until(lambda: get_state() != before)
    driver.close_dialog(CANCEL)
    assert get_state() == before
    assert not driver.image.is_dirty()


def test_numbers_that_the_image_cannot_hold_are_previewed_from_black_to_white(driver, photograph):
    grey = photograph[..., 1]
    driver.open_image(grey)
    driver.select_filter("sobel")
    driver.write_preset(units="data", result="x")
    slope = ndimage.sobel(grey.astype(float), 1, mode="nearest")
    stretched = 255 * (slope - slope.min()) / np.ptp(slope)

    driver.open_dialog(PRESET, "Down")
    wait_until(lambda: np.allclose(driver.gimp.read_visible(driver.image, 1)[..., 0], stretched, atol=1))
    driver.close_dialog(CANCEL)


@pytest.mark.parametrize(
    ("name", "slow"),
    [("segment", {"working-size": 0, "convolution": "direct"}), ("zones", {"clusters": 8, "neighbours": 256})],
)
def test_slow_work_can_be_cancelled_after_ok(driver, photograph, name, slow):
    driver.open_image(np.asarray(Image.fromarray(photograph).resize((4000, 3000))))
    driver.select_filter(name)
    driver.write_preset(device="cpu", **slow)

    driver.desktop.press(CANVAS, driver.shortcut)
    driver.press(PRESET, "Down", OK)
    driver.close_dialog(CANCEL)

    assert driver.image.get_layers() == [driver.source]
    assert not driver.image.is_dirty()


def test_snapped_selection_is_previewed_and_is_one_undo_step(driver):
    y, x = np.ogrid[-60:60, -80:80]
    driver.open_image(np.where(np.hypot(x, y) < 36, 200, 60).astype(np.uint8))
    driver.select_filter("snap-selection")
    driver.gimp.select(driver.image, 49, 26, 68, 64)
    driver.image.clean_all()
    initial_selection = driver.gimp.api.Selection.bounds(driver.image)

    driver.open_dialog()
    assert driver.gimp.api.Selection.bounds(driver.image) == initial_selection
    driver.close_dialog(OK)
    assert driver.gimp.api.Selection.bounds(driver.image) != initial_selection
    assert driver.image.get_layers() == [driver.source]

    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: driver.gimp.api.Selection.bounds(driver.image) == initial_selection)
    assert not driver.image.is_dirty()


def test_snap_selection_takes_a_lasso_that_is_drawn_while_it_is_open(driver):
    y, x = np.ogrid[-60:60, -160:160]
    balls = np.where(np.hypot(abs(x) - 80, y) < 36, 200, 60).astype(np.uint8)
    driver.open_image(balls)
    driver.select_filter("snap-selection")
    driver.desktop.press(CANVAS, driver.shortcut)
    driver.press(OK)  # which has nothing to accept

    for left in (49, 209):
        driver.desktop.xdotool("mousemove", "0", "0")
        driver.gimp.select(driver.image, left, 26, 68, 64)
        driver.desktop.xdotool("mousemove", "--window", driver.desktop.focus(driver.dialog), "3", "3")
        wait_until(lambda middle=left + 31: driver.gimp.read_visible(driver.image)[60, middle, 0] > 200)
    driver.desktop.xdotool("mousemove", "0", "0")
    driver.close_dialog(OK)

    assert (
        np.mean((driver.gimp.read_intensities(driver.image.get_selection()) > 0.5) == ((balls > 100) & (x > 0)))
        > 0.995
    )


def test_repeat_and_reshow_take_the_last_settings(driver, photograph, run_command):
    driver.open_image(photograph)
    driver.select_filter("median")
    driver.write_preset(radius=4)
    once = run_command("median", photograph, radius=4)
    twice = run_command("median", once, radius=4)
    driver.open_dialog(PRESET, "Down")
    driver.close_dialog(OK)

    driver.desktop.press(CANVAS, RESHOW)
    driver.wait_for_pixels(twice)
    driver.close_dialog(CANCEL)
    driver.desktop.press(CANVAS, REPEAT)
    wait_until(lambda: len(driver.image.get_layers()) == 3 and driver.gimp.api.get_images() == [driver.image])
    assert_array_equal(driver.gimp.read_visible(driver.image), twice)


@pytest.fixture
def managed_driver(needs_desktop, needs, tmp_path_factory, plug_in_build):
    """In a GIMP of its own under a window manager, without which no window can take the keyboard from another."""
    with start_desktop(tmp_path_factory.mktemp("managed"), plug_in_build, needs("openbox")) as both:
        driver = DialogDriver(*both)
        yield driver
        driver.close_image()


def test_dialog_keeps_the_keyboard_from_one_preview_to_the_next(managed_driver, photograph, run_command):
    driver = managed_driver
    strength = run_command("stages", photograph).repeat(3, 2)
    driver.open_image(photograph)
    driver.select_filter("stages")
    driver.write_preset(stage="type2")
    driver.open_dialog(PRESET, "Down")

    def shows_another_preview():
        seen = driver.gimp.read_visible(driver.image)
        return not np.array_equal(seen, strength) and not np.array_equal(seen, photograph)

    wait_until(shows_another_preview)
    wait_until(lambda: driver.desktop.xdotool("getwindowfocus") == driver.desktop.find_windows(driver.dialog))


def test_layers_of_regions_are_previewed_as_one_and_are_one_undo_step(driver, photograph):
    driver.open_image(photograph)
    driver.write_preset(result="layers", regions=4)

    driver.open_dialog(PRESET, "Down")
    wait_until(lambda: len(np.unique(driver.gimp.read_visible(driver.image))) == 4)
    driver.close_dialog(OK)
    assert len(driver.image.get_layers()) == 5

    driver.desktop.press(CANVAS, UNDO)
    wait_until(lambda: driver.image.get_layers() == [driver.source])
