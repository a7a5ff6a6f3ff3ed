"""Directories, several inputs and chains."""

import os
import re
import subprocess

import numpy as np
import pytest
import tifffile
from PIL import Image
from sample_files import (
    fill_directory,
    list_visible,
    load,
    load_images,
    make_icc_profile,
    make_noise,
    make_two_halves,
    save,
)


def test_no_two_inputs_share_an_output(bipole, tmp_path):
    (tmp_path / "other").mkdir()
    outputs = {
        "a.jpg": "a.jpg.png",
        "a.png": "a.png.png",
        "b.jpg": "b.png",
        "other/a.jpg": "a.jpg-2.png",
        "A.JPG": "A.JPG-3.png",
        "a.png.tif": "a.png-2.png",
        "c.d.tif": "c.d.png",
        "e.webp": "e.png",
    }
    for number, name in enumerate(outputs):
        save(tmp_path / name, make_two_halves(width=20 + number))

    finished = bipole("contours", *outputs, "-o", "new/results", cwd=tmp_path)
    widths = {path.name: load(path).shape[1] for path in (tmp_path / "new/results").glob("*.png")}
    assert widths == {name: 20 + number for number, name in enumerate(outputs.values())}
    assert [line.split(":")[0] for line in finished.stdout.splitlines()] == [
        f"new/results/{name}" for name in outputs.values()
    ]


def test_a_bad_file_is_reported_and_the_rest_go_on(bipole, image_file, tmp_path):
    (tmp_path / "cut.png").write_bytes(image_file.read_bytes()[:-30])
    finished = bipole("contours", "gone.png", "cut.png", image_file, "-o", "results", cwd=tmp_path, status=1)
    missing, cut = finished.stderr.splitlines()
    assert "gone.png: No such file" in missing
    assert "cut.png: the file is cut short" in cut
    assert list_visible(tmp_path / "results") == ["picture.png"]


def test_a_result_does_not_replace_a_later_input(bipole, image_file, tmp_path):
    save(tmp_path / "first.jpg", make_two_halves())
    (tmp_path / "results").mkdir()
    existing_file = save(tmp_path / "results/first.png", make_noise(8, 8))
    (tmp_path / "later.png").symlink_to(existing_file)
    bipole("contours", "first.jpg", "later.png", "-o", "results", "--overwrite", cwd=tmp_path, status=1)
    np.testing.assert_array_equal(load(existing_file), make_noise(8, 8))


def test_the_format_follows_the_result_unless_one_is_named(bipole, image_file, tmp_path):
    tifffile.imwrite(tmp_path / "float.tif", make_noise(8, 8, dtype=np.float32))
    bipole("contours", image_file, "float.tif", "-o", "chosen", cwd=tmp_path)
    bipole("contours", image_file, "-o", "named/", "--format", "webp", cwd=tmp_path)
    assert list_visible(tmp_path / "chosen") == ["float.tif", "picture.png"]
    assert list_visible(tmp_path / "named") == ["picture.webp"]


def test_an_image_comes_out_of_a_batch_as_it_does_alone(bipole, image_file, device, tmp_path):
    others = [save(tmp_path / f"{number}.png", make_noise(40, 50 + number, 3)) for number in range(8)]
    bipole("segment", *others, image_file, "-o", tmp_path / "batch", "--device", device)
    bipole("segment", image_file, "-o", tmp_path / "alone.png", "--device", device)
    assert (tmp_path / "batch/picture.png").read_bytes() == (tmp_path / "alone.png").read_bytes()


def test_a_directory_gives_its_images_under_any_name_and_nothing_else(bipole, tmp_path):
    source = tmp_path / "in"
    (source / "deeper.png").mkdir(parents=True)
    save(source / "deeper.png/unseen.png", make_two_halves())
    kinds = {"UPPER.JPG": "JPEG", "bare": "PNG", "wrong.dat": "WEBP", ".hidden": "GIF", "10.TiF": "TIFF"}
    kinds |= {"9.x": "PPM", "caf\udce9 [1]\n.png": "PNG", "-o.png": "JPEG", "a.tif.ovr": "TIFF"}
    for name, kind in kinds.items():
        save(source / name, make_two_halves(), format=kind)
    for name in ("notes.txt", "._UPPER.JPG", ".DS_Store", "Thumbs.db"):
        (source / name).write_text("BMW and other words")
    os.mkfifo(source / "pipe.png")

    finished = bipole("sobel", "in", "-o", "out", cwd=tmp_path)
    stems = ["-o", ".hidden", "9", "10", "UPPER", "bare", "caf\udce9 [1]\n", "wrong"]
    assert set(load_images(tmp_path / "out")) == {f"{stem}.png" for stem in stems}
    assert finished.stdout.splitlines() == [f"out/{stem}.png".replace("\n", "?") for stem in stems]
    assert finished.stderr == ""


