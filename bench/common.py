"""Shared benchmark code: the test image, the engine's own timer, and timers for the peers."""

import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

CHECKOUT = Path(__file__).resolve().parent.parent
BUILD = CHECKOUT / os.environ.get("BIPOLE_BUILD", "build")
LAUNCHER = shlex.split(os.environ.get("BIPOLE_LAUNCHER", ""))
DATA = (CHECKOUT / os.environ.get("BIPOLE_DATA", "../shared/data")).resolve()
PHOTOGRAPHS = DATA / "bsds/val"
LONG_MS = 1500  # for so slow a run, warming up makes no difference
THREADS = len(os.sched_getaffinity(0))


def make_mosaic(
    width: int, height: int, channels: int = 3, bits: int = 8, photographs: Sequence[NDArray[Any]] = ()
) -> NDArray[Any]:
    """Photographs side by side, with noise of two grey levels that also fills the lower bits. 32 bits is float."""
    photographs = photographs or [
        np.array(Image.open(path).convert("RGB")) for path in sorted(PHOTOGRAPHS.glob("*.jpg"))[:8]
    ]
    tiles = [(each if each.shape[1] >= 481 else np.rot90(each))[:321, :481] for each in photographs]
    random = np.random.default_rng(1)
    choices = random.integers(len(tiles), size=(height // 321 + 1, width // 481 + 1))
    image = np.vstack([np.hstack([tiles[i] for i in row]) for row in choices])[:height, :width, :channels]
    values = ((image + 2 * random.standard_normal(image.shape, np.float32)) / 255).clip(0, 1)
    return values if bits == 32 else (values * (2**bits - 1)).round().astype(f"uint{bits}")


def run_speed(image: NDArray[Any], device: str, cases: Iterable[str], *options: str) -> list[dict[str, Any]]:
    """Returns the measurements of bench/speed for each case. The list is empty if there is no such device."""
    height, width, channels = image.shape
    with tempfile.NamedTemporaryFile() as pixels:
        image.tofile(pixels.name)
        shape = {"width": width, "height": height, "channels": channels, "bits": 8 * image.itemsize}
        command = [*LAUNCHER, str(BUILD / "bench/speed"), f"--pixels={pixels.name}", f"--device={device}", *options]
        output = subprocess.check_output([*command, *(f"--{k}={v}" for k, v in shape.items()), *cases], text=True)
    return [json.loads(line) for line in output.splitlines()]


def time_once_ms(work: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    start = time.perf_counter()
    work()
    wait()
    return 1000 * (time.perf_counter() - start)


def time_typical_ms(measure: Callable[[], float], seconds: float, min_runs: int = 3) -> float:
    """The same method as bench/speed: one run to warm up, then the median of as many as the time allows."""
    first = measure()
    times = [first] if min_runs == 1 and first > LONG_MS else []
    while len(times) < min_runs or (len(times) < 200 and sum(times) < 1000 * seconds):
        times.append(measure())
    return statistics.median(times)


def time_median_ms(
    work: Callable[[], object], wait: Callable[[], object] = lambda: None, seconds: float = 0.5
) -> float:
    return time_typical_ms(lambda: time_once_ms(work, wait), seconds)


class Usage(NamedTuple):
    ms: float
    processor_ms: float
    peak_mb: float


def measure_usage(command: Sequence[str | Path]) -> Usage:
    """Through GNU time, since the peak of Python's own child would count Python's memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        subprocess.run(
            ["time", "--format=%U %S %M", f"--output={report.name}", *command], capture_output=True, check=True
        )
        elapsed = time.perf_counter() - start
        user, system, kibibytes = map(float, report.read().split())
    return Usage(1000 * elapsed, 1000 * (user + system), kibibytes * 1024 / 1e6)


def time_gegl_ms(image: NDArray[Any], operation: str, calls: list[dict[str, object]]) -> list[float]:
    """The time of a GEGL operation on 8-bit RGB, for each set of properties."""
    height, width, _ = image.shape
    with tempfile.NamedTemporaryFile() as pixels:
        image.tofile(pixels.name)
        job = json.dumps([pixels.name, width, height, THREADS, operation, calls])
        output = subprocess.check_output([*LAUNCHER, "/usr/bin/python3", CHECKOUT / "bench/gegl_peer.py", job])
    return [float(line) for line in output.split()]


def print_row(*cells: object) -> None:
    print(
        "|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True
    )


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}")
    print_row(*columns)


def time_grey_and_colour(device: str, cases: list[str]) -> None:
    print_heading("6000x4000, 8 bits, ms", "call", "grey", "RGB")
    grey, colour = (
        run_speed(make_mosaic(6000, 4000, channels), device, cases, "--seconds=0.05") for channels in (1, 3)
    )
    for one, three in zip(grey, colour, strict=True):
        print_row(one["case"], one["ms"], three["ms"])
