"""Every filter on every kind of layer, in cases that hold each pair of factor values.

A result must lie where the manual says, and equal that of a plain layer that looks the same. Other tests compare
the results of plain layers with references. BIPOLE_MATRIX_ROUNDS=N runs N different sets of cases.
"""

import os

import numpy as np
import pytest
from catalogue import PAGES, REQUIRED_PARAMETERS, is_operation
from harness import ProcedureError
from layer_fixture import LAYER_FACTORS, LayerFixture, get_full_scale, list_leaves, read_stored
from numpy.testing import assert_allclose, assert_array_equal
from pairwise import cover_pairs

VARIANTS = {
    "defaults": {},
    "in-floats": {},
    "editable": {"editable": True},
    "data": {"units": "data"},
    "transparent": {"style": "transparent"},
}
FACTORS = {"filter": tuple(PAGES), **LAYER_FACTORS, "variant": tuple(VARIANTS), "process": ("gimp", "plug-in")}
ROUNDS = int(os.environ.get("BIPOLE_MATRIX_ROUNDS", 1))
CASES = [case for seed in range(ROUNDS) for case in cover_pairs(FACTORS, seed)]


def get_parameters(case):
    """The variant's parameters apply only where the case supports them."""
    page, variant = PAGES[case["filter"]], VARIANTS[case["variant"]]
    can_be_edited = is_operation(case["filter"]) and case["model"] != "indexed" and case["process"] == "gimp"
    offered = {key for key in variant if f"| `{key}` |" in page or (key == "editable" and can_be_edited)}
    return {"device": "cpu"} | REQUIRED_PARAMETERS.get(case["filter"], {}) | {key: variant[key] for key in offered}


def get_expected_error(case):
    if case["filter"] == "snap-selection" and case["selection"] == "unselected":
        return "select"
    if (case["filter"], case["model"], case["dtype"]) == ("knn", "grey", "uint32"):
        return "Labels are whole numbers from 0 to 16777216"
    return None


def get_siblings(layer):
    return layer.get_parent().get_children() if layer.get_parent() else layer.get_image().get_layers()


def check_positions(layer_fixture, layers, before):
    image, source = layers[0].get_image(), layer_fixture.source
    if image == layer_fixture.image:
        at = before.index(source)
        assert get_siblings(source) == [*before[:at], *layers, *before[at:]]
        assert image.get_selected_drawables()[0] == layers[0]
    else:
        assert image.get_layers() == layers
        assert get_siblings(source) == before
        assert not layer_fixture.image.is_dirty()
    assert layers[0].get_visible()
    assert "Photo" in layers[0].get_name() or source.get_name() in layers[0].get_name()

    for layer in layers:
        assert layer.get_offsets() == source.get_offsets()
        assert (layer.get_width(), layer.get_height()) == (layer_fixture.width, layer_fixture.height)
        assert not any([layer.get_lock_content(), layer.get_lock_alpha(), layer.get_lock_position()])
        if layer_fixture.case["selection"] == "unselected":
            assert not layer.get_mask()
        else:
            assert_allclose(
                layer_fixture.gimp.read_intensities(layer.get_mask()),
                layer_fixture.get_selection_coverage(),
                atol=1 / 255,
            )


def read_normalised(gimp, layer):
    """The stored values as fractions of full scale, with alpha, and without the colours that it hides."""
    pixels = read_stored(gimp, layer)
    pixels = pixels.astype(float) / get_full_scale(pixels.dtype)
    if not layer.has_alpha():
        pixels = np.dstack([pixels, np.ones(pixels.shape[:2])])
    if layer.is_gray():
        pixels = pixels[..., [0, 0, 0, 1]]
    return np.where(pixels[..., -1:] == 0, 0, pixels)


def get_tolerance(case):
    """Relative to the maximum. Colours that GIMP composites or converts may differ in their last digit."""
    if case["model"] == "indexed":
        return 0.5 / 255  # its result is a new image, which may be deeper
    takes_raw_values = "works on the stored numbers" in PAGES[case["filter"]] or "units" in get_parameters(case)
    is_linear = case["curve"] == "LINEAR"
    if takes_raw_values and case["group"] != "group" and (is_operation(case["filter"]) or not is_linear):
        return 0
    return {"uint8": is_linear / 254, "float16": 1e-3}.get(case["dtype"], 2e-5)


def check_selection(layer_fixture, gimp, initial_selection):
    duplicate = layer_fixture.make_reference_layer(gimp, in_floats=False)
    gimp.write_intensities(duplicate.get_image().get_selection(), initial_selection)
    expected = gimp.read_intensities(
        gimp.run(layer_fixture.case["filter"], duplicate, **get_parameters(layer_fixture.case))["item"]
    )
    on_canvas = np.s_[max(-layer_fixture.y, 0) :, max(-layer_fixture.x, 0) :]
    assert_allclose(layer_fixture.get_selection_coverage()[on_canvas], expected[on_canvas], atol=1 / 255)


def check_pixels(layer_fixture, gimp, layers):
    case, parameters = layer_fixture.case, get_parameters(layer_fixture.case)
    is_editable = parameters.pop("editable", False)
    in_floats = case["variant"] == "in-floats" and is_operation(case["filter"])
    expected = gimp.run(case["filter"], layer_fixture.make_reference_layer(gimp, in_floats), **parameters)["layers"]

    for layer, reference in zip(list_leaves(layers), list_leaves(expected), strict=True):
        if is_editable:
            assert layer.get_filters()
            layer.merge_filters()
        actual, expected_values = read_normalised(layer_fixture.gimp, layer), read_normalised(gimp, reference)
        if in_floats:
            assert np.isclose(actual, expected_values, atol=2 / 255).mean() >= 0.98
        else:
            assert_allclose(
                actual, expected_values, rtol=0, atol=get_tolerance(case) * np.nanmax(abs(expected_values))
            )


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(case.values()))
def test_filter_keeps_the_invariants(gimp, gimp_without_operations, case):
    session = gimp if case["process"] == "gimp" else gimp_without_operations
    name, parameters = case["filter"], get_parameters(case)
    layer_fixture = LayerFixture(session, case)
    state, selected, layers = (
        layer_fixture.get_state(),
        layer_fixture.get_selection_coverage(),
        get_siblings(layer_fixture.source),
    )
    images = set(session.api.get_images())

    if assert_fails := get_expected_error(case):
        with pytest.raises(ProcedureError, match=assert_fails):
            session.run(name, layer_fixture.source, **parameters)
        assert not layer_fixture.image.is_dirty()
        assert set(session.api.get_images()) == images
        return

    items = session.run(name, layer_fixture.source, **parameters)["items"]
    assert layer_fixture.get_state() == state
    assert set(session.api.get_images()) == images | {items[0].get_image()}
    if items[0].is_selection():
        assert get_siblings(layer_fixture.source) == layers
        check_selection(layer_fixture, gimp, selected)
    else:
        assert_array_equal(layer_fixture.get_selection_coverage(), selected)
        check_positions(layer_fixture, items, layers)
        check_pixels(layer_fixture, gimp, items)
