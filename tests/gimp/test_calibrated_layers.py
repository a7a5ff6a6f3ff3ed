"""Layers as bands, and measurements as layers: by way of `calibrate` with a gain and an offset."""

import numpy as np
import pytest
from harness import ProcedureError, get_stored_model
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

SHAPE = (140, 163)


def make_noise(dtype="uint16", channels=1, seed=0):
    """Numbers that 32-bit floats hold exactly."""
    generator = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return generator.uniform(-2, 300, (*SHAPE, channels)).astype("float16").astype(dtype)
    return generator.integers(1, min(np.iinfo(dtype).max, 1 << 20), (*SHAPE, channels)).astype(dtype)


def new_kelvin_layer(gimp):
    counts = make_noise()
    layer = gimp.run_filter("calibrate", gimp.new_layer(counts), gain="0.0009765625", offset="250")
    return layer, (counts[..., 0] / 1024 + 250).astype("float32")


@pytest.mark.parametrize("curve", ["NON_LINEAR", "LINEAR"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "uint32", "float16", "float32", "float64"])
def test_stored_values_are_read_and_written_exactly(gimp, dtype, channels, curve):
    pixels, colours, has_alpha = make_noise(dtype, channels), 1 if channels < 3 else 3, channels % 2 == 0
    is_present = np.full(SHAPE, True)
    if has_alpha:
        is_present[3:9, 120:140] = False
        pixels[..., -1] = is_present * (1 if "float" in dtype else np.iinfo(dtype).max)
        pixels[0, 0, -1] = 0.001 if "float" in dtype else 1  # all but transparent
    source = gimp.new_stored_layer(pixels, curve)
    source.set_offsets(-7, 5)

    layer = gimp.run_filter("calibrate", source, gain="2", offset="-8")

    fits = dtype in ("float32", "float64")
    model = get_stored_model(colours + 1, curve if fits else "NON_LINEAR")
    result = gimp.read_pixels(layer, colours + 1, "float64" if dtype == "float64" else "float32", model)
    expected = np.where(is_present[..., None], 2 * pixels[..., :colours].astype("float64") - 8, np.nan)
    assert_array_equal(result[..., :colours], expected.astype("float32"))
    assert_array_equal(result[..., -1], is_present)
    assert (layer.get_image() == source.get_image()) == fits
    assert len(source.get_image().get_layers()) == 1 + fits
    assert layer.get_offsets() == [True, -7, 5]


def test_one_pixel(gimp):
    layer = gimp.run_filter("calibrate", gimp.new_layer(np.array([[9]], "uint8")), gain="3")
    assert gimp.read_values(layer).tolist() == [[27]]


def test_indexed_layer_gives_its_colours(gimp, photograph):
    source = gimp.new_layer(photograph)
    gimp.make_indexed(source.get_image())
    layer = gimp.run_filter("calibrate", source, gain="1,2,3")
    assert_array_equal(gimp.read_pixels(layer, 4, "float32")[..., :3], gimp.read_pixels(source) * [1, 2, 3])


def test_several_layers_are_bands_in_the_order_given(gimp):
    bands = [make_noise(seed=seed) for seed in range(3)]
    first = gimp.new_layer(bands[0], name="B1")
    others = [gimp.new_layer(bands[i], first.get_image(), f"B{i + 1}") for i in (1, 2)]
    others[1].set_offsets(10, 0)

    values = gimp.run("calibrate", first, *others, gain="1 2 4")

    layers = values["layers"]
    assert layers == values["layer"].get_image().get_layers()
    assert set(layers) == set(values["layer"].get_image().get_selected_layers())
    assert [layer.get_name() for layer in layers] == ["B1 calibrated", "B2 calibrated", "B3 calibrated"]
    assert_array_equal(gimp.read_values(layers[1]), bands[1][..., 0] * 2.0)
    assert np.isnan(gimp.read_values(layers[2])[:, :10]).all()
    assert_array_equal(gimp.read_values(layers[2])[:, 10:], bands[2][:, :-10, 0] * 4.0)
    assert [row.split(",")[0] for row in values["table"].splitlines()[1:]] == ["B1", "B2", "B3"]


