"""One preview after another, for the tests of endurance and the benchmark."""

import time

from desktop import TIMEOUT_SECONDS
from dialog_driver import CANVAS, PRESET


def open_with_two_presets(driver, *presets):
    """Opens the dialog. Returns a function that takes the other preset, and waits until its preview is a layer."""
    driver.presets.parent.mkdir(exist_ok=True)
    groups = ("".join(f"{key}={value}\n" for key, value in preset.items()) for preset in presets)
    driver.presets.write_text("[First]\n{}[Second]\n{}".format(*groups))
    driver.desktop.press(CANVAS, driver.shortcut)
    driver.press(PRESET, "Down")
    keys = ["Up", "Down"]

    def wait_for_layers(shown):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (layers := driver.image.get_layers()) in (shown, [driver.source]):
            assert time.monotonic() < deadline, "no preview came"
            time.sleep(0.002)
        return layers

    def switch_preset():
        shown = wait_for_layers(None)
        keys.reverse()
        driver.desktop.xdotool("key", "--delay", "0", keys[0])
        wait_for_layers(shown)

    return switch_preset
