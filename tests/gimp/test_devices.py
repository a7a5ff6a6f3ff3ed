"""The CUDA path through GIMP, and what happens without it."""

import re

import numpy as np
import pytest
from harness import ProcedureError
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage


@pytest.fixture
def gpu(has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")


@pytest.fixture(scope="module")
def gimp_without_gpu(has_gpu, request, start_console):
    if not has_gpu:
        yield request.getfixturevalue("gimp")
        return
    with start_console(CUDA_VISIBLE_DEVICES="") as session:
        yield session


def get_fraction_within_one_pixel(lines, of):
    return ndimage.binary_dilation(of[..., 0], np.ones((3, 3)))[lines[..., 0] > 0].mean()


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("name", ["contours", "segment", "median", "sobel", "canny", "laplacian"])
def test_photograph_through_cuda(any_gimp, photograph, run_command, name):
    returned = any_gimp.run(name, any_gimp.new_layer(photograph), device="cuda")

    assert returned["device"] == "cuda"
    expected = np.broadcast_to(run_command(name, photograph, device="cuda"), photograph.shape)
    assert_array_equal(any_gimp.read_pixels(returned["layer"]), expected)


@pytest.mark.usefixtures("gpu")
def test_bsds_photograph_through_cuda(gimp, data, run_command):
    image = gimp.load(min((data / "bsds/val").glob("*.jpg")))
    (source,) = image.get_layers()
    returned = gimp.run("segment", source, device="cuda")

    assert returned["device"] == "cuda"
    assert image.get_layers() == [returned["layer"], source]
    assert_array_equal(
        gimp.read_pixels(returned["layer"]), run_command("segment", gimp.read_pixels(source), device="cuda")
    )


@pytest.mark.usefixtures("gpu")
def test_24_megapixels_through_cuda(gimp, photograph):
    source = gimp.new_layer(np.asarray(Image.fromarray(photograph).resize((6000, 4000), Image.BICUBIC)))
    lines = gimp.run("contours", source, working_size=0)
    labels = gimp.run("segment", source, regions=25, result="labels")

    assert lines["device"] == labels["device"] == "cuda"
    assert 0 < np.count_nonzero(gimp.read_pixels(lines["layer"], 1)) < 12_000_000
    assert np.unique(gimp.read_pixels(labels["layer"], 1)).tolist() == list(range(1, 26))
    source.get_image().delete()


@pytest.mark.usefixtures("gpu")
def test_hidden_gpu_gives_the_same_image_and_one_warning(gimp, gimp_without_gpu, photograph):
    def draw(session, device):
        returned = session.run("contours", session.new_layer(photograph), threshold=0.2)
        assert returned["device"] == device
        return session.read_pixels(returned["layer"], 1)

    on_gpu, on_cpu, again = draw(gimp, "cuda"), draw(gimp_without_gpu, "cpu"), draw(gimp_without_gpu, "cpu")

    assert_array_equal(on_cpu, again)
    assert (
        min(get_fraction_within_one_pixel(on_gpu, of=on_cpu), get_fraction_within_one_pixel(on_cpu, of=on_gpu))
        >= 0.99
    )
    assert gimp_without_gpu.read_log().count("The CPU is used instead") == 1


def test_demanding_an_absent_gpu_is_an_error_that_changes_nothing(gimp_without_gpu, photograph):
    gimp = gimp_without_gpu
    source = gimp.new_layer(photograph)
    image = source.get_image()
    image.clean_all()
    images = gimp.api.get_images()

    with pytest.raises(ProcedureError, match=r"execution-error: .*(CUDA|GPU)"):
        gimp.run("segment", source, device="cuda")

    assert image.get_layers() == [source]
    assert not image.is_dirty()
    assert gimp.api.get_images() == images


def test_operation_that_fails_says_so_and_keeps_the_pixels(gimp_without_gpu, photograph):
    gimp = gimp_without_gpu
    layer = gimp.new_layer(photograph)
    layer.merge_filter(gimp.new_drawable_filter("bipole:contours", layer, device="cuda"))

    assert gimp.read_log().count("bipole:contours: ") == 1
    assert_array_equal(gimp.read_pixels(layer), photograph)


def test_driver_too_old_leaves_the_work_to_the_cpu(start_console, plug_in_build, launch, photograph, run_command):
    if not (plug_in_build / "cuda/libbipole-cuda.so").exists():
        pytest.skip("the build has no CUDA module")
    with_old_driver = ["env", f"LD_PRELOAD={plug_in_build}/tests/mocks/old-driver/libcuda.so.1"]
    report = launch(*with_old_driver, plug_in_build / "cli/bipole", "check").stdout
    assert re.search(r"driver version is insufficient.*\n.*nvidia-smi .* CUDA \d+ or later", report)

    with start_console(wrapper=with_old_driver) as gimp:
        for _ in range(2):
            returned = gimp.run("median", gimp.new_layer(photograph))
            assert returned["device"] == "cpu"
            assert_array_equal(gimp.read_pixels(returned["layer"]), run_command("median", photograph))
        with pytest.raises(ProcedureError, match="driver version is insufficient"):
            gimp.run("median", gimp.new_layer(photograph), device="cuda")
        assert gimp.read_log().count("The CPU is used instead") == 1
