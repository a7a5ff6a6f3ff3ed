"""The files of `stages` against the model in NumPy."""

import numpy as np
import pytest
import skimage.data
import skimage.io
import tifffile
import vision

IMAGE = skimage.data.astronaut()[40:181:2, 150:320:2]
HEIGHT, WIDTH, _ = IMAGE.shape


@pytest.fixture(scope="module")
def expected(weights):
    """{name: (channel, orientation, y, x)}. The model keeps the finest complex cells halved, and never fused."""
    cells = vision.compute_stages(weights, IMAGE / 255)
    cells["complex", 0] = vision.downsample_2x(cells["complex", 0])
    del cells["fusion", 0]

    def crop(stage, scale, values):
        step = 2 ** max(scale, stage == "complex")
        return values[..., 16 // step :, 16 // step :][..., : -(-HEIGHT // step), : -(-WIDTH // step)]

    named = {f"out-{stage}-{s + 1}": crop(stage, s, values).swapaxes(0, 1) for (stage, s), values in cells.items()}
    return named | {"out": vision.compute_strength(weights, IMAGE / 255)[None, None]}


@pytest.fixture
def stages(bipole, tmp_path):
    def run(output, *options, image=IMAGE, **checks):
        skimage.io.imsave(tmp_path / "in.png", image, check_contrast=False)
        finished = bipole("stages", tmp_path / "in.png", "-o", tmp_path / output, *options, **checks)
        return {path.stem: path for path in tmp_path.glob("out*")} if finished.returncode == 0 else finished.stderr

    return run


def pool_channels(cells):
    return cells.mean(0, keepdims=True) if cells.shape[1] > 1 else cells


@pytest.mark.parametrize(("channels", "method"), [("each", "direct"), ("mean", "frequency")])
def test_data_are_the_models_numbers(stages, device, expected, channels, method):
    files = stages("out.tif", "--units=data", "--channels", channels, "--convolution", method, "--device", device)
    assert files.keys() == expected.keys()
    for name, cells in expected.items():
        bands = (cells if channels == "each" else pool_channels(cells)).reshape(-1, *cells.shape[2:])
        actual = np.moveaxis(np.atleast_3d(tifffile.imread(files[name])), -1, 0)
        np.testing.assert_allclose(actual, bands, atol=2e-4 * max(1, bands.max()), rtol=0, err_msg=name)


def to_intensities(name, cells):
    low, high = cells.min((1, 2, 3), keepdims=True), cells.max((1, 2, 3), keepdims=True)
    if name == "out":
        return 255 * cells
    if "type" not in name:
        return 255 * (cells - low) / np.maximum(high - low, 0.02)
    signed = 128 + 127 * cells / np.maximum(np.maximum(-low, high), 0.02)
    return np.concatenate([np.minimum(255 * cells[:1], 255), signed[1:]]) if "type2" in name else signed


@pytest.mark.parametrize("channels", ["each", "mean"])
def test_montages_hold_stretched_channels_side_by_side(stages, device, expected, channels):
    files = stages("out.png", "--channels", channels, "--device", device)
    assert {name: path.suffix for name, path in files.items()} == dict.fromkeys(expected, ".png")
    for name, cells in expected.items():
        intensities = to_intensities(name, cells if channels == "each" else pool_channels(cells)).reshape(
            -1, *cells.shape[2:]
        )
        columns = {32: 8, 64: 8, 96: 16, 128: 16}.get(len(intensities), len(intensities))
        montage = np.block(
            [list(intensities[first : first + columns]) for first in range(0, len(intensities), columns)]
        )
        np.testing.assert_allclose(skimage.io.imread(files[name]), montage, atol=1, err_msg=name)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--stage=downward", "downward-2 downward-3 downward-4"),
        ("--scale=1", "type2-1 type1-1 simple-1 complex-1"),
        ("--stage=simple --scale=5", "simple-5"),
        ("--stage=strength --scale=3", ""),
    ],
)
def test_choice_of_stage_and_scale(stages, options, names):
    assert stages("out.png", *options.split()).keys() == {"out", *(f"out-{name}" for name in names.split())}


def test_one_pixel_has_every_stage(stages, expected):
    files = stages("out.png", image=IMAGE[:1, :1])
    assert files.keys() == expected.keys()
    assert skimage.io.imread(files["out-upward-5"]).shape == (1, 4)


def test_errors_name_their_cause_and_write_nothing(stages, tmp_path):
    assert "no stage “fusion”" in stages("out.png", "--stage=fusion", "--scale=5", status=1)
    large = np.zeros((1500, 1500), np.uint8)
    assert "2 megapixels" in stages("out.png", "--channels=each", "--working-size=0", image=large, status=1)
    assert not list(tmp_path.glob("out*"))


@pytest.mark.usefixtures("needs_gdal")
def test_data_have_names_and_lie_where_their_source_does(bipole, tmp_path):
    georeference_tags = [(33550, "d", 3, (10, 10, 0)), (33922, "d", 6, (0, 0, 0, 5000, 9000, 0))]
    tifffile.imwrite(tmp_path / "in.tif", IMAGE[:64, :80], photometric="rgb", extratags=georeference_tags)
    options = ["--units=data", "--stage=simple", "--scale=3", "--channels=each", "--working-size=40"]
    bipole("stages", tmp_path / "in.tif", "-o", tmp_path / "out.tif", *options)
    with tifffile.TiffFile(tmp_path / "out-simple-3.tif") as file:
        tags = file.pages[0].tags
        assert tags[33550].value[:2] == (80, 80)
        assert tags[33922].value[3:5] == (5000, 9000)
        assert 'sample="9" role="description">Simple cells, scale 3, red-green, odd, 45°' in tags[42112].value
