"""Painted classes going in, and maps of zones coming out."""

import geofiles
import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from synthetic_scene import COLOURS, GROUND_TRUTH, make_bands, make_image, paint_labels, paint_training

PLAIN = {"method": "distance", "neighbours": 0}


def new_scene(gimp, dtype="uint8"):
    source = gimp.new_layer(make_image(GROUND_TRUTH, dtype))
    return source, paint_training(gimp, source.get_image())


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "uint32", "float16", "float32", "float64"])
def test_painted_classes_give_their_names_and_colours(gimp, dtype):
    source, training = new_scene(gimp, dtype)

    values = gimp.run("zones", source, training=training, **PLAIN)

    zones, confidence = values["layers"]
    assert source.get_image().get_layers() == [training, zones, confidence, source]
    assert source.get_image().get_selected_layers() == [zones]
    assert_array_equal(gimp.read_pixels(zones, 4), paint_labels(GROUND_TRUTH))
    assert gimp.read_pixels(confidence, 4)[..., 0].min() > 85
    assert not confidence.get_visible()
    assert all(name in values["table"] for name in COLOURS)


@pytest.mark.parametrize("model", ["grey", "indexed"])
def test_colours_open_as_a_new_image_where_they_must(gimp, model):
    source = gimp.new_layer(make_bands(GROUND_TRUTH)[0] if model == "grey" else make_image(GROUND_TRUTH))
    if model == "indexed":
        gimp.make_indexed(source.get_image())
    training = new_scene(gimp)[1]

    zones, confidence = gimp.run("zones", source, training=training, **PLAIN)["layers"]

    assert source.get_image().get_layers() == [source]
    assert zones.get_image().get_layers() == [zones, confidence]
    assert_array_equal(gimp.read_pixels(zones, 4), paint_labels(GROUND_TRUTH))


@pytest.mark.usefixtures("needs_gdal")
def test_same_numbers_as_the_command(gimp, bipole, tmp_path):
    marks = np.where(np.random.default_rng(0).random(GROUND_TRUTH.shape) < 0.02, GROUND_TRUTH, 0).astype("uint8")
    Image.fromarray(marks).save(tmp_path / "marks.png")
    path = geofiles.write(tmp_path / "cube.tif", make_bands(GROUND_TRUTH, 6, noise=40))
    options = ["--training", tmp_path / "marks.png", "--method", "lda", "--table", tmp_path / "table.csv"]
    bipole("zones", path, "-o", tmp_path / "zones.tif", *options)
    expected = geofiles.read(tmp_path / "zones.tif").ReadAsArray()

    layers = gimp.open_bands(path).get_layers()
    parameters = {"training": gimp.new_layer(marks), "method": "lda"}
    from_layers = gimp.run("zones", *layers, **parameters)
    from_file = gimp.run("zones", layers[0], file=str(path), result="labels", **parameters)

    assert_array_equal(
        geofiles.read(gimp.export_bands(tmp_path / "out.tif", from_layers["layer"])).ReadAsArray(), expected
    )
    assert_array_equal(gimp.read_pixels(from_file["layer"], 2, "uint16")[..., 0], expected)
    assert from_layers["table"] == from_file["table"] == (tmp_path / "table.csv").read_bytes().decode()


def test_offset_alpha_and_selection(gimp):
    source = gimp.new_layer(make_image(GROUND_TRUTH))
    image = source.get_image()
    training = paint_training(gimp, image)
    source.add_alpha()
    gimp.select(image, 100, 100, 10, 10)
    source.edit_clear()
    source.resize(150, 130, -4, -6)
    gimp.select(image, 20, 50, 120, 70)

    zones = gimp.run_filter("zones", source, training=training, **PLAIN)

    expected = GROUND_TRUTH.copy()
    expected[100:110, 100:110] = 0
    selected = np.zeros((130, 150), bool)
    selected[44:114, 16:136] = True
    assert zones.get_offsets() == [True, 4, 6]
    assert_array_equal(gimp.read_pixels(zones.get_mask(), 1)[..., 0] > 0, selected)
    assert_array_equal(gimp.read_pixels(zones, 4)[selected], paint_labels(expected)[6:136, 4:154][selected])


def test_mask_of_the_training_group_hides_its_paint(gimp):
    source, training = new_scene(gimp)
    overlapping_layer = gimp.new_layer(paint_labels(np.ones((60, 40), int)), source.get_image(), "Water", training)
    overlapping_layer.set_offsets(60, 80)  # in the forest
    shown = np.ones((training.get_height(), training.get_width()))
    shown[-60:] = 0
    gimp.add_mask(training, shown)

    for is_masked in (True, False):
        training.set_apply_mask(is_masked)
        zones = gimp.run_filter("zones", source, training=training, **PLAIN)
        assert np.array_equal(gimp.read_pixels(zones, 4), paint_labels(GROUND_TRUTH)) == is_masked


