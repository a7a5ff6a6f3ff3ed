"""Contours, regions and selections against shapes whose true edges are known."""

import itertools

import numpy as np
import pytest
import skimage.data
import tifffile
from scipy import ndimage
from skimage import segmentation

BACKGROUND = 150, 160, 170
COLOURS = (200, 40, 40), (30, 40, 90), (240, 220, 90)


@pytest.fixture(scope="module")
def shapes():
    """An anti-aliased disc, square and hexagon with noise, and the number of the shape at each pixel."""
    y, x = np.mgrid[-350:350, -350:1750].astype(np.float32)
    image, labels = np.full((*x.shape, 3), BACKGROUND, np.float32), np.zeros(x.shape, np.uint8)
    for number, sides in enumerate([0, 4, 6]):
        u = x - 700.3 * number
        sides = [u * np.cos(a) + y * np.sin(a) for a in 0.3 + np.linspace(0, 2 * np.pi, sides, endpoint=False)]
        depth = 240.4 - (np.max(sides, 0) if sides else np.hypot(u, y))
        image += (depth + 0.5).clip(0, 1)[..., None] * (COLOURS[number] - image)
        labels[depth > 0] = number + 1
    return (image + np.random.default_rng(1).normal(0, 6, image.shape)).clip(0, 255).astype(np.uint8), labels


def find_borders(labels):
    return (np.diff(labels, axis=0, append=labels[-1:]) != 0) | (
        np.diff(labels, axis=1, append=labels[:, -1:]) != 0
    )


def measure_agreement(lines, others):
    """The lesser fraction of each that lies within 1.5 pixels of the other."""
    return min(ndimage.binary_dilation(a, np.ones((3, 3)))[b].mean() for a, b in [(lines, others), (others, lines)])


def test_outlines_lie_on_the_edges_at_six_times_the_working_size(apply, shapes):
    image, labels = shapes
    assert (
        measure_agreement(apply("segment", image, result="outlines", working_size=350) > 0, find_borders(labels))
        > 0.99
    )


def test_contours_lie_on_the_edges_at_six_times_the_working_size(apply, shapes):
    image, labels = shapes
    assert (
        measure_agreement(apply("contours", image, threshold=0.3, working_size=350) > 0, find_borders(labels))
        > 0.96
    )


def test_enlarged_regions_are_nested(apply):
    cuts = [
        apply("segment", skimage.data.coffee(), result="labels", working_size=140, detail=d) for d in (1, 0.7, 0.3)
    ]
    for fine, coarse in itertools.pairwise(cuts):
        assert fine.max() > coarse.max()
        assert np.unique([fine.ravel(), coarse.ravel()], axis=1).shape[1] == len(np.unique(fine))


@pytest.mark.parametrize("settings", [{"detail": 1}, {"regions": 5000}])
def test_no_region_is_below_the_minimum_size(apply, settings):
    sizes = np.bincount(apply("segment", skimage.data.coffee(), result="labels", min_size=700, **settings).ravel())[
        1:
    ]
    assert 700 <= sizes.min() < 800


def test_narrow_and_wide_ranges_give_the_contours_of_the_stretched_image(apply):
    source = skimage.data.camera()[::2, ::2]
    usual = apply("contours", source, threshold=0.3) > 0
    kelvin = 270 + source * np.float32(0.15)
    kelvin[100, 100], kelvin[7, 7] = np.nan, 1e9
    for exposed in source * np.uint16(16), kelvin, source * np.float32(0.001), source * np.float32(3) - 900:
        assert measure_agreement(apply("contours", exposed, threshold=0.3) > 0, usual) > 0.97


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_stretch_finds_no_regions_in_noise_or_banding(apply, dtype):
    noise = np.random.default_rng(2).normal(100, 2, (200, 300))
    for image in noise, np.broadcast_to(np.linspace(100, 106, 300), noise.shape), 0 * noise + 44:
        assert apply("segment", image.astype(dtype), result="labels").max() == 1


def measure_overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("working_size", [350, 1024])
def test_lasso_and_scribble_snap_to_their_shape(apply, shapes, working_size):
    image, labels = shapes
    y, x = np.ogrid[-350:350, -1050:1050]
    lasso = np.hypot(x - 15, y + 10) < 290 + 25 * np.sin(7 * np.arctan2(y, x))
    scribble = (abs(y - 60 * np.sin(x / 30)) < 4) & (abs(x) < 170)
    assert measure_overlap(lasso, labels == 2) < 0.8
    for initial_selection in lasso, scribble:
        snapped = apply(
            "snap-selection", image, selection=initial_selection.astype(np.uint8), working_size=working_size
        )
        assert measure_overlap(snapped > 127, labels == 2) > 0.995
        is_soft = (snapped > 0) & (snapped < 255)
        assert is_soft[segmentation.find_boundaries(snapped > 127)].all()
        assert is_soft.mean() < 0.01


def test_snap_needs_a_selection_of_the_same_size(bipole, tmp_path):
    for name, shape in {"in": (20, 30), "none": (20, 30), "small": (20, 29)}.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", np.zeros(shape, np.uint8))
    call = "snap-selection", tmp_path / "in.tif", "-o", tmp_path / "out.png"
    assert "no selection" in bipole(*call, status=2).stderr
    assert "Nothing is selected" in bipole(*call, "--selection", tmp_path / "none.tif", status=1).stderr
    assert "29x20" in bipole(*call, "--selection", tmp_path / "small.tif", status=1).stderr
    assert not (tmp_path / "out.png").exists()
