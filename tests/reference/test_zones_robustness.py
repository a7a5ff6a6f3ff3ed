"""`zones` and `knn` under default settings, on scenes with outliers, fill, mixed units and other bands."""

import json

import numpy as np
import products
import pytest
import tifffile
from PIL import Image

pytestmark = pytest.mark.usefixtures("needs_gdal")

GDAL_METADATA_TAG, GDAL_NODATA_TAG = 42112, 42113
LANDSAT = "LC09_L1TP_010065_20220129_20220131_02_T1"
HALVES = np.repeat(np.uint8([1, 2]), 20)[None].repeat(40, 0)


@pytest.fixture
def write_tagged(tmp_path):
    """Writes a TIFF with GDAL's band descriptions and nodata value."""

    def write_file(file_name, pixels, names=(), nodata=None):
        items = "".join(
            f'<Item name="DESCRIPTION" sample="{index}" role="description">{name}</Item>'
            for index, name in enumerate(names)
        )
        tags = [(GDAL_METADATA_TAG, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>")]
        tags += [] if nodata is None else [(GDAL_NODATA_TAG, "s", 0, str(nodata))]
        layout = "contig" if pixels.ndim > 2 else None
        tifffile.imwrite(
            tmp_path / file_name, pixels, photometric="minisblack", planarconfig=layout, extratags=tags
        )
        return tmp_path / file_name

    return write_file


def read_nodata(path):
    with tifffile.TiffFile(path) as tiff:
        return float(tiff.pages[0].tags[GDAL_NODATA_TAG].value)


def make_scene(ground_truth, means, noise=10, seed=0):
    """`means` has a row of bands for each class number from 1."""
    signal = np.array(means, float)[ground_truth - 1]
    return (signal + np.random.default_rng(seed).normal(0, noise, signal.shape)).astype(np.float32)


def draw_training(ground_truth, fraction=0.1):
    return ground_truth * (np.random.default_rng(1).random(ground_truth.shape) < fraction)


def test_range_is_exact_unless_neighbours_is_given(run, write, tmp_path):
    kelvin = make_scene(HALVES, [300, 300], noise=2)
    kelvin[5:40:10, 7] = 350
    source, saved = write("in.tif", kelvin), tmp_path / "saved.json"
    np.testing.assert_array_equal(run("zones", source, limits="320:500", save=saved) == 1, kelvin > 320)
    np.testing.assert_array_equal(run("zones", source, classifier=saved) == 1, kelvin > 320)
    assert (run("zones", source, limits="320:500", neighbours=40) == 2).all()


@pytest.mark.parametrize("sample_type", ["u2", "i2"])
@pytest.mark.parametrize("limits", ["0.2:0.5", "3000:4000", "-9:-1"])
def test_impossible_limits_name_the_stored_range(run, write, sample_type, limits):
    source = write("in.tif", np.arange(2000).reshape(40, 50).astype(sample_type))
    assert "from 0 to 1999" in run("zones", source, limits=limits, status=1)
    assert (run("zones", source, limits=limits, **{"check-range": "false"}) == 2).all()


@pytest.mark.parametrize("band_count", [1, 3])
@pytest.mark.parametrize(("noise", "patch_size"), [(60, 1), (60, 30), (0, 1)])
def test_saturation_does_not_erase_a_thin_class(run, write, band_count, noise, patch_size):
    ground_truth = np.ones((100, 100), np.uint8)
    ground_truth[:, 50:], ground_truth[20:22] = 2, 3
    scene = make_scene(ground_truth, np.outer([7300, 7900, 8800], [1, 0.7, 0.4][:band_count]), noise).squeeze()
    training = draw_training(ground_truth)
    scene[-patch_size:, -patch_size:], training[-patch_size:, -patch_size:] = 65535, 0
    source = write("in.tif", scene.astype(np.uint16))
    assert (run("zones", source, training=write("marks.png", training))[20:22] == 3).mean() > 0.95
    assert (run("knn", write("map.tif", ground_truth), guide=source)[20:22] == 3).mean() > 0.95


@pytest.mark.parametrize("method", ["likelihood", "lda", "distance", "angle", "svm", "range", "kmeans"])
def test_map_depends_neither_on_units_nor_on_one_outlier(run, write, method):
    ground_truth = np.repeat(np.uint8([1, 2, 3]), 15)[None].repeat(40, 0)
    scene, training = (
        make_scene(ground_truth, [[100, 140, 300], [140, 100, 300], [180, 170, 300]]),
        draw_training(ground_truth),
    )
    training[0, 0] = 1
    options = {"clusters": 3} if method == "kmeans" else {"training": write("marks.png", training)}
    expected = run("zones", write("in.tif", scene), method=method, **options)
    rescaled = scene * np.float32([1e-4, 1, 250]) + np.float32([0, -273, 0]) * (method != "angle")
    assert (run("zones", write("in.tif", rescaled), method=method, **options) == expected).mean() > 0.998
    scene[0, 0] = 65535
    assert (run("zones", write("in.tif", scene), method=method, **options) == expected).mean() > 0.99


def test_small_flat_object_takes_a_spare_cluster(run, write):
    expected = HALVES.copy()
    expected[3, 3:6] = 3
    source = write("in.png", np.uint8([0, 10, 20, 255])[expected])
    np.testing.assert_array_equal(run("zones", source, clusters=3, neighbours=0), expected)


def test_empty_band_does_not_stop_calibration_by_targets(run, write):
    scene = np.dstack([HALVES * np.float32(100), np.full(HALVES.shape, -9999, np.float32)])
    options = {"targets": write("targets.png", HALVES), "reflectances": "0.25,0.5", "output": "out.tif"}
    values = run("calibrate", write("in.tif", scene), **options)
    values = values if values.shape == scene.shape else np.dstack(values)
    np.testing.assert_allclose(values, np.dstack([HALVES / 4, HALVES * np.nan]))


@pytest.mark.parametrize(
    ("name", "sample_type", "nodata", "fill", "is_missing"),
    [
        (f"{LANDSAT}_B5.TIF", "u2", None, 0, True),
        (f"{LANDSAT}_B5.TIF", "u2", 65535, 0, True),
        (f"{LANDSAT}_stack.tif", "u2", None, 0, True),
        ("T33XWJ_20220413T150759_B04_10m.tif", "u2", None, 0, True),
        (f"{LANDSAT}_QA_RADSAT.TIF", "u2", None, 0, False),
        ("plate_B5.tif", "u2", None, 0, False),
        ("heights.tif", "i2", None, -32768, True),
        ("heights.tif", "f4", None, -9999, True),
        ("heights.tif", "f4", 0, -9999, True),
    ],
)
def test_fill_is_not_a_zone(run, write_tagged, name, sample_type, nodata, fill, is_missing):
    scene = make_scene(HALVES, [7000, 9000]).astype(sample_type)
    scene[:10] = fill
    zones = run("zones", write_tagged(name, scene, nodata=nodata), clusters=2)
    assert ((zones[:10] == 0) == is_missing).all()
    assert np.array_equal(zones[10:], HALVES[10:]) == is_missing


def test_renamed_product_band_is_known_by_its_metadata(run, write, tmp_path):
    products.write(tmp_path / "lake_MTL.txt", products.oli())
    scene = make_scene(HALVES, [7000, 9000]).astype(np.uint16)
    scene[:10] = 0
    np.testing.assert_array_equal(run("zones", write("lake_B4.tif", scene), clusters=2), HALVES * (scene > 0))


def test_bad_bands_are_skipped(run, write, tmp_path):
    scene = make_scene(HALVES, [[100, 0, 0], [200, 0, 0]])
    scene[..., 1], scene[:20, :, 2] = -9999, 1000
    np.moveaxis(scene, -1, 0).tofile(tmp_path / "in.img")
    header = "ENVI\nsamples = 40\nlines = 40\nbands = 3\ndata type = 4\ninterleave = bsq\nbyte order = 0\n"
    (tmp_path / "in.hdr").write_text(header + "bbl = {1, 1, 0}\n")
    source, saved = tmp_path / "in.hdr", tmp_path / "saved.json"
    np.testing.assert_array_equal(run("zones", source, clusters=2, save=saved), HALVES)
    assert [band["index"] for band in json.loads(saved.read_text())["bands"]] == [0]
    np.testing.assert_array_equal(run("zones", write("next.tif", scene), classifier=saved), HALVES)
    np.testing.assert_array_equal(run("zones", source, limits="0:150,1:2,3:4"), HALVES)
    np.testing.assert_array_equal(run("knn", write("labels.png", HALVES), guide=source), HALVES)
    assert "needs the band" in run(
        "zones", write("swapped.tif", scene[..., [1, 0, 2]]), classifier=saved, output="none.png", status=1
    )


@pytest.mark.parametrize(("sample_type", "nodata"), [("u1", 255), ("u2", 65535), ("i2", -1)])
def test_zero_is_a_class_where_nodata_is_another_number(run, write, write_tagged, tmp_path, sample_type, nodata):
    scene, ground_truth = make_scene(HALVES, [100, 200]), (HALVES - 1).astype(sample_type)
    scene[-1] = np.nan
    training = np.where(draw_training(HALVES) > 0, ground_truth, nodata).astype(sample_type)
    source, saved, table = write("in.tif", scene), tmp_path / "saved.json", tmp_path / "areas.csv"
    options = {"training": write_tagged("marks.tif", training, nodata=nodata), "save": saved, "table": table}
    zones = run(
        "zones", source, test=write_tagged("truth.tif", ground_truth, nodata=nodata), output="map.tif", **options
    )
    np.testing.assert_array_equal(zones, np.where(np.isnan(scene), 255, ground_truth))
    assert "overall accuracy 100.00%, kappa 1.0000" in run.stdout
    assert table.read_text("utf-8-sig").splitlines()[1:] == ["0,0,780,50.00", "1,1,780,50.00"]
    np.testing.assert_array_equal(run("zones", source, classifier=saved), zones)
    assert read_nodata(tmp_path / "map.tif") == 255


@pytest.mark.parametrize(
    ("sample_type", "foreground", "nodata", "expected_nodata"),
    [("u1", 1, 255, 255), ("u1", 1, None, 255), ("u1", 255, None, 254), ("u2", 7, 9, 9), ("f4", 1, -9999, 255)],
)
def test_knn_cleans_a_mask(run, write_tagged, tmp_path, sample_type, foreground, nodata, expected_nodata):
    expected = (HALVES - 1).astype(int) * foreground
    mask = expected.astype(sample_type)
    mask[5, 5], mask[30, 30] = foreground, 0
    if nodata is not None:
        mask[9, 9], expected[9, 9] = nodata, expected_nodata
    np.testing.assert_array_equal(
        run("knn", write_tagged("in.tif", mask, nodata=nodata), output="map.tif"), expected
    )
    assert read_nodata(tmp_path / "map.tif") == expected_nodata


def test_knn_cleans_a_mask_in_colour(run, write):
    expected = np.uint8([[0, 0, 0, 255], [200, 30, 0, 255]])[HALVES - 1]
    mask = expected[..., :3].copy()
    mask[5, 5], mask[30, 30] = mask[0, -1], 0
    np.testing.assert_array_equal(run("knn", write("in.png", mask)), expected)


@pytest.fixture
def named_scene(run, write, write_tagged, tmp_path):
    """Fits saved.json to bands named red and nir, and returns their pixels."""
    scene = make_scene(HALVES, [[500, 1000], [1000, 500]])
    source = write_tagged("in.tif", scene, ["red", "nir"])
    run("zones", source, training=write("marks.png", HALVES), save=tmp_path / "saved.json", output="fit.png")
    return scene


@pytest.mark.parametrize(
    ("order", "names"), [([1, 0], ["nir", "red"]), ([1, 1, 0], ["blue", "NIR", "Red"]), ([0, 1], [])]
)
def test_saved_classifier_matches_bands_by_name(run, write_tagged, tmp_path, named_scene, order, names):
    source = write_tagged("next.tif", named_scene[..., order], names)
    np.testing.assert_array_equal(run("zones", source, classifier=tmp_path / "saved.json"), HALVES)


def test_saved_classifier_rejects_other_bands(run, write_tagged, tmp_path, named_scene):
    source, saved = write_tagged("next.tif", named_scene, ["red", "swir"]), tmp_path / "saved.json"
    assert "“red”, “nir”, and the source has “red”, “swir”" in run("zones", source, classifier=saved, status=1)
    np.testing.assert_array_equal(run("zones", source, classifier=saved, **{"match-names": "false"}), HALVES)


def test_file_names_match_by_product_band_or_by_order(run, write, tmp_path):
    scene, saved = make_scene(HALVES, [[500, 1000], [1000, 500]]), tmp_path / "saved.json"
    later = LANDSAT.replace("2022", "2023")
    for first_stems, next_stems, order in [
        ([f"{LANDSAT}_B4", f"{LANDSAT}_B5"], [f"{later}_B4", f"{later}_B5"], [1, 0]),
        (["2022_red", "2022_nir"], ["2023_red", "2023_nir"], [1, 0]),
        (["a-2022", "b-2022"], ["a-2023", "b-2023"], [0, 1]),
    ]:
        sources = [write(f"{stem}.tif", scene[..., index]) for index, stem in enumerate(first_stems)]
        run("zones", *sources, training=write("marks.png", HALVES), save=saved)
        sources = [write(f"{next_stems[index]}.tif", scene[..., index]) for index in order]
        np.testing.assert_array_equal(run("zones", *sources, classifier=saved), HALVES)


def test_saved_classifier_rejects_a_scene_outside_its_training_data(run, write, tmp_path, named_scene):
    source, saved = write("next.tif", named_scene + 1000), tmp_path / "saved.json"
    message = run("zones", source, classifier=saved, status=1)
    assert "“next band 2” ranges from 14" in message
    assert "in training from 47" in message
    assert run("zones", source, classifier=saved, **{"check-range": "false"}).all()
    assert (run("zones", write("next.tif", named_scene[:, :20] * 1.1), classifier=saved) == 1).all()


@pytest.mark.parametrize("method", ["lda", "likelihood", "svm"])
def test_released_classifiers_give_their_recorded_maps(run, write, checkout, method):
    directory = checkout / "tests/reference/released"
    saved, shifted = directory / f"{method}.json", np.dstack(tifffile.imread(directory / "scene.tif")) + 1000
    assert "far outside" in run("zones", write("shifted.tif", shifted), classifier=saved, status=1)
    np.testing.assert_array_equal(
        run("zones", directory / "scene.tif", classifier=saved), Image.open(directory / f"{method}.png")
    )
