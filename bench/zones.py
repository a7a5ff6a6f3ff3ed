"""`zones` against scikit-learn on the CPU and PyTorch on the GPU, and `knn` against SciPy's tree."""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
import torch
from common import BUILD, LAUNCHER, THREADS, make_mosaic, print_heading, print_row, time_median_ms
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from sklearn import discriminant_analysis, neighbors, pipeline, preprocessing, svm

LAMBDA, NEIGHBOURS, SAMPLES = 0.035, 40, 2000
MAX_PEER_PIXELS = {"svm": 20_000}


def time_bipole(planes: NDArray[Any], device: str, *job: object) -> float:
    _, height, width = planes.shape
    with tempfile.NamedTemporaryFile() as file:
        planes.tofile(file.name)
        command = [*LAUNCHER, BUILD / "bench/speed-zones", device, width, height, file.name, *job]
        return float(subprocess.check_output(list(map(str, command))))


def run_kd_tree(guide: NDArray[Any], probabilities: NDArray[Any]) -> NDArray[Any]:
    coordinates = np.column_stack([guide.ravel() / np.ptp(guide), LAMBDA * np.argwhere(np.ones(guide.shape))])
    neighbours = cKDTree(coordinates).query(coordinates, NEIGHBOURS, workers=THREADS)[1]
    return probabilities.reshape(len(probabilities), -1).T[neighbours].sum(1).argmax(1)


def knn(device: str) -> None:
    print_heading("KNN, 40 neighbours, 4 classes, ms", "size", "Bipole", "cKDTree", "ratio")
    for width, height in (552, 479), (6000, 4000):
        guide = make_mosaic(width, height, 1)[..., 0].astype(np.float32)
        probabilities = np.random.default_rng(1).random((4, height, width), np.float32)
        ms = time_bipole(np.vstack([guide[None], probabilities]), device, "knn", LAMBDA)
        peer = time_median_ms(partial(run_kd_tree, guide, probabilities)) if width < 1000 else float("nan")
        print_row(f"{width}x{height}", ms, peer, peer / ms)


def make_scene(side: int, bands: int, classes: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Noisy mixtures of a photograph's colours as 16-bit planes, and classes that follow those colours."""
    random = np.random.default_rng(1)
    colours = make_mosaic(side, side).astype(np.float32) / 255
    mixtures = (
        np.tanh(colours @ random.normal(size=3)) + random.normal(0, 0.05, (side, side)) for _ in range(bands)
    )
    planes = np.stack([(5000 + 3000 * mixture).astype(np.uint16) for mixture in mixtures])
    brightness = colours.sum(2)
    return planes, np.digitize(brightness, np.quantile(brightness, np.arange(classes) / classes)).astype(np.uint8)


def fit(directory: Path, samples: NDArray[Any], classes: NDArray[Any], method: str) -> Path:
    tifffile.imwrite(directory / "samples.tif", samples[None], photometric="minisblack", planarconfig="contig")
    tifffile.imwrite(directory / "classes.tif", classes[None])
    call = [
        directory / "samples.tif",
        "-o",
        directory / "map.png",
        "--training",
        directory / "classes.tif",
        "--device=cpu",
    ]
    call += [f"--method={method}", f"--save={directory / 'fitted.json'}"]
    subprocess.run([*LAUNCHER, BUILD / "cli/bipole", "zones", *map(str, call)], check=True, capture_output=True)
    return directory / "fitted.json"


def time_scikit_learn_ms(method: str, samples: NDArray[Any], classes: NDArray[Any], pixels: NDArray[Any]) -> float:
    """Its SVM has one thread, so that time is divided by their number."""
    model = {
        "distance": neighbors.NearestCentroid(),
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "likelihood": discriminant_analysis.QuadraticDiscriminantAnalysis(),
        "svm": pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC(C=100)),
    }[method].fit(samples.astype(np.float32), classes)
    part = pixels[: MAX_PEER_PIXELS.get(method)].astype(np.float32)
    return (
        time_median_ms(partial(model.predict, part)) * len(pixels) / len(part) / (THREADS if method == "svm" else 1)
    )


def predict_with_torch(method: str, parts: dict[str, Any], planes: torch.Tensor) -> object:
    """The saved classifier's own maths."""
    features = (planes.float() - parts["centre"].T) * parts["scale"].T
    if len(parts["projection"]):
        features = torch.addmm(parts["projection"][:, -1:], parts["projection"][:, :-1], features)
    scores = torch.addmm(parts["weights"][:, -1:], parts["weights"][:, :-1], features)
    if method == "likelihood":
        scores = parts["constants"].T - scores.square_().view(parts["constants"].shape[1], len(features), -1).sum(1)
    if method != "svm":
        return scores.softmax(0).max(0)
    odds = torch.addmm(parts["constants"].T, parts["duels"], scores.sub_(features.square().sum(0)).exp_())
    odds = odds.clamp_(-60, 60).exp_()
    probabilities = 1 / (1 + parts["lower"] @ (1 / odds) + parts["higher"] @ odds)
    return (probabilities / probabilities.sum(0)).max(0)


def time_torch_ms(saved: Path, planes: NDArray[Any]) -> float:
    fitted = json.loads(saved.read_text())
    names = ["centre", "scale", "projection", "weights", "constants"]
    parts = {name: np.array(fitted[name]) for name in names}
    if fitted["method"] == "svm":
        count, coefficients = len(fitted["classes"]), np.array(fitted["coefficients"])
        owners, (low, high) = np.repeat(np.arange(count), np.int_(fitted["sizes"][0])), np.triu_indices(count, 1)
        parts["duels"] = coefficients.T[high] * (owners == low[:, None]) + coefficients.T[low] * (
            owners == high[:, None]
        )
        parts["lower"], parts["higher"] = np.eye(count)[:, low], np.eye(count)[:, high]
    parts = {name: torch.tensor(part, dtype=torch.float32, device="cuda") for name, part in parts.items()}
    bands = torch.tensor(planes.reshape(len(planes), -1).astype(np.int16), device="cuda")
    return time_median_ms(partial(predict_with_torch, fitted["method"], parts, bands), torch.cuda.synchronize)


def prediction(device: str) -> None:
    peer_name = "PyTorch" if device == "cuda" else "scikit-learn"
    print_heading("Prediction, ms", "scene", "method", "Bipole", peer_name, "ratio")
    for side, bands, count in (2000, 6, 4), (500, 200, 16):
        planes, classes = make_scene(side, bands, count)
        pixels = np.ascontiguousarray(planes.reshape(bands, -1).T)
        for method in "distance", "lda", "likelihood", "svm":
            samples = SAMPLES if method == "svm" else max(SAMPLES, 3 * bands * count)
            chosen = np.random.default_rng(2).choice(len(pixels), samples, replace=False)
            training = pixels[chosen], classes.ravel()[chosen]
            with tempfile.TemporaryDirectory() as directory:
                saved = fit(Path(directory), *training, method)
                ms = time_bipole(planes, device, "predict", saved)
                peer = (
                    time_torch_ms(saved, planes)
                    if device == "cuda"
                    else time_scikit_learn_ms(method, *training, pixels)
                )
            print_row(f"{side}x{side}, {bands} bands, {count} classes", method, ms, peer, peer / ms)


TABLES = [knn, prediction]
