"""A band's georeference follows its pixels through crops, flips and copies, or is left out with a warning."""

from itertools import product

import geofiles
import numpy as np
import pytest
import skimage.data
from geofiles import TRANSFORM, UTM_32_NORTH
from harness import ProcedureError
from numpy.testing import assert_array_equal
from synthetic_scene import GROUND_TRUTH, make_bands, paint_training

HEIGHT, WIDTH = 270, 300
WARNING = "georeference no longer holds"
IDENTITY = (0, 1, 0, 0, 0, 1)
CONTENTS = {
    "noise": np.random.default_rng(0).integers(1, 65535, (HEIGHT, WIDTH), "uint16"),
    "photograph": skimage.data.camera()[100 : 100 + HEIGHT, 150 : 150 + WIDTH] | 1,
    "floats": skimage.data.moon()[:HEIGHT, :WIDTH].astype("float32") / 7 + 250,
    "classes": skimage.data.coins()[:HEIGHT, :WIDTH] // 90 + 1,
}


def crop_and_flip(api, image, layer):
    image.crop(120, 90, 41, 17)
    image.flip(api.OrientationType.VERTICAL)


def shift_canvas(api, image, layer):
    image.resize(WIDTH, HEIGHT, 13, -20)
    layer.resize_to_image_size()


# Each edit, with the transform from the new pixel coordinates to the old ones, in GDAL's order.
EDITS = {
    "flip-x": (lambda api, image, _: image.flip(api.OrientationType.HORIZONTAL), (WIDTH, -1, 0, 0, 0, 1)),
    "flip-y": (lambda api, image, _: image.flip(api.OrientationType.VERTICAL), (0, 1, 0, HEIGHT, 0, -1)),
    "rotate-90": (lambda api, image, _: image.rotate(api.RotationType.DEGREES90), (0, 0, 1, HEIGHT, -1, 0)),
    "rotate-180": (lambda api, image, _: image.rotate(api.RotationType.DEGREES180), (WIDTH, -1, 0, HEIGHT, 0, -1)),
    "flip-layer": (
        lambda api, _, layer: layer.transform_flip_simple(api.OrientationType.HORIZONTAL, True, 0),
        (WIDTH, -1, 0, 0, 0, 1),
    ),
    "crop": (lambda _, image, __: image.crop(120, 90, 41, 17), (41, 1, 0, 17, 0, 1)),
    "crop-layer": (lambda _, __, layer: layer.resize(2, 1, -7, -9), (7, 1, 0, 9, 0, 1)),
    "crop-and-flip": (crop_and_flip, (41, 1, 0, 107, 0, -1)),
    "offset-canvas": (lambda _, image, __: image.resize(WIDTH, HEIGHT, 13, -20), IDENTITY),
    "enlarge-canvas": (lambda _, image, __: image.resize(400, 400, 13, 20), IDENTITY),
    "shift-canvas": (shift_canvas, (-13, 1, 0, 20, 0, 1)),
    "move-layer": (lambda _, __, layer: layer.set_offsets(30, -4), IDENTITY),
    "scale-down": (lambda _, __, layer: layer.scale(WIDTH // 2, HEIGHT // 2, False), (0, 2, 0, 0, 0, 2)),
    "scale-up": (lambda _, image, __: image.scale(WIDTH * 2, HEIGHT * 2), (0, 0.5, 0, 0, 0, 0.5)),
}


def compose(inner, outer=TRANSFORM):
    rows = np.reshape(outer, (2, 3)) @ np.vstack([[1, 0, 0], np.reshape(inner, (2, 3))])
    return tuple(rows.ravel())


def open_band(gimp, path, pixels=CONTENTS["noise"], **options):
    return gimp.open_bands(geofiles.write(path, pixels[None], 0, **options)).get_layers()[0]


def export_transform(gimp, path, *layers):
    """Returns None if the file has none, and checks that exactly then there was a warning."""
    warning_count = gimp.read_log().count(WARNING)
    transform = geofiles.read(gimp.export_bands(path, *layers)).GetGeoTransform(can_return_null=True)
    assert gimp.read_log().count(WARNING) == warning_count + (transform is None)
    return transform


def fill_rectangle(gimp, layer, *rectangle):
    gimp.select(layer.get_image(), *rectangle)
    layer.edit_fill(gimp.api.FillType.WHITE)
    gimp.api.Selection.none(layer.get_image())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *product(EDITS, ["photograph"]),
        *product(["rotate-90", "crop", "scale-down"], ["noise", "floats", "classes"]),
    ],
)
def test_transform_follows_the_edit_also_through_xcf(gimp, tmp_path, name, content):
    layer = open_band(gimp, tmp_path / "in.tif", CONTENTS[content])
    edit, transform = EDITS[name]

    edit(gimp.api, layer.get_image(), layer)
    (tmp_path / "in.tif").unlink()
    (reopened,) = gimp.reopen(layer.get_image(), tmp_path / "edited.xcf").get_layers()

    assert export_transform(gimp, tmp_path / "out.tif", reopened) == compose(transform)


