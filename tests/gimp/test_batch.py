"""`bipole-batch` from scripts, and its dialog."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from desktop import wait_until
from dialog_driver import CANCEL, CANVAS
from harness import CONSOLE, ProcedureError, make_profile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

CHAIN = "median --radius 3 --then canny --colour 203080"


@pytest.fixture
def directory(tmp_path, photograph):
    (tmp_path / "in").mkdir()
    for name, pixels in {"a.jpg": photograph, '<b>a&b "c" #1?.png': photograph[::-1]}.items():
        Image.fromarray(pixels).save(tmp_path / "in" / name)
    (tmp_path / "in/notes.txt").write_text("words")
    return tmp_path / "in"


@pytest.fixture
def batch(gimp, directory):
    def run(filters, session=gimp, **arguments):
        before = session.api.get_images()
        try:
            arguments = {
                "input": str(directory),
                "output": str(directory.parent / "out"),
                "filters": filters,
            } | arguments
            return session.call("bipole-batch", **arguments)
        finally:
            assert session.api.get_images() == before

    return run


def load_images(directory):
    return {path.name: path.read_bytes() for path in directory.glob("*.png")}


def save_as(gimp, layer, path):
    gimp.api.file_save(gimp.api.RunMode.NONINTERACTIVE, layer.get_image(), gimp.file(path))


def test_it_writes_what_the_command_does_and_either_resumes_the_other(batch, bipole, directory, device, tmp_path):
    values = batch(CHAIN, report=True, device=device)
    assert (values["made"], values["kept"], values["page"]) == (2, 0, f"{tmp_path}/out/index.html")
    bipole(*CHAIN.split(), directory, "-o", tmp_path / "command")
    assert load_images(tmp_path / "out") == load_images(tmp_path / "command")
    assert bipole(*CHAIN.split(), directory, "-o", tmp_path / "out").stdout == ""
    assert batch(CHAIN, output=str(tmp_path / "command"))["kept"] == 2


def test_a_bad_file_is_an_error_after_the_rest_are_done(batch, directory, tmp_path):
    (directory / "0.png").write_text("words")
    (directory / "1.jpg").write_bytes((directory / "a.jpg").read_bytes()[:-500])
    with pytest.raises(ProcedureError, match=r"(?s)Made: 2.*Failed: 2.*0\.png: .*1\.jpg: the file is cut short"):
        batch("sobel")
    assert len(load_images(tmp_path / "out")) == 2


@pytest.mark.parametrize(
    ("filters", "arguments", "cause"),
    [
        ("", {}, "Add a filter"),
        ("blur", {}, "no filter 'blur'"),
        ("median --radius -1", {}, "radius cannot be"),
        ("median other.png", {}, "cannot name inputs"),
        ("median", {"output": ""}, "Name a folder"),
        ("calibrate", {"format": "xcf"}, "XCF is for"),
    ],
)
def test_a_usage_error_writes_nothing(batch, tmp_path, filters, arguments, cause):
    with pytest.raises(ProcedureError, match=f"calling-error.*{cause}"):
        batch(filters, **arguments)
    assert not (tmp_path / "out").exists()


def test_it_reads_what_only_gimp_reads(batch, gimp, launcher, directory, photograph, run_command, tmp_path):
    if launcher:
        pytest.skip("the packed GIMP has no list of file types, and few loaders")
    layered = gimp.new_layer(photograph)
    gimp.new_layer(photograph[:50, :60] // 2, layered.get_image())
    gimp.new_layer(photograph // 9, layered.get_image()).set_visible(False)
    gimp.select(layered.get_image(), 0, 0, 9, 9)
    save_as(gimp, layered, directory / "layered.XCF")
    linear = gimp.new_layer(photograph.astype("uint16") * 257)
    linear.get_image().convert_precision(gimp.api.Precision.U16_LINEAR)
    save_as(gimp, linear, directory / "linear.xcf")
    Image.fromarray(photograph).save(directory / "old.tga")
    Image.fromarray(photograph).quantize(16).save(directory / "palette.tga")

    assert batch("sobel")["made"] == 6
    seen = {"layered": gimp.read_visible(layered.get_image()), "old": photograph}
    seen["palette"] = np.asarray(Image.open(directory / "palette.tga").convert("RGB"))
    for name, pixels in seen.items():
        assert_array_equal(np.atleast_3d(Image.open(tmp_path / f"out/{name}.png")), run_command("sobel", pixels))
    assert_allclose(
        np.atleast_3d(Image.open(tmp_path / "out/linear.png")) / 257, run_command("sobel", photograph), atol=1.5
    )
    with pytest.raises(ProcedureError, match=r"linear\.jpg: JPEG cannot hold 16-bit"):
        batch("median", format="jpg")


def test_xcf_has_the_source_and_a_layer_for_each_filter(
    batch, any_gimp, directory, photograph, run_command, tmp_path
):
    gimp = any_gimp
    Image.fromarray(photograph).save(directory / "plain.png")
    assert batch("median --radius 3 --then canny", gimp, format="xcf", report=True)["made"] == 3

    lines, clean, source = gimp.load(tmp_path / "out/plain.xcf").get_layers()
    assert_array_equal(gimp.read_pixels(source), photograph)
    assert_array_equal(gimp.read_pixels(clean), run_command("median", photograph, radius=3))
    assert_array_equal(gimp.read_pixels(lines, 1), run_command("canny", gimp.read_pixels(clean)))
    assert (tmp_path / "out/index.html").read_text().count("<article") == 3
    assert batch("median --radius 3 --then canny", gimp, format="xcf")["kept"] == 3


def test_xcf_is_upright_and_holds_regions_and_data(batch, gimp, directory, photograph, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(photograph).save(directory / "turned.jpg", exif=exif)
    batch("segment --regions 4 --result layers", input=str(directory / "turned.jpg"), format="xcf")
    image = gimp.load(tmp_path / "out/turned.xcf")
    assert (image.get_width(), image.get_height()) == photograph.shape[:2]
    assert len(image.get_layers()) == 1 + 4

    batch("sobel --units data --result x", input=str(directory / "turned.jpg"), format="xcf", report=True)
    (slopes,) = gimp.load(tmp_path / "out/turned.xcf").get_layers()
    assert gimp.read_values(slopes).min() < -100
    assert "its layers are left out" in gimp.read_log()


def test_analyses_take_gimps_files_and_stages_become_layers(batch, gimp, photograph, tmp_path):
    save_as(gimp, gimp.new_layer(photograph), source := tmp_path / "one.xcf")
    batch("calibrate --gain 2 --compress", input=str(source))
    assert_array_equal(tifffile.imread(tmp_path / "out/one.tif"), 2.0 * photograph)

    batch("stages --scale 1", input=str(source), format="xcf", report=True)
    *_, cells, original = gimp.load(tmp_path / "out/one.xcf").get_layers()
    assert cells.get_children()
    assert_array_equal(gimp.read_pixels(original), photograph)


def test_the_manuals_script(plug_in_build, checkout, launch, directory, tmp_path):
    (example,) = re.findall(r"```scheme\n(.*?)```", (checkout / "docs/batch.md").read_text(), re.DOTALL)
    directory.rename(tmp_path / "photos")
    call = ["--batch-interpreter", "plug-in-script-fu-eval", "-b", example, "--quit"]
    launch("env", "-C", tmp_path, *CONSOLE, *call, env=make_profile(tmp_path, plug_in_build))
    assert len(list(tmp_path.glob("lines/*.xcf"))) == 2


def close_when_idle(driver):
    """During a run, the button is Stop and has another key."""
    (process,) = driver.desktop.xdotool("getwindowpid", driver.desktop.focus(driver.dialog))
    wait_until(lambda: driver.press(CANCEL) or not driver.desktop.find_windows(driver.dialog))
    wait_until(lambda: not Path("/proc", process).exists())


def test_the_dialog_builds_a_chain_runs_it_and_remembers_it(driver, bipole, directory, photograph, tmp_path):
    driver.open_image(photograph)
    driver.select_filter("batch")
    driver.desktop.press(CANVAS, driver.shortcut)
    for key, path in (("alt+i", directory), ("alt+u", tmp_path / "out")):
        driver.press(key)
        driver.desktop.type(str(path))
    driver.press("alt+w", "alt+f")
    driver.desktop.xdotool("key", "End", "Return")
    driver.press("alt+r")
    wait_until((tmp_path / "out/index.html").exists)
    close_when_idle(driver)
    bipole("contours", "--then", "spectrum", directory, "-o", tmp_path / "command")
    assert load_images(tmp_path / "out") == load_images(tmp_path / "command")

    (tmp_path / "out/a.png").unlink()
    driver.desktop.press(CANVAS, driver.shortcut)
    driver.press("alt+r")
    wait_until((tmp_path / "out/a.png").exists)
    close_when_idle(driver)
    assert load_images(tmp_path / "out") == load_images(tmp_path / "command")


def test_batch_fails_while_the_command_writes_with_other_settings(batch, command, directory):
    os.mkfifo(directory.parent / "pipe.png")
    call = [*command, "median", "in/a.jpg", "pipe.png", "-o", "out"]
    with subprocess.Popen(call, cwd=directory.parent, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            with pytest.raises(ProcedureError, match="a batch with other settings"):
                batch("sobel")
        finally:
            process.terminate()
    batch("sobel")
    assert len(load_images(directory.parent / "out")) == 2


def test_zones_of_unrelated_images_needs_an_option(batch, directory):
    with pytest.raises(ProcedureError, match="--no-stack"):
        batch("zones --clusters 2")
    batch("zones --clusters 2 --no-stack")
    assert len(load_images(directory.parent / "out")) == 2
