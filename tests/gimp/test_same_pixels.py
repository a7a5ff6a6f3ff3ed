"""Every way of calling a filter gives the same pixels."""

import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_array_equal

CALLS = [
    ("contours", {}),
    ("contours", {"working_size": 96, "threshold": 0.25, "style": "black-on-white"}),
    ("segment", {}),
    ("segment", {"detail": 0.75, "result": "outlines"}),
    ("segment", {"regions": 9, "result": "labels"}),
    ("segment", {"result": "hierarchy"}),
    ("median", {"radius": 3, "percentile": 30}),
    ("sobel", {"sigma": 1.5, "result": "x"}),
    ("canny", {"style": "black-on-white", "colour": "#c03010", "width": 2.5, "min_length": 12}),
    ("laplacian", {}),
    ("gabor", {"wavelength": 12.5, "angle": 30.0}),
    ("spectrum", {}),
    ("surfaces", {"reach": 5}),
]
each_call = pytest.mark.parametrize(("name", "parameters"), CALLS, ids=str)


@pytest.fixture
def expected(run_command, photograph, name, parameters):
    pixels = run_command(name, photograph, device="cpu", **parameters)
    assert len(np.unique(pixels)) > 1
    return np.broadcast_to(pixels, photograph.shape)


@each_call
def test_python(any_gimp, photograph, name, parameters, expected):
    layer = any_gimp.run_filter(name, any_gimp.new_layer(photograph), device="cpu", **parameters)
    assert_array_equal(any_gimp.read_pixels(layer), expected)


@each_call
def test_script_fu(gimp, photograph, name, parameters, expected):
    source = gimp.new_layer(photograph)
    image = source.get_image()
    arguments = " ".join(f"#:{key.replace('_', '-')} {value!r}" for key, value in parameters.items())
    target = f"#:image {image.get_id()} #:drawables (vector {source.get_id()})"
    script = f"(bipole-{name} {target} #:device 'cpu' {arguments})"

    gimp.call("plug-in-script-fu-eval", script=script.replace("'", '"'))
    assert_array_equal(gimp.read_pixels(image.get_layers()[0]), expected)


@each_call
def test_operation(gimp, photograph, name, parameters, expected):
    layer = gimp.new_layer(photograph)
    layer.merge_filter(gimp.new_drawable_filter(f"bipole:{name}", layer, device="cpu", **parameters))
    assert_array_equal(gimp.read_pixels(layer), expected)


def test_lines_on_a_clear_layer(any_gimp, photograph, run_command):
    parameters = {"style": "transparent", "device": "cpu"}
    layer = any_gimp.run_filter("contours", any_gimp.new_layer(photograph), **parameters)
    assert_array_equal(any_gimp.read_pixels(layer, 2), run_command("contours", photograph, **parameters))


def test_procedures_and_operations_have_the_same_parameters(gimp):
    def get_defaults(config, specs):
        values = {spec.name: config.get_property(spec.name) for spec in specs}
        return values | ({"colour": values["colour"].get_rgba()} if "colour" in values else {})

    pdb = gimp.api.get_pdb()
    names = pdb.query_procedures("^bipole-", *[".*"] * 7)
    layer = gimp.new_layer(np.zeros((1, 1), np.uint8))
    filters = {f"bipole-{name}" for name, _ in CALLS}
    without_operations = {"calibrate", "zones", "knn", "open-bands", "export-bands", "snap-selection", "stages"}
    assert filters == set(names) - {"bipole-batch"} - {f"bipole-{name}" for name in without_operations}
    assert all(pdb.lookup_procedure(name).get_menu_paths() == ["<Image>/Filters/Bipole"] for name in names)

    for name in filters:
        procedure = pdb.lookup_procedure(name)
        live = gimp.new_drawable_filter(name.replace("-", ":", 1), layer).get_config()
        arguments = procedure.get_arguments()
        parameters = arguments[3 : [spec.name for spec in arguments].index("editable")]
        assert get_defaults(procedure.create_config(), parameters) == get_defaults(live, live.list_properties())


def test_missing_operations_get_one_warning(gimp, gimp_without_operations, photograph):
    for session, warning_count in ((gimp, 0), (gimp_without_operations, 1)):
        source = session.new_layer(photograph)
        session.run("contours", source)
        session.run("segment", source)
        assert session.read_log().count("has not loaded Bipole's GEGL operations") == warning_count


def test_missing_operations_rule_out_an_editable_filter(gimp_without_operations, photograph):
    with pytest.raises(ProcedureError, match="has not loaded"):
        gimp_without_operations.run("segment", gimp_without_operations.new_layer(photograph), editable=True)