def test_selection_that_is_the_sample_does_not_limit_the_result(gimp):
    source = gimp.new_layer(make_image(GROUND_TRUTH, noise=0))
    gimp.select(source.get_image(), 5, 5, 10, 10)

    zones = gimp.run_filter("zones", source, method="range", neighbours=0)

    assert zones.get_mask() is None
    assert_array_equal(
        gimp.read_pixels(zones, 4)[..., :3] == gimp.read_pixels(zones, 4)[5, 5, :3],
        (GROUND_TRUTH == 1)[..., None].repeat(3, 2),
    )


def test_two_layers_of_one_name_are_one_class(gimp):
    source, training = new_scene(gimp)
    more = gimp.new_layer(paint_labels(np.ones((4, 4), int)), source.get_image(), "Water", training)
    more.set_offsets(20, 90)
    assert more.get_name() != "Water"

    values = gimp.run("zones", source, training=training, **PLAIN)

    assert "Two classes are named “Water”" in values["remarks"]
    assert values["table"].count("Water") == 1
    assert_array_equal(gimp.read_pixels(values["layer"], 4), paint_labels(GROUND_TRUTH))


def test_faint_paint_does_not_count_and_one_colour_does_not_merge_classes(gimp):
    source = gimp.new_layer(make_image(GROUND_TRUTH))
    marks = {name: np.zeros((*GROUND_TRUTH.shape, 4), "uint8") for name in COLOURS}
    for number, layer in enumerate(marks.values(), 1):
        layer[..., 3] = np.where(number == GROUND_TRUTH, 128, 127)
    training = gimp.new_group(source.get_image(), "All in black", marks)

    shown = gimp.read_pixels(gimp.run_filter("zones", source, training=training, **PLAIN), 4)

    assert len(np.unique(shown.reshape(-1, 4), axis=0)) == 3
    assert all(len(np.unique(shown[number == GROUND_TRUTH], axis=0)) == 1 for number in (1, 2, 3))


def test_colour_layer_has_a_class_for_each_colour(gimp):
    source = gimp.new_layer(make_image(GROUND_TRUTH))
    strokes = gimp.new_layer(paint_labels(GROUND_TRUTH[60:64, 10:-10]), source.get_image(), "Strokes")
    strokes.set_offsets(10, 60)

    assert_array_equal(
        gimp.read_pixels(gimp.run_filter("zones", source, training=strokes, **PLAIN), 4), paint_labels(GROUND_TRUTH)
    )


@pytest.mark.usefixtures("needs_gdal")
def test_zones_come_back_with_their_classes_after_xcf(gimp, tmp_path):
    source, training = new_scene(gimp)
    gimp.run("zones", source, training=training, confidence=False, **PLAIN)
    training, zones, source = gimp.reopen(source.get_image(), tmp_path / "zones.xcf").get_layers()

    tested = gimp.run("zones", source, training=training, test=zones, **PLAIN)
    cleaned = gimp.run_filter("knn", zones, guide=source)
    exported = gimp.export_bands(tmp_path / "zones.tif", cleaned)

    assert all(name in tested["accuracy"] for name in COLOURS)
    assert "100" in tested["accuracy"]
    assert_array_equal(gimp.read_pixels(cleaned, 4), paint_labels(GROUND_TRUTH))
    assert_array_equal(geofiles.read(exported).ReadAsArray(), GROUND_TRUTH)
    (reopened,) = gimp.open_bands(exported).get_layers()
    assert_array_equal(gimp.read_pixels(reopened, 4), paint_labels(GROUND_TRUTH))
    assert "class-3=#dc5028 Town" in gimp.get_metadata(reopened)


def test_masks_are_named_after_their_classes(gimp):
    source, training = new_scene(gimp)

    masks = gimp.run("zones", source, training=training, masks=True, confidence=False, **PLAIN)["layers"][1:]

    assert [mask.get_name() for mask in masks] == ["Water mask", "Forest mask", "Town mask"]
    assert_array_equal(
        [gimp.read_pixels(mask, 4)[..., 3] for mask in masks], [255 * (n == GROUND_TRUTH) for n in (1, 2, 3)]
    )


def test_saved_classifier_serves_another_image(gimp, tmp_path):
    source, training = new_scene(gimp)
    path = str(tmp_path / "classifier.json")
    gimp.run("zones", source, training=training, save=path, **PLAIN)

    other = gimp.new_layer(make_image(GROUND_TRUTH[::-1, ::-1]))
    assert_array_equal(
        gimp.read_pixels(gimp.run_filter("zones", other, classifier=path, neighbours=0), 4),
        paint_labels(GROUND_TRUTH[::-1, ::-1]),
    )
    with pytest.raises(ProcedureError, match="3 bands"):
        gimp.run("zones", gimp.new_layer(make_bands(GROUND_TRUTH)[0]), classifier=path)