def test_each_bad_file_of_a_directory_gets_the_reason_that_it_gets_alone(bipole, tmp_path):
    source = fill_directory(tmp_path / "in", 12)
    for number, suffix in enumerate(["jpg", "png", "webp", "tif"] * 3):
        path = save(source / f"bad{number}.{suffix}", make_noise(99, 99, 3))
        path.write_bytes(path.read_bytes()[:-900])
    (source / "empty.jpg").touch()
    (source / "link.png").symlink_to("gone")

    error_lines = bipole("median", "in", "-o", "out", cwd=tmp_path, status=1).stderr.splitlines()
    assert len(error_lines) == 14
    assert len(list_visible(tmp_path / "out")) == 12
    for name in ("bad0.jpg", "bad1.png", "bad2.webp", "bad3.tif", "empty.jpg", "link.png"):
        assert bipole("median", f"in/{name}", "-o", "a.png", cwd=tmp_path, status=1).stderr.strip() in error_lines


def test_rotated_and_profiled_images_come_out_of_a_directory_as_they_do_alone(bipole, device, tmp_path):
    source, exif = fill_directory(tmp_path / "in", 4), Image.Exif()
    exif[0x0112] = 6
    save(source / "turned.jpg", make_noise(20, 30, 3), exif=exif)
    save(source / "deep.png", make_noise(20, 30, dtype=np.uint16))
    Image.fromarray(make_noise(20, 30, 3)).convert("CMYK").save(source / "inks.jpg")
    Image.fromarray(make_noise(20, 30, 3)).quantize(9).save(source / "palette.png")
    for gamma in (1.8, 2.2):
        save(source / f"wide{gamma}.png", make_noise(20, 30, 3), icc_profile=make_icc_profile(gamma))

    bipole("sobel", source, "-o", tmp_path / "out", "--device", device)
    for path in source.glob("[a-z]*"):
        bipole("sobel", path, "-o", tmp_path / "alone.png", "--device", "cpu")
        assert (tmp_path / f"out/{path.stem}.png").read_bytes() == (tmp_path / "alone.png").read_bytes()


@pytest.mark.usefixtures("needs_gdal")
def test_a_cube_in_a_directory_is_one_image_and_keeps_its_two_files(bipole, tmp_path):
    source = fill_directory(tmp_path / "in", 6)
    bipole("median", source, "-o", tmp_path / "cubes", "--format", "img", "--radius", 1)
    (tmp_path / "cubes/0.txt").write_text("notes")
    assert len(bipole("median", "cubes", "-o", "out", "--format", "img", cwd=tmp_path).stdout.splitlines()) == 12
    assert list_visible(tmp_path / "out") == [
        f"{number}.{suffix}" for number in range(6) for suffix in ("hdr", "img")
    ]
    (tmp_path / "out/0.hdr").rename(tmp_path / "out/0.img.hdr")
    bipole("sobel", "cubes", "-o", "out", "--format", "img", "--overwrite", cwd=tmp_path)
    assert "bands   = 1" in (tmp_path / "out/0.img.hdr").read_text()
    assert bipole("sobel", "cubes", "-o", "out", "--format", "img", cwd=tmp_path).stdout == ""


def test_a_directory_can_be_a_stack(bipole, tmp_path):
    (tmp_path / "in").mkdir()
    for number in (2, 10, 1):
        save(tmp_path / f"in/B{number}.png", np.full((4, 4), number, np.uint8))
    bipole("median", "in", "--stack", "-o", "stack.png", cwd=tmp_path)
    assert load(tmp_path / "stack.png")[0, 0].tolist() == [1, 2, 10]


