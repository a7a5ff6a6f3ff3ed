"""The real dialog, driven for a long time and concurrently with scripts."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from desktop import start_desktop
from dialog_driver import DialogDriver
from mock_gpu import install_mock_gpu
from numpy.testing import assert_array_equal
from previews import open_with_two_presets

PREVIEWS, WARM_UP_PREVIEWS = 1000, 100
# GIMP and libgimp keep a few kilobytes for the images and filters of each preview. One plane of pixels has 23.
MAX_GROWTH = 8000
FEW_REGIONS, MANY_REGIONS = ({"regions": count, "device": "cuda"} for count in (4, 30))


@pytest.fixture(scope="module")
def mock_session(needs_desktop, tmp_path_factory, plug_in_build):
    directory = tmp_path_factory.mktemp("endurance")
    control, variables = install_mock_gpu(directory, plug_in_build)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        with start_desktop(directory, plug_in_build) as both:
            patch.undo()
            yield both, control


@pytest.fixture
def driver(mock_session, photograph):
    driver = DialogDriver(*mock_session[0])
    driver.open_image(photograph)
    yield driver
    driver.close_image()


def get_resident_bytes(process):
    return 1024 * int(Path("/proc", process, "status").read_text().split("RssAnon:")[1].split()[0])


def test_thousand_previews_leak_nothing(mock_session, driver):
    switch, desktop, control = (
        open_with_two_presets(driver, FEW_REGIONS, MANY_REGIONS),
        driver.desktop,
        mock_session[1],
    )
    processes = [
        desktop.xdotool("getwindowpid", *desktop.find_windows(title))[0] for title in ("GIMP$", driver.dialog)
    ]

    def read_counters_after(previews):
        for _ in range(previews):
            switch()
        return (
            control.held_blocks,
            len(driver.gimp.api.get_images()),
            np.array([*map(get_resident_bytes, processes)]),
        )

    *held_before, resident_before = read_counters_after(WARM_UP_PREVIEWS)
    *held, resident = read_counters_after(PREVIEWS)
    print(f"GIMP and the dialog grew by {resident - resident_before} bytes")

    assert held == held_before
    assert control.device_bytes == 0
    assert max(resident - resident_before) < MAX_GROWTH * PREVIEWS


def test_script_and_dialog_at_once_each_get_their_own_result(driver, photograph, run_command):
    gimp = driver.gimp
    other = gimp.new_layer(photograph[::-1].copy())
    expected = gimp.read_pixels(gimp.run_filter("median", other, device="cuda"))
    open_with_two_presets(driver, FEW_REGIONS, MANY_REGIONS)

    keys = ["xdotool", "key", "--delay", "60", *["Down", "Up"] * 30, "Down"]
    runs = 0
    with subprocess.Popen(keys, env={"DISPLAY": driver.desktop.display}) as typing:
        while typing.poll() is None:
            assert_array_equal(gimp.read_pixels(gimp.run_filter("median", other, device="cuda")), expected)
            runs += 1

    assert runs > 0
    driver.wait_for_pixels(run_command("segment", photograph, regions=30))
    other.get_image().delete()