@pytest.mark.parametrize("suffix", ["img", "jp2"])
@pytest.mark.parametrize("name", ["flip-x", "flip-y", "rotate-90", "rotate-180"])
def test_every_format_has_the_right_transform_or_none(gimp, tmp_path, name, suffix):
    layer = open_band(gimp, tmp_path / "in.tif")
    edit, transform = EDITS[name]
    edit(gimp.api, layer.get_image(), layer)

    actual = export_transform(gimp, tmp_path / f"out.{suffix}", layer)

    assert actual is None or np.allclose(actual, compose(transform), rtol=0, atol=1e-6)


@pytest.mark.parametrize("content", ["floats", "classes"])
@pytest.mark.parametrize("name", [None, "flip-x", "crop"])
def test_paint_is_no_transform(gimp, tmp_path, name, content):
    layer = open_band(gimp, tmp_path / "in.tif", CONTENTS[content])
    fill_rectangle(gimp, layer, 0, 0, 100, HEIGHT)
    fill_rectangle(gimp, layer, 0, 80, WIDTH, HEIGHT)
    edit, transform = EDITS.get(name, (lambda *_: None, IDENTITY))

    edit(gimp.api, layer.get_image(), layer)

    assert export_transform(gimp, tmp_path / "out.tif", layer) == compose(transform)


@pytest.mark.parametrize("content", ["noise", "photograph"])
@pytest.mark.parametrize("operation", ["gegl:gaussian-blur", "gegl:invert-gamma", "gegl:unsharp-mask"])
def test_merged_filter_is_no_transform(gimp, tmp_path, operation, content):
    layer = open_band(gimp, tmp_path / "in.tif", CONTENTS[content])
    parameters = {"clip-extent": True} if "blur" in operation else {}
    layer.merge_filter(gimp.new_drawable_filter(operation, layer, **parameters))

    assert export_transform(gimp, tmp_path / "out.tif", layer) == TRANSFORM


@pytest.mark.parametrize("content", ["photograph", "classes"])
@pytest.mark.parametrize("warp", ["rotate-1", "rotate-30", "shear", "wrap", "zoom"])
def test_other_transforms_drop_the_georeference(gimp, tmp_path, warp, content):
    layer = open_band(gimp, tmp_path / "in.tif", CONTENTS[content])
    if warp == "wrap":
        layer.offset(True, gimp.api.OffsetType.WRAP_AROUND, gimp.api.context_get_background(), 20, 0)
    elif warp == "shear":
        layer.transform_shear(gimp.api.OrientationType.HORIZONTAL, 9)
    elif warp == "zoom":
        layer.scale(WIDTH + 8, HEIGHT + 8, True)
    else:
        layer.transform_rotate(np.radians(int(warp.split("-")[1])).item(), True, 0, 0)
    layer.resize_to_image_size()
    slopes = gimp.run_filter("sobel", layer, units="data")

    assert export_transform(gimp, tmp_path / "band.tif", layer) is None
    assert export_transform(gimp, tmp_path / "slopes.tif", slopes) is None


def test_lost_georeference_gives_no_areas(gimp, tmp_path):
    layer = open_band(gimp, tmp_path / "in.tif")
    layer.transform_rotate(0.5, True, 0, 0)

    values = gimp.run("zones", layer, neighbours=0)

    assert "Area" not in values["table"]
    assert WARNING in values["remarks"]