def test_errors_name_their_cause_and_leave_the_image_alone(gimp):
    source, training = new_scene(gimp)
    image = source.get_image()
    small = gimp.new_layer(GROUND_TRUTH[:50, :60].astype("uint8"))
    nothing = gimp.new_group(image, "Nothing", {})
    gimp.new_layer(np.zeros((5, 5, 4), "uint8"), image, "Glacier", training)
    image.clean_all()
    images = gimp.api.get_images()

    for labels, cause in [(training, "Glacier"), (small, "60x50.*163x140"), (nothing, "“Nothing” has 0 layers")]:
        with pytest.raises(ProcedureError, match=cause):
            gimp.run("zones", source, training=labels)
    with pytest.raises(ProcedureError, match="“Glacier” only marks classes"):
        gimp.run("zones", training.get_children()[0], training=training)

    assert gimp.api.get_images() == images
    assert not image.is_dirty()


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
@pytest.mark.usefixtures("needs_gdal")
def test_bands_keep_their_values_and_areas_in_an_image_made_rgb(gimp, tmp_path, dtype):
    bands = (make_bands(GROUND_TRUTH, 4) * 97).astype(dtype)
    image = gimp.open_bands(geofiles.write(tmp_path / "scene.tif", bands))
    image.convert_rgb()
    layers = image.get_layers()

    values = gimp.run("zones", *layers, training=paint_training(gimp, image), **PLAIN)

    assert values["layer"].get_image() == image
    assert_array_equal(gimp.read_pixels(values["layer"], 4), paint_labels(GROUND_TRUTH))
    assert "Water,1,7000,30.67,630" in values["table"]
    assert_allclose(geofiles.read(gimp.export_bands(tmp_path / "out.tif", *layers)).ReadAsArray(), bands, 2e-5)


def test_knn_gives_a_layer_for_each_layer_of_probabilities(gimp):
    probabilities = [(number == GROUND_TRUTH).astype("float32") for number in (1, 2, 3)]
    probabilities[0][70, 20], probabilities[1][70, 20] = 0, 1
    guide = gimp.new_layer(GROUND_TRUTH.astype("float32"))
    group = gimp.new_group(guide.get_image(), "Shares", dict(zip(COLOURS, probabilities, strict=True)))

    layers = gimp.run("knn", group, guide=guide)["layers"]

    assert [layer.get_name().split("(")[1] for layer in layers] == ["Water)", "Forest)", "Town)"]
    assert_allclose([gimp.read_values(layer)[70, 20] for layer in layers], [39 / 40, 1 / 40, 0], atol=1e-6)


@pytest.mark.usefixtures("needs_gdal")
def test_class_0_is_a_class_where_nodata_is_another_number(gimp, tmp_path):
    labels = (GROUND_TRUTH - 1).astype("uint8")
    layer = gimp.new_layer(paint_labels(GROUND_TRUTH))
    classes = [f"class-{i}=#{bytes(colour).hex()} {name}" for i, (name, colour) in enumerate(COLOURS.items())]
    metadata = "\n".join(["[band 1]", "nodata=255", "paint=true", *classes])
    layer.attach_parasite(gimp.api.Parasite.new("bipole-bands", 1, list(metadata.encode())))
    gimp.select(layer.get_image(), 0, 0, 5, 5)
    layer.edit_clear()
    labels[:5, :5] = 255

    exported = gimp.export_bands(tmp_path / "out.tif", layer)
    again = gimp.export_bands(tmp_path / "again.tif", *gimp.open_bands(exported).get_layers())

    for dataset in map(geofiles.read, (exported, again)):
        assert_array_equal(dataset.ReadAsArray(), labels)
        assert dataset.GetRasterBand(1).GetNoDataValue() == 255


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize(
    "classes", [{1: "#102030 A", 2: "#ff0000 B"}, {1: "#102030 A", 2: "#ff0000 B", 3: "#102030 C"}]
)
def test_map_that_its_colours_cannot_describe_opens_as_numbers(gimp, tmp_path, classes):
    path = geofiles.write(tmp_path / "in.tif", GROUND_TRUTH[None].astype("uint8"), 0)
    with geofiles.gdal.Open(str(path), geofiles.gdal.GA_Update) as dataset:
        dataset.GetRasterBand(1).SetMetadata({f"BIPOLE_CLASS_{number}": text for number, text in classes.items()})

    (layer,) = gimp.open_bands(path).get_layers()

    assert_array_equal(geofiles.read(gimp.export_bands(tmp_path / "out.tif", layer)).ReadAsArray(), GROUND_TRUTH)
    assert "class-2=#ff0000 B" in gimp.get_metadata(layer)
