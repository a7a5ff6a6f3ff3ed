"""A real GPU whose memory another process holds. That disrupts a desktop, so it requires BIPOLE_OWN_GPU=1."""

import os
import time

import numpy as np
import pytest
from gpu_memory import GpuMemory
from harness import ProcedureError
from numpy.testing import assert_array_equal
from PIL import Image

RETRY_SECONDS = 3
IDLE_SECONDS = 60


@pytest.fixture(scope="module")
def gpu_memory(has_gpu):
    if not (has_gpu and os.environ.get("BIPOLE_OWN_GPU")):
        pytest.skip("no GPU of the tests' own")
    return GpuMemory()


@pytest.fixture
def fresh_gimp(gpu_memory, start_console):
    with start_console() as session:
        yield session


def run_contours(gimp, pixels, **parameters):
    returned = gimp.run("contours", gimp.new_layer(pixels), working_size=0, **parameters)
    return returned["device"], gimp.read_pixels(returned["layer"])


@pytest.fixture(scope="module")
def large(photograph):
    """Its contours take a gigabyte in one piece."""
    return np.asarray(Image.fromarray(photograph).resize((3000, 2000), Image.BICUBIC))


@pytest.mark.parametrize(("megabytes", "device"), [(700, "cuda"), (0, "cpu")])
def test_work_uses_the_remaining_memory(gpu_memory, fresh_gimp, photograph, large, run_command, megabytes, device):
    expected = np.broadcast_to(run_command("contours", large, working_size=0, device=device), large.shape)
    assert run_contours(fresh_gimp, photograph)[0] == "cuda"
    with gpu_memory.allocate_all_but(megabytes):
        used, lines = run_contours(fresh_gimp, large)

    assert used == device
    assert_array_equal(lines, expected)
    assert fresh_gimp.read_log().count("The CPU is used instead") == (device == "cpu")
    assert run_contours(fresh_gimp, large)[0] == "cuda"


def test_gpu_too_full_to_start_on_is_used_once_it_has_free_memory(gpu_memory, fresh_gimp, photograph):
    with gpu_memory.allocate_all_but(20):
        assert run_contours(fresh_gimp, photograph)[0] == "cpu"
        with pytest.raises(ProcedureError, match="out of memory"):
            run_contours(fresh_gimp, photograph, device="cuda")

    time.sleep(RETRY_SECONDS)
    assert run_contours(fresh_gimp, photograph)[0] == "cuda"


def test_idle_gimp_leaves_the_gpu_to_others(gpu_memory, fresh_gimp, photograph, large):
    run_contours(fresh_gimp, photograph)
    initial = gpu_memory.get_free_megabytes()
    run_contours(fresh_gimp, large)
    assert gpu_memory.get_free_megabytes() < initial - 500

    time.sleep(IDLE_SECONDS + 2)
    assert gpu_memory.get_free_megabytes() > initial - 50
