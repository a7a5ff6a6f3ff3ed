"""The benchmark's scorer, against scikit-learn and against lines whose score is known."""

import numpy as np
import pytest
from PIL import Image
from skimage import metrics as image_metrics
from sklearn import metrics


@pytest.fixture
def score(launch, build, tmp_path):
    def run(kind, result, ground_truth):
        Image.fromarray(result.astype(np.uint8)).save(tmp_path / "a.png")
        Image.fromarray(ground_truth.astype(np.uint8)).save(tmp_path / "a-1.png")
        return [
            float(token)
            for token in launch(build / "tools/score/score", kind, tmp_path, tmp_path).stdout.split()[1::2]
        ]

    return run


def test_lines_match_one_to_one_within_the_tolerance(score):
    ground_truth = np.repeat([np.arange(300) // 100], 300, axis=0)
    for columns, expected in {
        (99, 199): 1,
        (102, 196): 1,
        (103, 199): 0.5,
        (97, 101, 199): 0.8,
        (99,): 2 / 3,
    }.items():
        lines = np.zeros(ground_truth.shape)
        lines[:, columns] = 200
        assert score("lines", lines, ground_truth) == pytest.approx([expected] * 2, abs=1e-4)


def test_regions_equal_scikit_learn(score):
    predicted, annotated = np.random.default_rng(1).integers(1, [[[4]], [[7]]], (2, 20, 30))
    _, rand_index, variation = score("regions", predicted, annotated)
    assert rand_index == pytest.approx(metrics.rand_score(predicted.ravel(), annotated.ravel()), abs=1e-4)
    assert variation == pytest.approx(image_metrics.variation_of_information(predicted, annotated).sum(), abs=1e-4)
    assert score("regions", np.array([[1, 1, 1, 2]]), np.array([[1, 1, 2, 2]]))[0] == pytest.approx(
        7 / 12, abs=1e-4
    )
