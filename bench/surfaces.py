"""`surfaces` against the edge-preserving smoothers of OpenCV and GEGL, which have no model of contours."""

from functools import partial

import cv2
from common import THREADS, make_mosaic, print_heading, print_row, run_speed, time_gegl_ms, time_median_ms

SIZES = [(481, 321), (1920, 1080), (6000, 4000)]


def at_default_settings(device: str) -> None:
    print_heading("8-bit RGB, ms with copies", "size", "surfaces", "with another reach", "peak MB")
    for width, height in SIZES:
        image = make_mosaic(width, height)
        first, again = run_speed(image, device, ["surfaces"]) + run_speed(image, device, ["surfaces"], "--reuse")
        print_row(f"{width}x{height}", first["with_copies_ms"], again["with_copies_ms"], first["peak_mb"])


def compare_with_cpu_peers(device: str) -> None:
    if device != "cpu":
        return
    cv2.setNumThreads(THREADS)
    print_heading("default settings, ms", "size", "Bipole", "OpenCV edgePreservingFilter", "gegl:domain-transform")
    for width, height in SIZES:
        image = make_mosaic(width, height)
        bipole_ms = run_speed(image, device, ["surfaces"])[0]["ms"]
        opencv = time_median_ms(partial(cv2.edgePreservingFilter, image))
        print_row(f"{width}x{height}", bipole_ms, opencv, *time_gegl_ms(image, "gegl:domain-transform", [{}]))


TABLES = [at_default_settings, compare_with_cpu_peers]
