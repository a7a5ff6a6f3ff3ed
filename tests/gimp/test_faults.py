"""Whatever fails, GIMP keeps running, and the user gets the right result or an error with the image untouched.

Of each filter's calls and allocations, a few fail in turn. BIPOLE_EVERY_FAULT=1 takes them all.
"""

import contextlib
import os
import time

import numpy as np
import pytest
from catalogue import PAGES, REQUIRED_PARAMETERS, is_operation
from desktop import wait_until
from harness import GIMPRC, ProcedureError
from layer_fixture import list_leaves, read_stored
from mock_gpu import install_mock_gpu
from numpy.testing import assert_array_equal
from PIL import Image

FEW = 4
IDLE_SECONDS = 60

# An analysis runs in the plug-in's process in any case.
PROCESS_CASES = [("in-gimp", name) for name in PAGES] + [
    ("in-plug-in", name) for name in PAGES if is_operation(name)
]
for_every_filter = pytest.mark.parametrize(
    ("mock_session", "name"), PROCESS_CASES, indirect=["mock_session"], scope="module"
)


@pytest.fixture(scope="module")
def start_with_mock_gpu(start_console, plug_in_build, tmp_path_factory):
    @contextlib.contextmanager
    def start(*arguments, **options):
        control, variables = install_mock_gpu(tmp_path_factory.mktemp("panel"), plug_in_build)
        output = ["env", *map("=".join, variables.items())]
        with start_console(*arguments, wrapper=output, **options) as gimp:
            yield gimp, control

    return start


@pytest.fixture(scope="module")
def mock_session(request, start_with_mock_gpu):
    with start_with_mock_gpu(operations=request.param == "in-gimp") as both:
        yield both


class FilterRunner:
    """Runs one filter on one layer repeatedly."""

    def __init__(self, mock_session, name, pixels, **parameters):
        self.gimp, self.control = mock_session
        self.name, self.pixels, self.parameters = name, pixels, REQUIRED_PARAMETERS.get(name, {}) | parameters

    def run(self, device, **settings):
        """The result's values and its device; or None and the error, if nothing was changed."""
        gimp = self.gimp
        source = gimp.new_layer(self.pixels)
        image = source.get_image()
        if self.name == "snap-selection":
            gimp.select(image, 10, 8, 20, 15)
        image.clean_all()
        images, selection = set(gimp.api.get_images()), gimp.read_intensities(image.get_selection())

        self.control.set(bypasses_cache=True, **settings)
        try:
            returned = gimp.run(self.name, source, device=device, **self.parameters)
            layers = list_leaves(returned["layers"])
            actual = [read_stored(gimp, layer) for layer in layers] or [
                gimp.read_intensities(image.get_selection())
            ]
            outcome = b"".join(part.tobytes() for part in actual), returned["device"]
        except ProcedureError as error:
            assert image.get_layers() == [source]
            assert not image.is_dirty()
            assert set(gimp.api.get_images()) == images
            assert_array_equal(gimp.read_intensities(image.get_selection()), selection)
            outcome = None, str(error)
        assert self.control.device_bytes == 0
        assert_array_equal(gimp.read_pixels(source), self.pixels)
        for used in set(gimp.api.get_images()) - images | {image}:
            used.delete()
        return outcome


def in_turn(count):
    assert count > 0
    return sorted(set(np.linspace(1, count, count if os.environ.get("BIPOLE_EVERY_FAULT") else FEW, dtype=int)))


@pytest.fixture
def small(photograph):
    """It has few enough colours to pass for labels."""
    return np.asarray(Image.fromarray(photograph[::4, ::4]).quantize(20).convert("RGB"))


@for_every_filter
def test_call_to_the_gpu_fails(mock_session, name, small):
    runner = FilterRunner(mock_session, name, small)
    on_cpu, _ = runner.run("cpu")
    on_gpu, _ = runner.run("cuda")
    calls = in_turn(runner.control.calls)

    print(f"{2 * len(calls)} faults")
    for call in calls:
        result, error = runner.run("cuda", failing_call=call)
        assert result is None
        assert "injected fault" in error
        assert runner.run("auto", failing_call=call) == (on_cpu, "cpu")
    assert runner.run("cuda") == (on_gpu, "cuda")


