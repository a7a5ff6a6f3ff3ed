"""`snap-selection` against OpenCV's GrabCut, from the same initial selections of BSDS500's objects."""

import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from common import BUILD, LAUNCHER, PHOTOGRAPHS, THREADS, print_heading, print_row
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

# Against the side of a square as large as the object.
BLUR, UNCERTAIN_FRACTION = 0.1, 0.2
LEVELS = {"Blurred": 0.5, "Blurred and loose": 0.2}


def find_largest_object(labels: NDArray[Any]) -> NDArray[Any]:
    """A region that covers a quarter of the frame is background, unless there is nothing else."""
    rim, areas = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]), np.bincount(labels.ravel())
    is_background = np.bincount(rim, minlength=len(areas)) >= len(rim) / 4
    return labels == np.argmax(areas * np.where(is_background, 1e-3, 1))


def snap(photograph: Path, initial_selection: NDArray[Any], device: str) -> tuple[NDArray[Any], float]:
    with tempfile.TemporaryDirectory() as directory:
        Image.fromarray(initial_selection).save(f"{directory}/rough.png")
        call = [
            str(photograph),
            f"--selection={directory}/rough.png",
            "-o",
            f"{directory}/out.png",
            f"--device={device}",
        ]
        command = [*LAUNCHER, str(BUILD / "cli/bipole"), "snap-selection", *call, "--timing"]
        timing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return np.array(Image.open(f"{directory}/out.png")) > 127, float(re.findall(r"compute_ms=(\S+)", timing)[0])


def grab_cut(photograph: Path, initial_selection: NDArray[Any]) -> tuple[NDArray[Any], float]:
    """Five iterations. Pixels well inside or outside the selection are fixed."""
    depth = ndimage.distance_transform_edt(initial_selection) - ndimage.distance_transform_edt(~initial_selection)
    margin, image = UNCERTAIN_FRACTION * initial_selection.sum() ** 0.5, cv2.imread(str(photograph))
    kinds = np.select([depth > margin, depth > 0, depth > -margin], [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD])
    mask, start = kinds.astype(np.uint8), time.perf_counter()
    cv2.grabCut(image, mask, None, None, None, 5, cv2.GC_INIT_WITH_MASK)
    return mask % 2 == 1, 1000 * (time.perf_counter() - start)


def compare_with_grab_cut(device: str) -> None:
    cv2.setNumThreads(THREADS)
    print_heading(
        "Mean overlap and ms, every annotator", "start", "itself", "Bipole", "GrabCut", "ms", "its ms", "ratio"
    )
    for name, level in LEVELS.items():
        scores = []
        for labels in sorted(PHOTOGRAPHS.glob("*-*.png")):
            photograph = labels.with_name(f"{labels.stem.partition('-')[0]}.jpg")
            ground_truth = find_largest_object(np.array(Image.open(labels)))
            initial_selection = (
                ndimage.gaussian_filter(ground_truth * 1.0, BLUR * ground_truth.sum() ** 0.5) > level
            )
            (bipole_result, ms), (peer_result, peer_ms) = (
                snap(photograph, initial_selection, device),
                grab_cut(photograph, initial_selection),
            )
            scores.append(
                [
                    *(
                        (mask & ground_truth).sum() / (mask | ground_truth).sum()
                        for mask in (initial_selection, bipole_result, peer_result)
                    ),
                    ms,
                    peer_ms,
                ]
            )
        means = np.mean(scores, 0)
        print_row(name, *means, means[4] / means[3])


TABLES = [compare_with_grab_cut]
