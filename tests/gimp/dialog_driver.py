"""Drives Bipole's dialogs by keyboard."""

from pathlib import Path

import numpy as np
from catalogue import TITLES
from desktop import SHORTCUTS, wait_until

CANVAS = "GIMP$"
OK, CANCEL, RESET, PREVIEW, EDITABLE, PRESET = "alt+o", "alt+c", "alt+r", "alt+p", "alt+e", "alt+s"
OUTPUT, ADVANCED = "alt+u", "alt+a"
UNDO, REDO, REPEAT, RESHOW = "ctrl+z", "ctrl+y", "ctrl+f", "ctrl+shift+f"


class DialogDriver:
    """Drives the dialogs for one open image."""

    def __init__(self, gimp, desktop):
        self.gimp, self.desktop = gimp, desktop
        self.display = None
        self.select_filter("segment")

    def select_filter(self, name):
        self.shortcut, self.dialog = SHORTCUTS[name], f"^{TITLES.get(name, name.title().replace('-', ' '))}$"
        self.presets = self.gimp.directory / f"profile/plug-in-settings/bipole-{name}.presets"

    def open_image(self, pixels):
        self.show(self.gimp.new_layer(pixels, name="Subject"))

    def show(self, source):
        self.source, self.image = source, source.get_image()
        self.image.clean_all()
        self.display = self.gimp.api.Display.new(self.image)

    def close_image(self):
        if self.desktop.find_windows(self.dialog):
            self.close_dialog(CANCEL)
        self.display.delete()

    def delete_last_values(self):
        for file in self.presets.parent.glob("*.last"):
            file.unlink()

    def open_dialog(self, *keys):
        """Waits for the first preview, and then presses `keys`."""
        layers = len(self.image.get_layers())
        self.desktop.press(CANVAS, self.shortcut)
        wait_until(lambda: len(self.image.get_layers()) > layers)
        self.press(*keys)

    def press(self, *keys):
        self.desktop.press(self.dialog, *keys)

    def close_dialog(self, key):
        """Returns once the plug-in has ended, and so has saved its settings. It must leave no hidden image."""
        (process,) = self.desktop.xdotool("getwindowpid", self.desktop.focus(self.dialog))
        self.press(key)
        wait_until(lambda: not Path("/proc", process).exists() and self.gimp.api.get_images() == [self.image])

    def write_preset(self, **parameters):
        self.presets.parent.mkdir(exist_ok=True)
        self.presets.write_text("[Mine]\n" + "".join(f"{key}={value}\n" for key, value in parameters.items()))

    def wait_for_pixels(self, pixels):
        wait_until(lambda: np.array_equal(self.gimp.read_visible(self.image), pixels))
