"""The command's classifiers against scikit-learn and SciPy, and against published maps."""

import csv
import json
import runpy

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage, special, stats
from sklearn import cluster, discriminant_analysis, metrics, neighbors, pipeline, preprocessing, svm


def make_scene(bands=5, class_numbers=(2, 3, 7, 9), marked=0.3):
    """Bands, true classes and training marks. The classes overlap, and each has a covariance of its own."""
    random = np.random.default_rng(bands)
    ground_truth = np.kron(
        random.permutation(np.resize(class_numbers, 24)).reshape(4, 6), np.ones((13, 11))
    ).astype(np.uint8)
    cube = np.zeros((*ground_truth.shape, bands))
    for number in class_numbers:
        spread = random.normal(0, 150 / bands**0.5, (bands, bands))
        cube[ground_truth == number] = (
            random.normal(3000, 130, bands) + random.normal(size=((ground_truth == number).sum(), bands)) @ spread
        )
    return cube.astype(np.uint16), ground_truth, ground_truth * (random.random(ground_truth.shape) < marked)


def compute_likelihoods(samples, classes, pixels):
    members = [samples[classes == number] for number in np.unique(classes)]
    logs = [stats.multivariate_normal(own.mean(0), np.cov(own.T)).logpdf(pixels) for own in members]
    return special.softmax(np.transpose(logs), 1)


