"""Measures the overall accuracy of `bipole zones` with default settings on Indian Pines.

Each training sample is a random 10% of each class, and the other labelled pixels are the test set. Each is run on
the scene as it is, and with one training pixel saturated in every band. Needs NumPy and Pillow.
"""

import argparse
import math
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

CHECKOUT = Path(__file__).resolve().parent.parent


def draw_training(ground_truth: NDArray[np.uint8], seed: int) -> NDArray[np.uint8]:
    rng, training = np.random.default_rng(seed), np.zeros_like(ground_truth)
    for number in np.unique(ground_truth[ground_truth > 0]):
        members = np.flatnonzero(ground_truth == number)
        training.flat[rng.choice(members, math.ceil(len(members) / 10), replace=False)] = number
    return training


def measure_accuracy(command: list[str], data_directory: Path, seed: int, saturates: bool) -> float:
    """Returns the percentage of correct test pixels. `command` starts `bipole`."""
    scene_directory = data_directory / "remote-sensing/hyperspectral"
    ground_truth = np.array(Image.open(scene_directory / "indian_pines_gt.png"))
    cube = np.fromfile(scene_directory / "indian_pines.raw", "<u2").reshape(-1, ground_truth.size)
    training = draw_training(ground_truth, seed)
    if saturates:
        cube[:, np.random.default_rng(seed).choice(np.flatnonzero(training))] = 65535
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        cube.tofile(directory / "scene.raw")
        shutil.copyfile(scene_directory / "indian_pines.hdr", directory / "scene.hdr")
        Image.fromarray(training).save(directory / "training.png")
        paths = [directory / "scene.raw", "--training", directory / "training.png", "-o", directory / "map.png"]
        subprocess.run([*command, "zones", *map(str, paths)], check=True, capture_output=True)
        is_correct = np.array(Image.open(directory / "map.png")) == ground_truth
    return 100 * float(is_correct[(ground_truth > 0) & (training == 0)].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--samples", type=int, default=20)
    arguments = parser.parse_args()
    build_directory = CHECKOUT / os.environ.get("BIPOLE_BUILD", "build")
    command = [*shlex.split(os.environ.get("BIPOLE_LAUNCHER", "")), str(build_directory / "cli/bipole")]
    data_directory = CHECKOUT / os.environ.get("BIPOLE_DATA", "../shared/data")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.samples)
    for title, saturates in ("As it is", False), ("One saturated pixel", True):
        accuracies = [measure_accuracy(command, data_directory, seed, saturates) for seed in seeds]
        print(f"{title}: mean {np.mean(accuracies):.2f}%, minimum {min(accuracies):.2f}%")
        print(" ", *(f"{accuracy:.1f}" for accuracy in accuracies), flush=True)


if __name__ == "__main__":
    main()
