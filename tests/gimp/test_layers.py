"""What a procedure takes from an image, and what it adds."""

import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_array_equal


@pytest.fixture
def regions(gimp):
    """The regions of some pixels on a plain layer, to compare with."""

    def segment(pixels):
        return gimp.read_pixels(gimp.run_filter("segment", gimp.new_layer(pixels), device="cpu"), pixels.shape[2])

    return segment


def add_alpha(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def new_group(gimp, image, *layers):
    group = gimp.api.GroupLayer.new(image, "Group")
    image.insert_layer(group, None, 0)
    for layer in layers:
        image.reorder_item(layer, group, 0)
    return group


def test_result_is_a_named_layer_right_above_its_source(any_gimp, photograph):
    gimp = any_gimp
    source = gimp.new_layer(photograph, name="<b>Eileen</b> 100%s")
    image = source.get_image()
    top = gimp.new_layer(photograph, image)
    images = gimp.api.get_images()

    returned = gimp.run("contours", source, device="cpu")

    layer = returned["layer"]
    assert image.get_layers() == [top, layer, source]
    assert returned["layers"] == image.get_selected_layers() == [layer]
    assert returned["device"] == "cpu"
    assert layer.get_name() == "Contours (<b>Eileen</b> 100%s)"
    assert gimp.api.get_images() == images
    assert_array_equal(gimp.read_pixels(source), photograph)


def test_summary_is_returned(any_gimp, photograph):
    assert any_gimp.run("segment", any_gimp.new_layer(photograph), regions=7)["summary"] == "7 regions"


def test_several_drawables_get_a_result_each(gimp, photograph, regions):
    upside_down = photograph[::-1]
    lower = gimp.new_layer(photograph)
    image = lower.get_image()
    upper = gimp.new_layer(upside_down, image)
    group = new_group(gimp, image, upper)

    of_lower, of_upper = gimp.run("segment", lower, upper, device="cpu")["layers"]

    assert image.get_layers() == [group, of_lower, lower]
    assert group.get_children() == [of_upper, upper]
    assert_array_equal(gimp.read_pixels(of_lower), regions(photograph))
    assert_array_equal(gimp.read_pixels(of_upper), regions(upside_down))


@pytest.mark.parametrize("editable", [False, True])
def test_offsets_locks_and_blending_of_the_source_do_not_matter(gimp, photograph, regions, editable):
    source = gimp.new_layer(add_alpha(photograph))
    image = source.get_image()
    source.set_offsets(-40, 25)
    source.set_opacity(30)
    source.set_mode(gimp.api.LayerMode.MULTIPLY)
    source.set_visible(False)
    for lock in (source.set_lock_alpha, source.set_lock_content, source.set_lock_position):
        lock(True)
    image.set_component_active(gimp.api.ChannelType.GREEN, editable)

    layer = gimp.run_filter("segment", source, device="cpu", editable=editable)

    assert layer.get_offsets() == [True, -40, 25]
    assert not layer.get_lock_content()
    assert_array_equal(gimp.read_visible(image)[25:, :-40], regions(photograph)[:-25, 40:])


def test_group_is_filtered_as_it_is_seen(any_gimp, photograph, regions):
    gimp = any_gimp
    patch = np.full((50, 40, 3), (0, 200, 0), np.uint8)
    back = gimp.new_layer(photograph)
    image = back.get_image()
    front = gimp.new_layer(patch, image)
    front.append_filter(gimp.new_drawable_filter("gegl:invert-gamma", front))
    group = new_group(gimp, image, back, front)
    group.set_offsets(-7, 11)
    seen = photograph.copy()
    seen[:50, :40] = 255 - patch

    layer = gimp.run_filter("segment", group, device="cpu")

    assert image.get_layers() == [layer, group]
    assert not layer.is_group()
    assert_array_equal(gimp.read_pixels(layer), regions(seen))


def test_live_filters_are_included_and_stay_live(any_gimp, photograph, regions):
    gimp = any_gimp
    source = gimp.new_layer(photograph)
    image = source.get_image()
    source.set_offsets(20, -10)
    gimp.select(image, 20, 0, 60, 70)
    source.append_filter(gimp.new_drawable_filter("gegl:invert-gamma", source))
    gimp.api.Selection.none(image)
    seen = photograph.copy()
    seen[10:80, :60] = 255 - seen[10:80, :60]

    layer = gimp.run_filter("segment", source, device="cpu")

    assert (len(source.get_filters()), len(layer.get_filters())) == (1, 0)
    assert_array_equal(gimp.read_pixels(layer), regions(seen))


def test_masks_and_channels_can_be_sources(any_gimp, photograph):
    gimp = any_gimp
    halves = np.zeros(photograph.shape[:2], np.uint8)
    halves[:, 80:] = 255
    layer = gimp.new_layer(photograph)
    image = layer.get_image()
    mask = gimp.add_mask(layer, halves > 0)
    image.select_item(gimp.api.ChannelOps.REPLACE, mask)
    channel = gimp.api.Selection.save(image)
    gimp.api.Selection.none(image)

    results = gimp.run("segment", mask, channel, regions=2, result="labels")["layers"]

    assert image.get_layers() == [*reversed(results), layer]
    for result in results:
        labels = gimp.read_pixels(result)
        assert {*labels[:, :78].flat} | {*labels[:, 82:].flat} == {1, 2}
        assert not {*labels[:, :78].flat} & {*labels[:, 82:].flat}


def test_editable_filter_survives_xcf_and_can_be_changed(gimp, photograph, tmp_path):
    def get_visible_after(**parameters):
        source = gimp.new_layer(photograph)
        gimp.run("segment", source, device="cpu", **parameters)
        return source.get_image(), gimp.read_visible(source.get_image())

    image, before = get_visible_after(regions=12, editable=True)
    assert gimp.api.file_save(gimp.api.RunMode.NONINTERACTIVE, image, gimp.file(tmp_path / "live.xcf"), None)
    reopened = gimp.load(tmp_path / "live.xcf")
    (live,) = reopened.get_layers()[0].get_filters()

    assert live.get_operation_name() == "bipole:segment"
    assert_array_equal(before, get_visible_after(regions=12)[1])
    assert_array_equal(gimp.read_visible(reopened), before)

    live.get_config().set_property("regions", 4)
    live.update()
    assert_array_equal(gimp.read_visible(reopened), get_visible_after(regions=4)[1])


def test_editable_lines_can_be_transparent(gimp, photograph):
    renderings = []
    for editable in (False, True):
        source = gimp.new_layer(photograph)
        gimp.run("contours", source, style="transparent", editable=editable)
        renderings.append(gimp.read_visible(source.get_image()))

    assert_array_equal(*renderings)
    assert 0 < (renderings[0] != photograph).mean() < 0.5


def test_errors_name_the_cause_and_leave_the_image_alone(gimp, photograph):
    source = gimp.new_layer(photograph)
    image = source.get_image()
    corner = gimp.new_layer(photograph[:10, :10], image, name="Corner")
    unrelated_layer = gimp.new_layer(photograph, name="Stranger")
    gimp.select(image, 50, 50, 20, 20)
    image.clean_all()
    images = gimp.api.get_images()

    for message, arguments in {
        "no layer to filter": {"drawables": []},
        "“Stranger” belongs to another image": {"drawables": [unrelated_layer]},
        "does not touch “Corner”": {"drawables": [source, corner]},
        "cannot be kept editable": {"drawables": [source], "result": "labels", "editable": True},
    }.items():
        with pytest.raises(ProcedureError, match=message):
            gimp.call("bipole-segment", image=image, **arguments)

    assert image.get_layers() == [corner, source]
    assert not image.is_dirty()
    assert gimp.api.get_images() == images


def test_floating_selection_is_rejected(gimp, photograph):
    source = gimp.new_layer(photograph)
    gimp.select(source.get_image(), 10, 10, 40, 40)
    floating = gimp.api.Selection.float(source.get_image(), [source], 0, 0)

    with pytest.raises(ProcedureError, match="Anchor the floating selection"):
        gimp.run("segment", floating)


def test_layer_past_the_limit_is_rejected(gimp):
    api = gimp.api
    image = api.Image.new(40000, 40000, api.ImageBaseType.GRAY)
    layer = api.Layer.new(image, "Vast", 40000, 40000, api.ImageType.GRAY_IMAGE, 100, api.LayerMode.NORMAL)
    image.insert_layer(layer, None, 0)

    with pytest.raises(ProcedureError, match="40000"):
        gimp.run("contours", layer)
    image.delete()