def read_table(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_likelihood_and_its_confidence_equal_scipy(run, write, tmp_path, device):
    cube, _, marks = make_scene()
    actual = run(
        "zones",
        write("in.tif", cube),
        training=write("marks.png", marks),
        method="likelihood",
        neighbours=0,
        device=device,
    )
    probabilities = compute_likelihoods(cube[marks > 0].astype(float), marks[marks > 0], cube.reshape(-1, 5))
    np.testing.assert_array_equal(actual.ravel(), np.unique(marks)[1:][probabilities.argmax(1)])
    np.testing.assert_allclose(
        tifffile.imread(tmp_path / "map-confidence.tif").ravel(), probabilities.max(1), atol=1e-4
    )


def classify_by_angle(samples, classes, pixels):
    means = [samples[classes == number].mean(0) for number in np.unique(classes)]
    return np.unique(classes)[metrics.pairwise.cosine_similarity(pixels, means).argmax(1)]


def classify_by_model(model):
    return lambda samples, classes, pixels: model.fit(samples, classes).predict(pixels)


REFERENCES = {
    "lda": classify_by_model(discriminant_analysis.LinearDiscriminantAnalysis(priors=[0.25] * 4)),
    "distance": classify_by_model(neighbors.NearestCentroid()),
    "angle": classify_by_angle,
}


@pytest.mark.parametrize("bands", [2, 19])
@pytest.mark.parametrize("method", REFERENCES)
@pytest.mark.parametrize("standardise", ["true", "false"])
def test_linear_methods_equal_scikit_learn(run, write, device, method, bands, standardise):
    cube, _, marks = make_scene(bands)
    actual = run(
        "zones",
        write("in.tif", cube),
        training=write("marks.png", marks),
        method=method,
        neighbours=0,
        standardise=standardise,
        device=device,
    )
    samples = cube[marks > 0].astype(float)
    scale = np.sqrt((samples**2).mean(0)) if method == "angle" else samples.std(0)
    scale = scale if standardise == "true" else 1
    expected = REFERENCES[method](samples / scale, marks[marks > 0], cube.reshape(-1, bands) / scale)
    assert (actual.ravel() == expected).mean() >= 0.999


def denoise_samples(cube, marks):
    """Each marked pixel, averaged with the two most similar adjacent pixels that lie within the classes' spread."""
    samples, classes = cube[marks > 0].astype(float), marks[marks > 0]
    means = np.array([samples[classes == number].mean(0) for number in classes])
    max_distance = 2 * (((samples - means) / samples.std(0)) ** 2).sum(1).mean()
    denoised = []
    for y, x in np.argwhere(marks):
        window = cube[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].reshape(-1, cube.shape[2]).astype(float)
        distances = (((window - cube[y, x]) / samples.std(0)) ** 2).sum(1)
        nearest = distances.argsort()[:3]
        denoised.append(window[nearest[distances[nearest] <= max_distance]].mean(0))
    return np.array(denoised)


@pytest.mark.parametrize("band_count", [5, 30])
def test_svm_equals_scikit_learns_machines(run, write, tmp_path, device, band_count):
    cube, _, marks = make_scene(band_count, marked=0.15)
    actual = run(
        "zones",
        write("in.tif", cube),
        training=write("marks.png", marks),
        method="svm",
        neighbours=0,
        device=device,
    )
    confidence = tifffile.imread(tmp_path / "map-confidence.tif").ravel()

    def agrees(samples, cost, sharpness):
        machines = svm.SVC(C=cost, gamma=sharpness / band_count, decision_function_shape="ovo")
        model = pipeline.make_pipeline(preprocessing.StandardScaler(), machines).fit(samples, marks[marks > 0])
        low, high = np.triu_indices(4, 1)
        counts = np.unique(marks, return_counts=True)[1][1:]
        pair_scores = np.zeros((marks.size, 4, 4))
        pair_scores[:, low, high] = 3 * model.decision_function(cube.reshape(-1, band_count))
        pair_scores[:, low, high] += np.log(counts[high] / counts[low]) / 4
        probabilities = 1 / np.exp(pair_scores.transpose(0, 2, 1) - pair_scores).sum(2)
        is_same = actual.ravel() == model.classes_[probabilities.argmax(1)]
        return is_same.mean() > 0.998 and abs(confidence - probabilities.max(1) / probabilities.sum(1)).max() < 0.02

    raw = cube[marks > 0]
    candidates = [(denoise_samples(cube, marks), 100, 1), (raw, 100, 1), (raw, 10, 4)]
    assert sum(agrees(*candidate) for candidate in candidates) == 1


def test_kmeans_is_as_tight_as_scikit_learns_and_follows_its_seed(run, write):
    cube = make_scene()[0]
    pixels = preprocessing.scale(cube.reshape(-1, 5).astype(float))
    actual, again, other = (
        run("zones", write("in.tif", cube), clusters=7, neighbours=0, seed=seed).ravel() for seed in (0, 0, 1)
    )
    members = [pixels[actual == number] for number in range(1, 8)]
    tightest = cluster.KMeans(7, n_init=4, random_state=0).fit(pixels).inertia_
    assert sum(((own - own.mean(0)) ** 2).sum() for own in members) < 1.02 * tightest
    assert np.all(np.diff([own.mean() for own in members]) > -0.01)
    assert np.array_equal(actual, again)
    assert not np.array_equal(actual, other)


def test_limits_belong_to_their_range(run, write, device):
    cube = np.random.default_rng(1).integers(0, 9, (30, 40, 2)).astype(np.uint8)
    source = write("in.tif", cube)
    inside = (cube[..., 0] >= 2) & (cube[..., 0] <= 5) & (cube[..., 1] == 7)
    np.testing.assert_array_equal(run("zones", source, limits="2:5,7:7", neighbours=0, device=device), 2 - inside)
    np.testing.assert_array_equal(run("zones", source, limits="3 8", neighbours=0), 2 - (cube >= 3).all(2))


def test_white_mask_is_the_sample_of_a_range(run, write, tmp_path):
    ramp = np.arange(20, dtype=np.uint8)[None]
    call = {"training": write("mask.png", np.uint8(255) * np.isin(ramp, [5, 9])), "save": tmp_path / "saved.json"}
    actual = run("zones", write("in.png", ramp), method="range", neighbours=0, **call)
    assert actual.tolist() == [[1] * 5 + [255] * 5 + [1] * 10]
    assert np.array_equal(run("zones", tmp_path / "in.png", classifier=call["save"], neighbours=0), actual)


def test_auto_takes_a_suitable_method(run, write):
    random = np.random.default_rng(2)
    cube = random.random((40, 40, 2)).astype(np.float32)
    chequers = (1 + (cube * 3).astype(int).sum(2) % 2).astype(np.uint8)
    assert (
        run("zones", write("in.tif", cube), training=write("marks.png", chequers), neighbours=0) == chequers
    ).mean() > 0.9
    assert "by svm" in run.stdout

    cube, ground_truth, marks = make_scene()
    assert (run("zones", write("in.tif", cube), training=write("marks.png", marks)) == ground_truth).mean() > 0.96
    assert "by likelihood" in run.stdout


@pytest.mark.parametrize("method", ["likelihood", "lda", "auto"])
def test_fewer_samples_than_bands_and_flat_classes_are_regularised(run, write, method):
    cube, ground_truth, _ = make_scene(60)
    cube[ground_truth == 9] = cube[ground_truth == 9][0]
    cube[..., 7], cube[..., 8] = 0, cube[..., 9]
    marks = np.zeros_like(ground_truth)
    for number, count in (2, 2), (3, 1), (7, 12), (9, 12):
        marks.flat[np.flatnonzero(ground_truth == number)[:count]] = number
    actual = run("zones", write("in.tif", cube), training=write("marks.png", marks), method=method)
    assert (actual == ground_truth).mean() > 0.9


def test_tables_equal_scikit_learns(run, write, tmp_path):
    cube, ground_truth, marks = make_scene()
    files = {"training": write("marks.png", marks), "test": write("truth.png", ground_truth)}
    files |= {"table": tmp_path / "areas.csv", "accuracy": tmp_path / "accuracy.csv"}
    actual = run("zones", write("in.tif", cube), method="distance", neighbours=0, masks="true", **files)

    class_numbers, counts = np.unique(actual, return_counts=True)
    areas = np.array(read_table(files["table"])[1:], float)
    np.testing.assert_allclose(
        areas[:, 1:], np.transpose([class_numbers, counts, 100 * counts / actual.size]), atol=0.005
    )

    tested = ground_truth[marks == 0], actual[marks == 0]
    accuracy = read_table(files["accuracy"])
    np.testing.assert_array_equal(np.array(accuracy[1:5], float)[:, 1:5], metrics.confusion_matrix(*tested))
    assert float(accuracy[-2][1]) == pytest.approx(100 * metrics.accuracy_score(*tested), abs=0.005)
    assert float(accuracy[-1][1]) == pytest.approx(metrics.cohen_kappa_score(*tested), abs=5e-5)


def test_classes_painted_in_colours_keep_them(run, write):
    cube, ground_truth, marks = make_scene()
    palette = np.random.default_rng(3).integers(1, 256, (10, 3)).astype(np.uint8) * (np.arange(10) > 0)[
        :, None
    ].astype(np.uint8)
    files = {"training": write("marks.png", palette[marks]), "test": write("truth.png", palette[ground_truth])}
    actual = run("zones", write("in.tif", cube), result="colours", **files)
    assert (actual[..., :3] == palette[ground_truth]).all(2).mean() > 0.96
    assert "overall accuracy 9" in run.stdout


@pytest.mark.parametrize("method", ["likelihood", "lda", "distance", "angle", "svm", "range", "kmeans"])
def test_saved_classifier_gives_the_same_map(run, write, tmp_path, method):
    cube, _, marks = make_scene(40, marked=0.02)
    source, saved = write("in.tif", cube), tmp_path / "saved.json"
    fitted = run("zones", source, training=write("marks.png", marks), method=method, save=saved)
    np.testing.assert_array_equal(run("zones", source, classifier=saved), fitted)


FORMAT_1 = {
    "format": "bipole-classifier",
    "version": 1,
    "method": "lda",
    "classes": [
        {"number": 4, "name": "=water", "colour": "#0000ff"},
        {"number": 6, "name": 'wet, "green"', "colour": "#00ff00"},
    ],
    "magnitude": 100,
    "centre": [[100, 0]],
    "scale": [[0.5, 1]],
    "projection": [],
    "weights": [[-1, 0, 0.25], [1, 0, 0]],
    "sizes": [],
    "coefficients": [],
    "constants": [],
}
RAMP = np.dstack([np.arange(90, 110, dtype=np.uint8)[None]] * 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_as_any_editor_saves_it(run, write, tmp_path, encoding):
    (tmp_path / "saved.json").write_text(json.dumps(FORMAT_1, indent=2), encoding, newline="\r\n")
    actual = run(
        "zones", write("in.tif", RAMP), classifier=tmp_path / "saved.json", neighbours=0, table=tmp_path / "t.csv"
    )
    assert actual.tolist() == [[4] * 11 + [6] * 9]
    assert [row[0] for row in read_table(tmp_path / "t.csv")] == ["Zone", "'=water", 'wet, "green"']


def test_names_keep_their_letters_or_are_rejected(run, write, tmp_path):
    text = json.dumps(FORMAT_1).replace("=water", "Wälder " + "[{" * 40)
    call = {"classifier": tmp_path / "saved.json", "table": tmp_path / "t.csv"}
    for encoding in "cp1252", "mac-roman":
        call["classifier"].write_text(text, encoding)
        assert "save it as UTF-8" in run("zones", write("in.tif", RAMP), status=1, **call)
    call["classifier"].write_text("\ufeff" + text, "utf-16-be")
    run("zones", write("in.tif", RAMP), **call)
    assert read_table(call["table"])[1][0] == "Wälder " + "[{" * 40


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(FORMAT_1)[:150], "cut short"),
        (json.dumps(FORMAT_1, indent=1).replace('"lda"', "“lda”"), "line 4:"),
        ("{\\rtf1\\ansi " + json.dumps(FORMAT_1), "save it as plain text"),
        ("", "no classifier"),
        ("[1, 2]", "no classifier"),
        (json.dumps(FORMAT_1 | {"version": 2}), "later Bipole"),
        (json.dumps(FORMAT_1 | {"method": "svm"}), "“sizes”"),
        (json.dumps(FORMAT_1 | {"weights": [[1, 0], [1, 0]]}), "“weights”"),
        (json.dumps(FORMAT_1 | {"centre": [[1, "2"]]}), "“centre”"),
        (json.dumps(FORMAT_1 | {"classes": FORMAT_1["classes"][:1] * 2}), "“classes”"),
        (json.dumps(FORMAT_1 | {"magnitude": 0.4}), "another bit depth"),
        (json.dumps(FORMAT_1 | {"band-count": 2, "bands": [{"name": "", "index": 2}] * 2}), "“bands”"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_classifier_is_rejected(run, write, tmp_path, text, cause):
    (tmp_path / "saved.json").write_text(text)
    assert cause in run("zones", write("in.tif", RAMP), classifier=tmp_path / "saved.json", status=1)


def test_bad_input_is_rejected(run, write, tmp_path):
    cube, ground_truth, marks = make_scene()
    source, training = write("in.tif", cube), write("marks.png", marks)
    (tmp_path / "saved.json").write_text(json.dumps(FORMAT_1))
    holes = np.where((ground_truth == 7)[..., None], np.nan, cube).astype(np.float32)
    for inputs, parameters, status, cause in [
        ([source], {"training": write("small.png", marks[1:])}, 1, "66x51 pixels, and the source is 66x52"),
        ([source, write("narrow.tif", cube[:, 1:])], {}, 1, "65x52"),
        ([source], {"classifier": tmp_path / "saved.json"}, 1, "2 bands, and the source has 5"),
        ([source], {"training": write("none.png", 0 * marks)}, 1, "marks no pixel"),
        ([source], {"training": write("one.png", marks * (marks == 7))}, 1, "one class"),
        ([source], {"training": write("halves.tif", marks / np.float32(2))}, 1, "whole numbers"),
        ([source], {"training": training, "test": training}, 1, "No test pixel"),
        (
            [source],
            {"training": training, "test": write("more.png", ground_truth + 1)},
            1,
            "“4” is none of the zones",
        ),
        ([write("holes.tif", holes)], {"training": training}, 1, "“7” marks only pixels that are missing"),
        ([source], {"method": "svm"}, 2, "svm needs training"),
        ([source], {"limits": "1:2,3:4"}, 2, "each of the 5 bands"),
        ([source], {"limits": "2:1"}, 2, "above its high one"),
        ([source], {"accuracy": tmp_path / "accuracy.csv"}, 2, "accuracy"),
    ]:
        assert cause in run("zones", *inputs, status=status, **parameters)


def test_narrow_road_survives_where_a_mean_erases_it(run, write, device):
    random = np.random.default_rng(4)
    y, x = np.ogrid[:80, :90]
    road = (abs(y - 20.5) < 1) | (abs(x - y - 10.5) < 1) | (abs(x - 70.5) < 1)
    guide = (np.where(road, 200, 70) + random.normal(0, 4, road.shape)).astype(np.uint8)
    labels = (1 + (road ^ (random.random(road.shape) < 0.08))).astype(np.uint8)

    cleaned = run("knn", write("labels.png", labels), guide=write("guide.png", guide), device=device) == 2
    assert cleaned[road].mean() > 0.99
    assert cleaned[~road].mean() < 0.001
    assert (ndimage.uniform_filter(labels - 1.0, 7) > 0.5)[road].mean() < 0.1


def test_knn_equals_a_tree_search_on_the_first_principal_component(run, write, device):
    cube = make_scene()[0] + np.float32(0.5)
    probabilities = np.random.default_rng(5).dirichlet([1] * 6, cube.shape[:2]).astype(np.float32)
    pixels = preprocessing.scale(cube.reshape(-1, 5).astype(float))
    guide = pixels @ np.linalg.svd(pixels, full_matrices=False)[2][0]
    coordinates = np.column_stack([guide / np.ptp(guide), 0.02 * np.argwhere(np.ones(cube.shape[:2]))])
    expected = (
        probabilities.reshape(-1, 6)[neighbors.KDTree(coordinates).query(coordinates, 25)[1]]
        .mean(1)
        .reshape(probabilities.shape)
    )

    call = {"guide": write("guide.tif", cube), "neighbours": 25, "lambda": 0.02, "device": device}
    actual = run("knn", write("shares.tif", probabilities), output="means.tif", **call)
    actual = actual if actual.shape == probabilities.shape else np.moveaxis(actual, 0, -1)
    assert (abs(actual - expected).max(2) < 1e-6).mean() > 0.998
    assert (
        run("knn", write("shares.tif", probabilities), result="labels", **call) == 1 + expected.argmax(2)
    ).mean() > 0.998
    assert "66x52" in run("knn", write("small.tif", probabilities[1:]), status=1, output="none.tif", **call)


def load_image(path):
    return np.array(Image.open(path))


@pytest.mark.usefixtures("needs_gdal")
def test_likelihood_equals_grass_on_landsat(run, data, tmp_path, device):
    directory = data / "remote-sensing/scenes/landsat5_tm"
    call = {"training": directory / "labels_train.png", "table": tmp_path / "areas.csv", "device": device}
    actual = run("zones", *sorted(directory.glob("*_B[1-57].TIF")), method="likelihood", neighbours=0, **call)
    assert (actual == load_image(directory / "expected_grass_maxlik.png")).mean() >= 0.9999
    assert float(read_table(call["table"])[1][4]) == pytest.approx((actual == 1).sum() * 0.09)


@pytest.fixture
def pines(run, data, device):
    directory = data / "remote-sensing/hyperspectral"
    training = directory / "indian_pines_train.png"
    return directory, lambda **call: run(
        "zones", directory / "indian_pines.raw", training=training, device=device, **call
    )


@pytest.mark.parametrize(
    ("name", "call"),
    [("", {"neighbours": 0}), ("_knn_A_l1_k40", {"lambda": 1 / 145}), ("_knn_A_l5_k40", {"lambda": 5 / 145})],
)
@pytest.mark.usefixtures("needs_gdal")
def test_lda_equals_the_expected_maps_of_indian_pines(pines, name, call):
    directory, classify = pines
    assert (
        classify(method="lda", standardise="false", **call) == load_image(directory / f"expected_lda200{name}.png")
    ).mean() >= 0.999


@pytest.mark.usefixtures("needs_gdal")
def test_defaults_reach_96_percent_on_indian_pines(pines):
    directory, classify = pines
    ground_truth = load_image(directory / "indian_pines_gt.png")
    assert (classify() == ground_truth)[
        (ground_truth > 0) & (load_image(directory / "indian_pines_train.png") == 0)
    ].mean() >= 0.96


@pytest.mark.parametrize(("seed", "saturates"), [(100, False), (101, False), (102, True)])
@pytest.mark.usefixtures("needs_gdal")
def test_defaults_are_accurate_on_random_samples_of_indian_pines(command, checkout, data, seed, saturates):
    benchmark = runpy.run_path(str(checkout / "bench/zones_accuracy.py"))
    assert benchmark["measure_accuracy"](command, data, seed, saturates) >= 95.5