@pytest.mark.parametrize("channels", [1, 3])
def test_group_of_grey_layers_is_its_bands_from_the_top(gimp, channels):
    bands = [make_noise(seed=seed).repeat(channels, axis=2) for seed in range(2)]
    image = gimp.new_layer(bands[0]).get_image()
    group = gimp.new_group(image, "Bands", {"Top": bands[0], "Bottom": bands[1]})
    group.get_children()[1].set_visible(False)

    layers = gimp.run("calibrate", group, gain="1")["layers"]

    assert_array_equal([gimp.read_values(layer) for layer in layers], [band[..., 0] for band in bands])
    gimp.new_layer(bands[0][:70], image, "Coarse", group)
    with pytest.raises(ProcedureError, match="“Coarse” is 163x70"):
        gimp.run("calibrate", group, gain="1")


def test_group_of_colour_layers_is_its_image(gimp, photograph):
    image = gimp.new_layer(photograph).get_image()
    group = gimp.new_group(image, "Collage", {"Patch": photograph[:20, :30, ::-1], "Photo": photograph})
    expected = photograph.copy()
    expected[:20, :30] = photograph[:20, :30, ::-1]

    (layer,) = gimp.run("calibrate", group, gain="1")["layers"]

    assert_array_equal(gimp.read_pixels(layer, 4, "float32")[..., :3], expected)


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_selection_masks_the_result_and_the_mask_marks_what_is_missing(gimp, dtype):
    pixels = make_noise(dtype)
    source = gimp.new_layer(pixels)
    source.set_offsets(4, 6)
    gimp.select(source.get_image(), 14, 16, 50, 40)

    layer = gimp.run_filter("calibrate", source, gain="1")
    gimp.api.Selection.none(layer.get_image())
    source.set_visible(False)
    shown = gimp.read_visible(layer.get_image(), 2)
    again = gimp.read_values(gimp.run_filter("calibrate", layer, gain="1"))

    expected = np.full(SHAPE, np.nan)
    expected[10:50, 10:60] = pixels[10:50, 10:60, 0]
    assert_array_equal(again, expected)
    assert shown[16:56, 14:64, 1].all()
    assert len(np.unique(shown[16:56, 14:64, 0])) > 200


def test_stretch_shows_kelvin_and_leaves_them_alone(any_gimp):
    layer, kelvin = new_kelvin_layer(any_gimp)

    shown = any_gimp.read_visible(layer.get_image(), 1)[..., 0]

    assert_array_equal(any_gimp.read_values(layer), kelvin)
    assert shown.min() == 0
    assert shown.max() == 255
    assert (np.diff(shown.ravel()[kelvin.ravel().argsort()].astype(int)) >= 0).all()
    assert len(np.unique(shown)) > 200


@pytest.mark.parametrize("curve", ["NON_LINEAR", "LINEAR"])
def test_stretch_is_edited_in_the_unit_of_the_layer(gimp, curve):
    kelvin = np.random.default_rng(1).uniform(240, 320, (*SHAPE, 1)).astype("float32")
    layer = gimp.run_filter("calibrate", gimp.new_stored_layer(kelvin, curve), gain="1")
    (stretch,) = layer.get_filters()
    stretch.get_config().set_property("low", 260)
    stretch.get_config().set_property("high", 300)
    stretch.update()

    assert_allclose(
        gimp.read_visible(layer.get_image(), 1, "float32"), np.clip((kelvin - 260) / 40, 0, 1), atol=1e-4
    )


