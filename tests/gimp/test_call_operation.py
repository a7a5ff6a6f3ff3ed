"""Which process runs a filter, and what users are told when it cannot be GIMP's."""

import re

import pytest
from desktop import start_desktop
from harness import CALL_OPERATION, make_profile
from numpy.testing import assert_array_equal


@pytest.fixture
def outdated_operations(plug_in_build, tmp_path):
    """The variables that give GIMP a module without the operation that the plug-in calls."""
    module = (plug_in_build / "plugin/operations/bipole-operations.so").read_bytes()
    directory = tmp_path / "outdated/gegl-0.4/plug-ins"
    directory.mkdir(parents=True)
    (directory / "bipole-operations.so").write_bytes(module.replace(b"gimp-bipole:call", b"gimp-bipole:last"))
    (directory / "../../engine").symlink_to(plug_in_build / "engine")  # for its relative run path
    return {"XDG_DATA_HOME": str(tmp_path / "outdated")}


@pytest.mark.parametrize("name", ["median", "canny", "segment"])
def test_filter_runs_in_gimps_process(gimp, photograph, name):
    source = gimp.new_layer(photograph)
    with gimp.record_replies(source) as replies:
        gimp.run(name, source)

    assert replies == ["done"]
    assert "GEGL operations" not in gimp.read_log()


@pytest.mark.usefixtures("needs_desktop")
def test_private_operation_has_no_action(plug_in_build, tmp_path):
    """On exit, GIMP lists every action in fast pathsrc."""
    with start_desktop(tmp_path, plug_in_build):
        pass

    actions = (tmp_path / "profile/shortcutsrc").read_text()
    assert "filters-bipole-median" in actions
    assert "bipole-call" not in actions


def test_rejected_operation_gets_one_warning_with_the_reason(
    start_console, outdated_operations, photograph, run_command
):
    with start_console(**outdated_operations) as gimp:
        for editable in False, True:
            layer = gimp.run_filter("median", gimp.new_layer(photograph), editable=editable)
            assert len(layer.get_filters()) == editable
            assert_array_equal(gimp.read_visible(layer.get_image()), run_command("median", photograph))

        assert len(re.findall(f"GIMP rejects .* restart GIMP.*{CALL_OPERATION}", gimp.read_log())) == 1
        assert "has not loaded" not in gimp.read_log()


def test_check_asks_gimp_for_the_operation(bipole, plug_in_build, outdated_operations, tmp_path):
    environment = make_profile(tmp_path, plug_in_build)
    gimprc = tmp_path / "profile/gimprc"
    settings = gimprc.read_text()

    assert re.search("^Filters +run in GIMP's process$", bipole("check", env=environment).stdout, re.M)
    report = bipole("check", env=environment | outdated_operations).stdout
    assert re.search(f"^Filters +run in the plug-in, .*{CALL_OPERATION}", report, re.M)
    assert gimprc.read_text() == settings


def test_plug_in_spends_no_time_on_babls_lookup_tables(start_console, photograph):
    with start_console(operations=False, BABL_LUT_INFO="1") as gimp:
        source = gimp.new_layer(photograph)

        def count_measurements():
            gimp.run("segment", source, result="layers", regions=3)
            gimp.run("contours", source, output="selection")
            return gimp.read_log().count("measuring lut timings")

        in_gimp = count_measurements()
        assert count_measurements() == in_gimp
