"""The examples on the filters' pages, in docs/gimp.md and in docs/command.md, run as they are printed."""

import functools
import os
import re
import shlex
import shutil
import subprocess

import example_files
import geofiles
import numpy as np
import pytest
from catalogue import TITLES
from example_files import BALL, COUNTS, HEIGHTS, STRIPES
from harness import CONSOLE, find_warnings, make_profile
from manual import DOCS, find_examples, get_page
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from synthetic_scene import GROUND_TRUTH

INTERPRETERS = {"scheme": "plug-in-script-fu-eval", "python": "python-fu-eval"}
# These scripts end in a file that the command does not make, and have tests of their own.
UNLIKE_THE_COMMAND = {"snap-selection", "stages"}
# GIMP would take a GPU where the command does not, and some filters agree only within rounding.
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
INSIDE = np.s_[12:-12, 12:-12]


def read(path):
    """Rows, columns, and bands if there are several."""
    values = geofiles.read(path).ReadAsArray()
    return np.moveaxis(values, 0, 2) if values.ndim == 3 else values


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, photograph):
    return example_files.write_all(tmp_path_factory.mktemp("inputs"), photograph)


@pytest.fixture(scope="module")
def script_directory(tmp_path_factory, inputs, plug_in_build, launch):
    """The directory in which all scripts have run, in one GIMP for each language. `log` has what they printed."""
    directory = shutil.copytree(inputs, tmp_path_factory.mktemp("scripts") / "files")
    profile = make_profile(directory.parent, plug_in_build)
    pages = [DOCS / "gimp.md", *map(get_page, TITLES)]

    with open(directory / "log", "w") as log:
        for language, interpreter in INTERPRETERS.items():
            batch = [
                token for page in pages for script in find_examples(page, language) for token in ("-b", script)
            ]
            call = [*CONSOLE, "--batch-interpreter", interpreter, *batch, "--quit"]
            finished = launch("env", "-C", directory, *call, env=profile | NO_GPU)
            log.write(finished.stdout + finished.stderr)
    return directory


@pytest.fixture(scope="module")
def run_shell_examples(tmp_path_factory, inputs, command):
    """typed(NAME) is the directory in which a shell has run the commands of that filter's page, or of `page`."""

    @functools.cache
    def run(name, page=None):
        directory = shutil.copytree(inputs, tmp_path_factory.mktemp(name) / "files")
        lines = [f'bipole() {{ {shlex.join(command)} "$@"; }}', *find_examples(page or get_page(name), "sh")]
        subprocess.run(["bash", "-ec", "\n".join(lines)], cwd=directory, env=os.environ | NO_GPU, check=True)
        return directory

    return run


@pytest.mark.parametrize("name", [name for name in TITLES if name not in UNLIKE_THE_COMMAND])
def test_script_makes_what_the_first_command_makes(script_directory, run_shell_examples, name):
    file = re.search(r" -o (\S+)", find_examples(get_page(name), "sh")[0])[1]
    bipole_result, commands = (
        np.atleast_3d(read(script_directory / file)),
        np.atleast_3d(read(run_shell_examples(name) / file)),
    )

    colours = bipole_result[
        ..., : 1 if bipole_result.shape[2] < 3 else 3
    ]  # GIMP's exports may have alpha, and grey as RGB
    assert_array_equal(colours, np.broadcast_to(commands, colours.shape))


def test_scripts_get_no_warning_from_bipole_or_about_their_arguments(script_directory):
    log = (script_directory / "log").read_text()

    assert find_warnings(log) == []
    assert not re.search("Missing arg|deprecated", log)


def test_python_example_of_gimp_md(script_directory):
    lines = np.asarray(Image.open(script_directory / "lines.png").convert("L"))

    assert re.search(r"Contours \(.+\) on (cpu|cuda)", (script_directory / "log").read_text())
    assert np.unique(lines).tolist() == [0, 255]
    assert lines.mean() > 200


def test_examples_of_command_md(run_shell_examples):
    directory = run_shell_examples("command", DOCS / "command.md")
    (lines,) = find_examples(DOCS / "command.md", "sh")

    assert all((directory / output).exists() for output in re.findall(r" -o (\S+)", lines))
    assert read(directory / "labels.png").max() == 12
    assert (directory / "results/index.html").exists()
    assert read(directory / "clean.tif").shape == (*GROUND_TRUTH.shape, 5)
    assert len(list(directory.glob("reflectance/*.tif"))) == 3
    assert_array_equal(read(directory / "zones.tif"), GROUND_TRUTH)


def test_contours(run_shell_examples):
    ink, strength = (
        read(run_shell_examples("contours") / "contours.png") < 128,
        read(run_shell_examples("contours") / "strength.png"),
    )

    assert 0.02 < np.mean(ink) < 0.4
    assert strength[ink].mean() > 2 * strength[~ink].mean()


def test_segment(run_shell_examples):
    labels = read(run_shell_examples("segment") / "labels.png")

    assert len(Image.open(run_shell_examples("segment") / "regions.png").getcolors()) == 12
    assert np.unique(labels).tolist() == list(range(1, labels.max() + 1))
    assert labels.max() > 12


def test_snap_selection(run_shell_examples, script_directory):
    assert np.mean((read(run_shell_examples("snap-selection") / "mask.png") > 127) == BALL) > 0.995
    assert np.mean((read(script_directory / "cut-out.png")[..., -1] > 127) == BALL) > 0.995