@for_every_filter
def test_allocation_fails(mock_session, name, small):
    runner = FilterRunner(mock_session, name, small)
    expected, _ = runner.run("cpu")
    blocks = in_turn(runner.control.blocks)

    print(f"{len(blocks)} faults")
    for block in blocks:
        result, output = runner.run("cpu", failing_block=block)
        assert result == expected or (result is None and "memory" in output), output
    assert runner.run("cpu") == (expected, "cpu")


@for_every_filter
def test_full_gpu_leaves_the_work_to_the_cpu(mock_session, name, small):
    runner = FilterRunner(mock_session, name, small)

    assert runner.run("auto", memory_limit=100) == runner.run("cpu")
    assert "out of memory" in runner.run("cuda", memory_limit=100)[1]


@pytest.mark.parametrize("mock_session", ["in-gimp"], indirect=True)
def test_nearly_full_gpu_takes_the_work_in_tiles(mock_session, photograph):
    runner = FilterRunner(
        mock_session, "contours", np.asarray(Image.fromarray(photograph).resize((5000, 40))), working_size=0
    )
    whole, calls = runner.run("cuda"), runner.control.calls

    assert runner.run("cuda", memory_limit=60_000_000) == whole
    assert runner.control.calls > 2 * calls


@pytest.mark.parametrize("mock_session", ["in-gimp"], indirect=True)
def test_operation_gives_the_result_or_keeps_the_pixels(mock_session, small):
    gimp, control = mock_session
    control.set()
    expected, calls = gimp.read_pixels(gimp.run_filter("median", gimp.new_layer(small))), control.calls

    for call in in_turn(calls):
        for device, pixels in ("auto", expected), ("cuda", small):
            layer = gimp.new_layer(small)
            control.set(failing_call=call)
            layer.merge_filter(gimp.new_drawable_filter("bipole:median", layer, device=device))
            assert_array_equal(gimp.read_pixels(layer), pixels)
    assert gimp.read_log().count("The pixels are left as they were") == len(in_turn(calls))


@pytest.mark.parametrize("mock_session", ["in-gimp"], indirect=True)
def test_next_filter_removes_the_hidden_image_of_a_killed_one(mock_session, small):
    gimp, control = mock_session
    control.set()
    source = gimp.new_layer(small)
    gimp.run("calibrate", source, gain="2")
    images = set(gimp.api.get_images())

    control.set(fatal_block=control.blocks)
    with pytest.raises(ProcedureError):
        gimp.run("calibrate", source, gain="2")
    assert set(gimp.api.get_images()) > images

    control.set()
    gimp.run("median", source)
    assert set(gimp.api.get_images()) == images


def test_long_job_leaves_gimps_process_if_the_gpu_is_full_or_fails(start_with_mock_gpu, photograph, tmp_path):
    """On one thread, the engine predicts more than a second for this job."""
    pixels = np.asarray(Image.fromarray(photograph).resize((2100, 1700)))
    (tmp_path / "gimprc").write_text(f"{GIMPRC}(num-processors 1)")
    with start_with_mock_gpu("--gimprc", tmp_path / "gimprc") as (gimp, control):
        source = gimp.new_layer(pixels)

        def run_contours(**settings):
            control.set(bypasses_cache=True, **settings)
            with gimp.record_replies(source) as replies:
                returned = gimp.run("contours", source, working_size=0)
            return replies, returned["device"], gimp.read_pixels(returned["layer"]).tobytes()

        replies, device, expected = run_contours()
        assert (replies, device) == (["done"], "cuda")
        assert run_contours(failing_call=1) == (["too slow"], "cuda", expected)
        assert "The CPU is used instead" not in gimp.read_log()
        assert run_contours(memory_limit=100) == (["too slow"], "cpu", expected)
        assert gimp.read_log().count("The CPU is used instead") == 1


def test_idle_gimp_frees_its_memory(start_with_mock_gpu, photograph):
    with start_with_mock_gpu() as (gimp, control):
        gimp.run("segment", gimp.new_layer(photograph), device="cuda")
        assert control.held_blocks > 0

        time.sleep(IDLE_SECONDS - 2)
        wait_until(lambda: control.trims)
        assert control.held_blocks == control.device_bytes == 0
