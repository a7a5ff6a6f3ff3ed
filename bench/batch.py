#!/usr/bin/env python3
"""Whole batches, from their start to their end. `bench/run batch` times directories and video through pipes.
The slow tables are for this script itself: bench/batch.py gimp|memory cpu|cuda
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

import numpy as np
from common import BUILD, CHECKOUT, LAUNCHER, PHOTOGRAPHS, make_mosaic, measure_usage, print_heading, print_row
from PIL import Image

BIPOLE = [*LAUNCHER, str(BUILD / "cli/bipole")]


def copy_hundred_photographs(directory: Path) -> Path:
    """The BSDS `val` photographs. If only some are present, they are repeated."""
    photographs = sorted(PHOTOGRAPHS.glob("*.jpg"))
    directory.mkdir()
    for number in range(100):
        shutil.copy(photographs[number % len(photographs)], directory / f"{number}.jpg")
    return directory


def get_mean_times(timing: str) -> list[float]:
    lines = re.findall(r"read_ms=(\S+) compute_ms=(\S+) write_ms=(\S+)", timing)
    return [sum(map(float, column)) / len(lines) for column in zip(*lines, strict=True)]


def folders(device: str) -> None:
    print_heading(
        "100 photographs", "Call", "Device", "Seconds, each run", "First result, s", "Read, ms", "Compute", "Write"
    )
    pair = "0,0" if device == "cuda" else "cpu,cpu"
    cases = [("contours --report", device, 3), ("contours", device, 1), ("contours --report", pair, 1)]
    cases += [("median --then canny --report", device, 1), ("stages --report", device, 1)]
    cases += [("stages --channels each --format tif", device, 1)]
    with tempfile.TemporaryDirectory() as scratch:
        source, out = copy_hundred_photographs(Path(scratch, "in")), Path(scratch, "out")
        for call, devices, runs in cases:
            seconds = []
            for _ in range(runs):
                start = time.perf_counter()
                argv = [*BIPOLE, *call.split(), str(source), "-o", str(out), "--device", devices, "--timing"]
                with subprocess.Popen(
                    argv, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
                ) as process:
                    assert process.stderr
                    timing = process.stderr.readline()
                    first = time.perf_counter() - start
                    timing += process.stderr.read()
                seconds.append(f"{time.perf_counter() - start:.2f}")
                assert process.returncode == 0, timing
                shutil.rmtree(out)
            print_row(call, devices, " ".join(seconds), first, *get_mean_times(timing))


def write_frames(pipe: IO[bytes], frames: list[bytes], count: int) -> None:
    with pipe:
        for number in range(count):
            pipe.write(frames[number % len(frames)])


def video(device: str) -> None:
    """Python stands at both ends of the pipes."""
    print_heading(
        "1920x1080 RGB", "Call", "Frames", "Frames/s with the start", "After it", "Read, ms", "Compute", "Write"
    )
    image, count = make_mosaic(1920, 1080), 600 if device == "cuda" else 30
    frames = [b"P6\n1920 1080\n255\n" + np.roll(image, step, 1).tobytes() for step in range(4)]  # none is reused
    size = len(b"P5\n1920 1080\n255\n") + 1920 * 1080
    for call in ("contours", "median --then canny"):
        start, pipe = time.perf_counter(), subprocess.PIPE
        argv = [*BIPOLE, *call.split(), "-", "-o", "-", "--device", device, "--timing"]
        with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            assert process.stdout
            assert process.stderr
            threading.Thread(target=write_frames, args=(process.stdin, frames, count)).start()
            arrivals = []
            while len(process.stdout.read(size)) == size:
                arrivals.append(time.perf_counter())
            timing = process.stderr.read().decode()
        assert len(arrivals) == count, timing
        rates = count / (time.perf_counter() - start), (count - 1) / (arrivals[-1] - arrivals[0])
        print_row(call, count, *rates, *(total / count for total in get_mean_times(timing)))


def benchmark_memory(device: str) -> None:
    print_heading("Canny of 64x48 PNG files, with a report", "Files", "Seconds", "Peak memory, MB")
    for count in (1000, 10000):
        with tempfile.TemporaryDirectory() as scratch:
            Image.fromarray(make_mosaic(64, 48)).save(f"{scratch}/0.png")
            for number in range(1, count):
                os.link(f"{scratch}/0.png", f"{scratch}/{number}.png")
            argv = [*BIPOLE, "canny", scratch, "-o", f"{scratch}/out", "--report", "--device", device]
            usage = measure_usage(argv)
            print_row(count, usage.ms / 1000, usage.peak_mb)


LOOP = """
os.mkdir(out)
procedure = Gimp.get_pdb().lookup_procedure("bipole-contours")
for name in os.listdir(source):
    image = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(f"{source}/{name}"))
    config = procedure.create_config()
    config.set_property("image", image)
    config.set_core_object_array("drawables", image.get_layers())
    config.set_property("device", device)
    assert procedure.run(config).index(0) == Gimp.PDBStatusType.SUCCESS
    Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, image, Gio.File.new_for_path(f"{out}/{name}.png"))
    image.delete()
"""
PROCEDURE = """
procedure = Gimp.get_pdb().lookup_procedure("bipole-batch")
config = procedure.create_config()
config.set_properties(input=source, output=out, filters="contours", report=True, device=device)
assert procedure.run(config).index(0) == Gimp.PDBStatusType.SUCCESS
"""


def benchmark_gimp(device: str) -> None:
    """Each in a new gimp-console, whose own start is left out."""
    sys.path.append(str(CHECKOUT / "tests/gimp"))
    from harness import CONSOLE, make_profile  # type: ignore[import-not-found]

    print_heading("Contours of 100 photographs in gimp-console", "Script", "Seconds")
    with tempfile.TemporaryDirectory() as scratch:
        source, out = copy_hundred_photographs(Path(scratch, "in")), Path(scratch, "out")
        environment = os.environ | make_profile(Path(scratch), BUILD.resolve())
        opening = f"import os, time; source, out, device = {str(source), str(out), device}; start = time.time()"
        for title, body in (("bipole-batch, with a report", PROCEDURE), ("A loop of load, filter and save", LOOP)):
            script = f"{opening}{body}print('seconds', time.time() - start)"
            argv = [*LAUNCHER, *CONSOLE, "--batch-interpreter", "python-fu-eval", "-b", script, "--quit"]
            output = subprocess.check_output(argv, env=environment, text=True, stderr=subprocess.STDOUT)
            assert len(list(out.glob("*.png"))) == 100
            print_row(title, float(re.findall(r"seconds (\S+)", output)[0]))
            shutil.rmtree(out)


TABLES = [folders, video]

if __name__ == "__main__":
    {"gimp": benchmark_gimp, "memory": benchmark_memory}[sys.argv[1]](sys.argv[2])