@pytest.mark.parametrize(
    "chain",
    [
        "median --radius 3 --then canny --sigma 1",
        "sobel --then median --radius 1 --then laplacian --style transparent",
        "surfaces --then segment --regions 5 --result labels --then median",
        "median --then sobel --units data --then median",
    ],
)
def test_a_chain_equals_its_filters_one_after_another(bipole, device, tmp_path, chain):
    between = source = save(tmp_path / "source.png", make_noise(5, 6, 3).repeat(8, 0).repeat(8, 1))
    for number, step in enumerate(chain.split(" --then ")):
        bipole(*step.split(), between, "-o", between := tmp_path / f"{number}.tif", "--device", "cpu")
    finished = bipole(*chain.split(), source, "-o", tmp_path / "chain.tif", "--device", device, "--timing")
    assert f"device={device}" in finished.stderr
    assert len(np.unique(tifffile.imread(between))) > 1
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "chain.tif"), tifffile.imread(between))


def test_a_terminal_gets_a_progress_bar(command, tmp_path):
    terminal, other_end = os.openpty()
    call = [*command, "median", fill_directory(tmp_path / "in", 3), "-o", tmp_path / "out"]
    subprocess.run(call, stdout=subprocess.DEVNULL, stderr=other_end, check=True, env=os.environ | {"LC_ALL": "C"})
    shown = os.read(terminal, 4096).decode()
    assert re.search(r"\[#{20} {10}\] 2 of 3, \d+:\d\d left", shown)
    assert shown.endswith("\r\x1b[K")


def test_inputs_of_one_name_are_numbered_around_existing_names(bipole, image_file, tmp_path):
    other = save(tmp_path / "picture.png-3.png", make_two_halves())
    bipole("median", image_file, other, image_file, image_file, image_file, "-o", tmp_path / "out")
    assert set(list_visible(tmp_path / "out")) == {f"picture.png{end}.png" for end in ("", "-2", "-3", "-4", "-5")}


def test_result_names_are_shortened_to_the_file_name_limit(bipole, tmp_path):
    sources = [save(tmp_path / ("n" * 251 + suffix), make_two_halves()) for suffix in (".png", ".jpg")]
    bipole("median", *sources, "-o", tmp_path / "out")
    assert [len(name) for name in list_visible(tmp_path / "out")] == [255, 255]


def save_images(directory, names):
    directory.mkdir()
    for index, name in enumerate(names):
        save(directory / name, np.roll(make_noise(8, 9), index))


ZONES = ["zones", "in", "--limits=48:255", "--confidence=false"]


@pytest.mark.parametrize(
    "names", [["a.png", "b.png", "c.png"], ["A1.png", "B1.png", "B2.png"], ["may_B4.png", "june_B4.png"]]
)
def test_zones_does_not_stack_unrelated_images_by_default(bipole, assert_fails, tmp_path, names):
    save_images(tmp_path / "in", names)
    assert re.search("--stack.*--no-stack", assert_fails(*ZONES, "-o", "out/", status=2))
    bipole(*ZONES, "-o", "each/", "--no-stack", cwd=tmp_path)
    bipole(*ZONES, "-o", "stacked/", "--stack", cwd=tmp_path)
    bipole(*ZONES, "-o", "stacked.png", cwd=tmp_path)
    assert list_visible(tmp_path / "each") == sorted(names)
    assert list(load_images(tmp_path / "stacked").values()) == [(tmp_path / "stacked.png").read_bytes()]


@pytest.mark.parametrize(
    "names",
    [
        ["LC09_L1TP_B2.png", "LC09_L1TP_B10.png"],
        ["T33_B04_10m.png", "T33_B8A_10m.png"],
        ["band1.png", "band2.png"],
        ["red.png", "NIR.png"],
        ["caf\udce9-560nm.png", "caf\udce9-865nm.png"],
    ],
)
def test_zones_stacks_the_band_files_of_one_scene(bipole, tmp_path, names):
    save_images(tmp_path / "in", names)
    assert "bands of one scene" in bipole(*ZONES, "-o", "out/", cwd=tmp_path).stderr
    assert len(list_visible(tmp_path / "out")) == 1