def test_crop_that_fits_in_several_positions_is_not_guessed(gimp, tmp_path):
    layer = open_band(gimp, tmp_path / "in.tif", np.tile(CONTENTS["noise"][0], (HEIGHT, 1)))
    layer.get_image().crop(120, 90, 41, 17)
    assert export_transform(gimp, tmp_path / "out.tif", layer) is None


def test_flip_is_found_from_pixels_between_the_samples(gimp, tmp_path):
    pixels = np.ones((HEIGHT, WIDTH), "uint8")
    pixels[10, 22] = pixels[100, 40] = 200
    layer = open_band(gimp, tmp_path / "in.tif", pixels)
    layer.get_image().flip(gimp.api.OrientationType.HORIZONTAL)
    assert export_transform(gimp, tmp_path / "out.tif", layer) == compose(EDITS["flip-x"][1])


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("median", {}),
        ("median", {"editable": True}),
        ("canny", {}),
        ("sobel", {"units": "data"}),
        ("calibrate", {"gain": "2"}),
    ],
)
def test_results_follow_edits_before_and_after_them(gimp, tmp_path, name, parameters):
    layer = open_band(gimp, tmp_path / "in.tif", CONTENTS["photograph"])
    layer.get_image().crop(200, 150, 41, 17)
    result = gimp.run_filter(name, layer, **parameters)
    cropped = compose((41, 1, 0, 17, 0, 1))
    if result.get_image() != layer.get_image():
        gimp.reopen(result.get_image(), tmp_path / "by-gimp.tif")
        assert geofiles.get_georeference(geofiles.read(tmp_path / "by-gimp.tif")) == (cropped, UTM_32_NORTH)

    result.transform_flip_simple(gimp.api.OrientationType.VERTICAL, True, 0)

    assert export_transform(gimp, tmp_path / "out.tif", result) == compose((0, 1, 0, 150, 0, -1), cropped)


def test_bands_locate_the_flat_and_new_layers_of_their_image(gimp, tmp_path):
    image = gimp.open_bands(geofiles.write(tmp_path / "in.tif", make_bands(GROUND_TRUTH)))
    image.convert_rgb()
    stripes = gimp.run("zones", *image.get_layers(), training=paint_training(gimp, image))["layer"]
    drawing = gimp.new_layer(np.zeros((*GROUND_TRUTH.shape, 3), "uint8"), image, "Drawing")

    image.crop(120, 90, 11, 17)

    for layer in stripes, drawing:
        assert export_transform(gimp, tmp_path / "out.tif", layer) == compose((11, 1, 0, 17, 0, 1))


@pytest.mark.parametrize("name", ["flip-y", "rotate-180", "crop"])
def test_empty_and_striped_bands_follow_the_others(gimp, tmp_path, name):
    noise = CONTENTS["noise"]
    bands = np.stack([np.zeros_like(noise), noise, np.tile(noise[0], (HEIGHT, 1)), np.ones_like(noise)])
    image = gimp.open_bands(geofiles.write(tmp_path / "in.tif", bands, 0))
    edit, transform = EDITS[name]

    edit(gimp.api, image, None)

    assert export_transform(gimp, tmp_path / "out.tif", *image.get_layers()) == compose(transform)