def test_surfaces(run_shell_examples):
    def measure_roughness(file):
        return np.median(abs(ndimage.laplace(read(run_shell_examples("surfaces") / file).sum(2, dtype=float))))

    assert measure_roughness("poster.png") < measure_roughness("painted.png") < measure_roughness("photo.png")


def test_stages(run_shell_examples, script_directory):
    directory = run_shell_examples("stages")

    assert (directory / "s-simple-2.png").exists()
    assert len(list(directory.glob("stages/*.png"))) == 31
    assert sum(geofiles.read(file).RasterCount for file in directory.glob("all*.tif")) == 1621
    assert (script_directory / "stages.xcf").read_bytes().count(b"Simple cells, scale 2, ") == 32


def test_median(run_shell_examples, photograph):
    circle = np.hypot(*np.ogrid[-3:4, -3:4]) <= 3.5
    change = abs(read(run_shell_examples("median") / "dusted.png") - photograph.astype(int)).max(2)

    expected = ndimage.median_filter(photograph, footprint=circle[..., None], mode="nearest")
    assert_array_equal(read(run_shell_examples("median") / "clean.png"), expected)
    assert change[change > 0].min() == 51


def test_sobel(run_shell_examples, photograph):
    slopes = ndimage.gaussian_gradient_magnitude(photograph.astype(float), 1, axes=(0, 1)).max(2)

    assert np.corrcoef(read(run_shell_examples("sobel") / "sketch.png").ravel(), slopes.ravel())[0, 1] < -0.95
    assert_allclose(read(run_shell_examples("sobel") / "slope.tif"), ndimage.sobel(HEIGHTS, 1), atol=1e-3)


def test_canny(run_shell_examples):
    edges, ink = read(run_shell_examples("canny") / "edges.png") == 0, read(run_shell_examples("canny") / "ink.png")
    solid = ink[..., 3] == 255

    assert 0.02 < np.mean(edges) < 0.2
    assert np.unique(ink[solid], axis=0).tolist() == [[0x20, 0x30, 0x80, 255]]
    assert ndimage.binary_dilation(edges, np.ones((3, 3)))[solid].all()


def test_laplacian(run_shell_examples):
    assert 0.02 < np.mean(read(run_shell_examples("laplacian") / "crossings.png") == 0) < 0.2
    assert_allclose(
        read(run_shell_examples("laplacian") / "curvature.tif"), ndimage.gaussian_laplace(HEIGHTS, 2), atol=1e-3
    )


def test_gabor(run_shell_examples):
    assert np.mean((read(run_shell_examples("gabor") / "upright.png") > 127)[INSIDE] == STRIPES[INSIDE]) > 0.98
    assert np.mean((read(run_shell_examples("gabor") / "level.png") > 127)[INSIDE] != STRIPES[INSIDE]) > 0.98


def test_spectrum(run_shell_examples):
    directory = run_shell_examples("spectrum")
    expected = abs(np.fft.fftshift(np.fft.fft2(read(directory / "wall.png"))))

    assert_allclose(read(directory / "magnitude.tif"), expected, atol=1e-5 * expected.max())
    assert read(directory / "spectrum.png")[70 + 14, 81] > 200  # the level stripes


def test_calibrate(run_shell_examples):
    directory = run_shell_examples("calibrate")
    reflectance = COUNTS / 25000 - 0.2

    assert_allclose(read(directory / "kelvin.tif"), 1330 / np.log(800 / (COUNTS / 3000) + 1), atol=1e-3)
    assert_allclose(read(directory / "reflectance.tif"), reflectance, atol=1e-6)
    assert_allclose(
        read(directory / "clear.tif"), np.dstack([reflectance - reflectance.min() + 0.01] * 3), atol=1e-6
    )
    assert len((directory / "clear.csv").read_text().splitlines()) == 4
    assert_allclose(
        read(directory / "surface.tif"), (COUNTS[..., None] - [1001, 1002, 1003, 1008]) / 1e4, atol=1e-6
    )
    assert_allclose(read(directory / "leaf.tif"), (COUNTS - 1000) / 40000 * 0.99, atol=1e-6)
    assert_allclose(read(directory / "field.tif")[0, [0, 60]], [[0.04, 0.05, 0.05], [0.48, 0.50, 0.51]], atol=1e-6)


def test_zones(run_shell_examples, script_directory):
    directory = run_shell_examples("zones")

    assert_array_equal(read(directory / "zones.tif"), GROUND_TRUTH)
    assert "7000" in (directory / "areas.csv").read_text()
    assert (script_directory / "areas.csv").read_text() == (directory / "areas.csv").read_text()
    assert "3 zones by" in (script_directory / "log").read_text()
    assert_array_equal(read(directory / "crops.png"), GROUND_TRUTH)
    assert "100.00" in (directory / "accuracy.csv").read_text()
    assert_array_equal(read(directory / "next-crops.tif"), GROUND_TRUTH[:, ::-1])
    assert len(Image.open(directory / "clusters.png").getcolors()) == 5
    assert np.mean((read(directory / "high.tif") == 1) == ((HEIGHTS >= 310) & (HEIGHTS <= 400))) > 0.99


def test_knn(run_shell_examples):
    assert_array_equal(read(run_shell_examples("knn") / "tidy.png"), GROUND_TRUTH)


def test_every_filter_has_its_test_here():
    assert {f"test_{name.replace('-', '_')}" for name in TITLES} <= set(globals())
