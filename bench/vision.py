"""`contours` against the same model in PyTorch, and the other paths of `contours` and `segment`."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from subprocess import check_output

import numpy as np
import tifffile
import torch
from common import (
    BUILD,
    CHECKOUT,
    LAUNCHER,
    PHOTOGRAPHS,
    make_mosaic,
    print_heading,
    print_row,
    run_speed,
    time_median_ms,
)
from PIL import Image

sys.path.append(str(CHECKOUT / "tools"))
import network

SIZES = [(481, 321), (1920, 1080), (6000, 4000)]


def compare_with_pytorch(device: str) -> None:
    print_heading("contours at full size, ms", "size", "Bipole", "by FFT", "peak MB", "PyTorch, unthinned", "ratio")
    model = network.load().to(device)
    strength = torch.compile(network.strength, dynamic=False) if device == "cuda" else network.strength
    for width, height in SIZES if device == "cuda" else SIZES[:2]:
        image = make_mosaic(width, height)
        bipole_result, spectral = run_speed(
            image, device, ["contours working-size=0", "contours working-size=0 convolution=frequency"]
        )
        srgb = torch.from_numpy(image).to(device).permute(2, 0, 1)[None].contiguous() / 255
        peer = time_median_ms(partial(strength, model, srgb), getattr(torch, device).synchronize)
        torch.cuda.empty_cache()
        print_row(
            f"{width}x{height}",
            bipole_result["ms"],
            spectral["ms"],
            bipole_result["peak_mb"],
            peer,
            peer / bipole_result["ms"],
        )


def at_default_settings(device: str) -> None:
    print_heading("default settings, ms with copies", "size", "contours", "segment", "segment with another detail")
    for width, height in SIZES:
        image = make_mosaic(width, height)
        results = run_speed(image, device, ["contours", "segment"]) + run_speed(
            image, device, ["segment"], "--reuse"
        )
        print_row(f"{width}x{height}", *(result["with_copies_ms"] for result in results))


def banks(device: str) -> None:
    print_heading("eight fields on 2000x1500, ms", "radius", "direct", "frequency")
    for result in run_speed(make_mosaic(2000, 1500, 1), device, ["banks"], "--seconds=0.1"):
        print_row(result["radius"], result["direct_ms"], result["frequency_ms"])


def agreement(device: str) -> None:
    print_heading("largest difference in strength from PyTorch on the CPU", "photograph", "direct", "frequency")
    model = network.load()
    with tempfile.TemporaryDirectory() as directory:
        source, result = Path(directory, "source.tif"), Path(directory, "result.tif")
        for path in sorted(PHOTOGRAPHS.glob("*.jpg"))[:3]:
            srgb = np.array(Image.open(path).convert("RGB"), np.float32) / 255
            tifffile.imwrite(source, srgb)
            expected = network.strength(model, torch.from_numpy(srgb).permute(2, 0, 1)[None])[0, 0].numpy()
            differences = []
            for method in "direct", "frequency":
                options = ["--thin=false", f"--device={device}", f"--convolution={method}"]
                check_output([*LAUNCHER, BUILD / "cli/bipole", "contours", source, "-o", result, *options])
                differences.append(float(abs(tifffile.imread(result) - expected).max()))
            print_row(path.stem, *differences)


TABLES = [compare_with_pytorch, at_default_settings, banks, agreement]
