"""GIMP with its windows, on a screen of its own, and keyboard input."""

import contextlib
import os
import string
import subprocess
import time

import pytest
from catalogue import TITLES
from harness import start_gimp

PROGRAMS = ("gimp", "Xvfb", "xdotool")
TIMEOUT_SECONDS = 60
BUTTON_SECONDS = 0.3  # GTK acts on a button's key a quarter of a second after it reads it
SCREEN = (1366, 768)  # a small laptop's
LETTERS = dict(zip([*TITLES, "batch", "open-bands", "export-bands"], string.ascii_lowercase, strict=False))
SHORTCUTS = {name: f"ctrl+alt+shift+{letter}" for name, letter in LETTERS.items()}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "GIMP did not get there"
        time.sleep(0.02)
    return outcome


class Desktop:
    def __init__(self, display):
        self.display = display
        self.xlib = pytest.importorskip("Xlib.display")
        self.server = self.xlib.Display(display)
        self.server.screen().root.change_attributes(event_mask=self.xlib.X.SubstructureNotifyMask)
        self.pings = 0

    def xdotool(self, *arguments):
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.run(
            ["xdotool", *arguments], env=environment, capture_output=True, text=True
        ).stdout.split()

    def find_windows(self, title):
        return self.xdotool("search", "--onlyvisible", "--name", title)

    def focus(self, title):
        (window,) = wait_until(lambda: self.find_windows(title))
        self.xdotool("windowfocus", "--sync", window)
        return window

    def get_xlib_window(self, window):
        """Xlib's view of it."""
        return self.server.create_resource_object("window", int(window))

    def sync_window(self, window, title):
        """Returns once the window has read all that was sent to it, or has closed."""
        self.pings += 1
        ping = [self.server.intern_atom("_NET_WM_PING"), self.pings, int(window), 0, 0]
        target = self.get_xlib_window(window)
        message = self.xlib.event.ClientMessage(
            window=target, client_type=self.server.intern_atom("WM_PROTOCOLS"), data=(32, ping)
        )
        target.send_event(message, onerror=self.xlib.error.CatchError())
        self.server.sync()

        def is_answered():
            events = [self.server.next_event() for _ in range(self.server.pending_events())]
            return any(event.type == message.type and list(event.data[1]) == ping for event in events)

        wait_until(lambda: is_answered() or window not in self.find_windows(title))

    def press(self, title, *keys):
        """Each key takes effect before the next is sent, however busy the window is."""
        window = self.focus(title)
        for key in keys:
            self.xdotool("key", key)
            self.sync_window(window, title)
            time.sleep(BUTTON_SECONDS)
            self.sync_window(window, title)

    def type(self, text):
        self.xdotool("type", "--delay", "30", text)


@contextlib.contextmanager
def run_in_background(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def start_desktop(directory, build, window_manager=None):
    """Yields GIMP's session and the desktop."""
    (directory / "profile").mkdir()
    (directory / "profile/shortcutsrc").write_text(
        "(file-version 1)\n"
        + "".join(f'(action "bipole-{name}" "<Primary><Alt><Shift>{key}")\n' for name, key in LETTERS.items())
    )
    (directory / "two-threads").write_text("(num-processors 2)\n")  # so that slow work is slow on any machine

    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*SCREEN), "-nolisten", "tcp"]
    program = ["gimp", "--new-instance", "--no-splash", "--no-fonts", "--system-gimprc", directory / "two-threads"]
    with contextlib.ExitStack() as stack:
        screen = stack.enter_context(run_in_background(server, stdout=subprocess.PIPE, text=True))
        display = f":{screen.stdout.readline().strip()}"
        desktop = Desktop(display)
        variables = {"DISPLAY": display, "GDK_BACKEND": "x11", "NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "memory"}
        if window_manager:
            stack.enter_context(
                run_in_background([window_manager], env=os.environ | variables | {"XDG_CACHE_HOME": str(directory)})
            )
        yield stack.enter_context(start_gimp(directory, build, program, **variables)), desktop