@pytest.mark.parametrize("seed", range(6))
def test_random_crop_turn_and_paint(gimp, tmp_path, seed):
    rng = np.random.default_rng(seed)
    layer = open_band(gimp, tmp_path / "in.tif", CONTENTS[str(rng.choice(["noise", "photograph", "floats"]))])
    width, height, x, y = rng.integers([20, 20, 0, 0], [200, 180, 100, 90]).tolist()
    layer.get_image().crop(width, height, x, y)
    fill_rectangle(gimp, layer, 0, 0, width // 3, height // 2)
    layer.get_image().rotate(gimp.api.RotationType.DEGREES270)

    assert export_transform(gimp, tmp_path / "out.tif", layer) == compose((x + width, 0, -1, y, 1, 0))


def test_live_offset_drops_the_georeference(gimp, tmp_path):
    layer = open_band(gimp, tmp_path / "in.tif")
    layer.append_filter(gimp.new_drawable_filter("gimp:offset", layer, x=20))
    assert export_transform(gimp, tmp_path / "out.tif", layer) is None


def copy_layer(gimp, layer, image):
    copy = gimp.api.Layer.new_from_drawable(layer, image)
    image.insert_layer(copy, None, 0)
    return copy


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"transform": compose((100, 1, 0, 0, 0, 1))}, "603000"), ({"epsg": UTM_32_NORTH + 1}, "EPSG:32633")],
)
def test_band_from_elsewhere_keeps_its_position_and_cannot_be_joined(gimp, tmp_path, options, cause):
    host = open_band(gimp, tmp_path / "host.tif")
    foreign_layer = open_band(gimp, tmp_path / "guest.tif", CONTENTS["noise"] // 300 % 3 + 1, **options)
    copy = copy_layer(gimp, foreign_layer, host.get_image())

    exported = geofiles.read(gimp.export_bands(tmp_path / "out.tif", copy))

    assert geofiles.get_georeference(exported) == geofiles.get_georeference(geofiles.read(tmp_path / "guest.tif"))
    for call in (
        lambda: gimp.export_bands(tmp_path / "joined.tif", host, copy),
        lambda: gimp.run("zones", host, copy),
        lambda: gimp.run("zones", host, training=foreign_layer),
        lambda: gimp.run("zones", host, file=str(tmp_path / "guest.tif")),
    ):
        with pytest.raises(ProcedureError, match=f"does not lie where.*{cause}"):
            call()


def test_band_from_the_same_extent_can_be_joined_after_scaling(gimp, tmp_path):
    pixels = CONTENTS["photograph"]
    host = open_band(gimp, tmp_path / "fine.tif", pixels)
    coarse = open_band(gimp, tmp_path / "coarse.tif", pixels[::2, ::2], transform=compose((0, 2, 0, 0, 0, 2)))
    copy = copy_layer(gimp, coarse, host.get_image())
    copy.scale(WIDTH, HEIGHT, False)

    assert export_transform(gimp, tmp_path / "out.tif", copy, host) == TRANSFORM


def test_band_without_georeference_does_not_take_its_hosts(gimp, tmp_path):
    host = open_band(gimp, tmp_path / "host.tif")
    plain = gimp.run_filter("calibrate", gimp.new_layer(CONTENTS["noise"]), gain="1")
    host.get_image().convert_precision(gimp.api.Precision.FLOAT_NON_LINEAR)

    exported = geofiles.read(gimp.export_bands(tmp_path / "out.tif", copy_layer(gimp, plain, host.get_image())))

    assert exported.GetGeoTransform(can_return_null=True) is None


def test_tiff_from_gimps_own_loader_is_compared_with_its_file(start_console, tmp_path):
    path = geofiles.write(tmp_path / "in.tif", CONTENTS["noise"][None])
    with start_console(path) as gimp:
        (image,) = gimp.api.get_images()
        crop_and_flip(gimp.api, image, None)
        (reopened,) = gimp.reopen(image, tmp_path / "edited.xcf").get_layers()
        reopened.get_image().convert_precision(gimp.api.Precision.FLOAT_LINEAR)

        assert export_transform(gimp, tmp_path / "out.tif", reopened) == compose(EDITS["crop-and-flip"][1])
        assert_array_equal(geofiles.read(tmp_path / "out.tif").ReadAsArray(), CONTENTS["noise"][106:16:-1, 41:161])
        assert "cannot be checked" not in gimp.read_log()

        anonymous = gimp.load(path).get_layers()[0]
        path.unlink()
        assert export_transform(gimp, tmp_path / "out.tif", anonymous) == TRANSFORM
        assert "cannot be checked" in gimp.read_log()


@pytest.mark.parametrize("parasite", ["bipole-layer", "bipole-fingerprint"])
def test_corrupt_record_does_not_lose_the_numbers(gimp, tmp_path, parasite):
    layer = open_band(gimp, tmp_path / "in.tif")
    assert layer.attach_parasite(gimp.api.Parasite.new(parasite, 1, list(b"[values]\nprecision=7\n" * 3)))

    assert export_transform(gimp, tmp_path / "out.tif", layer) in (TRANSFORM, None)
    assert_array_equal(geofiles.read(tmp_path / "out.tif").ReadAsArray(), CONTENTS["noise"])