def test_missing_pixels_show_what_lies_beneath(gimp):
    pixels = make_noise("float32")
    pixels[:5] = np.nan
    source = gimp.new_layer(pixels)
    layer = gimp.run_filter("calibrate", source, gain="1")
    gimp.server.write(source, "Y' float", np.full(SHAPE, 0.4, "float32").tobytes())

    assert (gimp.read_visible(layer.get_image(), 1)[:5] == 102).all()


@pytest.mark.parametrize("editable", [False, True])
def test_median_takes_kelvin_and_keeps_the_stretch(gimp, editable):
    layer, kelvin = new_kelvin_layer(gimp)
    expected = ndimage.median_filter(kelvin, 3)[1:-1, 1:-1]
    low, high = map(layer.get_filters()[0].get_config().get_property, ["low", "high"])

    median = gimp.run_filter("median", layer, radius=1, shape="square", editable=editable)

    shown = gimp.read_visible(layer.get_image(), 1, "float32")[1:-1, 1:-1, 0]
    assert 250 < low < high < 315
    assert_allclose(shown, np.clip((expected - low) / (high - low), 0, 1), atol=1e-3)
    read_back = gimp.read_values(gimp.run_filter("calibrate", median, gain="1"))[1:-1, 1:-1]
    assert_allclose(read_back, expected, rtol=1e-5 if editable else 0)


def test_stretch_is_seen_through_without_the_operations(gimp_without_operations):
    layer, kelvin = new_kelvin_layer(gimp_without_operations)
    median = gimp_without_operations.run_filter("median", layer, radius=1, shape="square")
    assert_array_equal(
        gimp_without_operations.read_values(median)[1:-1, 1:-1], ndimage.median_filter(kelvin, 3)[1:-1, 1:-1]
    )


def test_numbers_stretch_and_metadata_survive_xcf(gimp, tmp_path):
    layer, kelvin = new_kelvin_layer(gimp)

    image = gimp.reopen(layer.get_image(), tmp_path / "kelvin.xcf")

    (reopened,) = image.get_layers()
    assert "BIPOLE_FORMULA=" in gimp.get_metadata(reopened)
    assert gimp.get_metadata(reopened) == gimp.get_metadata(layer)
    assert_allclose(gimp.read_visible(image, 1), gimp.read_visible(layer.get_image(), 1), atol=1)
    assert_array_equal(gimp.read_values(gimp.run_filter("calibrate", reopened, gain="1")), kelvin)


def test_failure_leaves_nothing_behind(gimp):
    source = gimp.new_layer(make_noise("float32"), name="Wide")
    narrow = gimp.new_layer(make_noise("float32")[:, :50], source.get_image(), "Narrow")
    source.get_image().clean_all()
    images = gimp.api.get_images()

    with pytest.raises(ProcedureError, match="“Narrow” is 50x140 pixels, and “Wide” is 163x140"):
        gimp.run("calibrate", source, narrow, gain="1")
    with pytest.raises(ProcedureError, match="“much” is none"):
        gimp.run("calibrate", source, gain="much")
    with pytest.raises(ProcedureError, match="nowhere"):
        gimp.run("calibrate", source, gain="1", table="/nowhere/table.csv")

    assert gimp.api.get_images() == images
    assert not source.get_image().is_dirty()


def test_output_file_is_written_but_never_over_an_input(gimp, tmp_path):
    source = gimp.reopen(gimp.new_layer(make_noise()).get_image(), tmp_path / "scene.xcf").get_layers()[0]
    (tmp_path / "link.csv").symlink_to("scene.xcf")
    before = (tmp_path / "scene.xcf").read_bytes()

    values = gimp.run("calibrate", source, gain="1", table=str(tmp_path / "table.csv"))
    with pytest.raises(ProcedureError, match=r"link\.csv: this is an input"):
        gimp.run("calibrate", source, gain="1", table=str(tmp_path / "link.csv"))

    assert (tmp_path / "table.csv").read_bytes().decode() == values["table"] != ""
    assert (tmp_path / "scene.xcf").read_bytes() == before
