#!/usr/bin/env python3
"""Times whole calls of a filter's procedure in gimp-console, from an RGB layer to the new layer.

    bench/gimp_timing.py segment detail=0.7 device=cuda
    bench/gimp_timing.py segment --same-image 'detail=[0.4,0.5,0.6]'    # each call takes the next

Like the tests, it takes the build from $BIPOLE_BUILD and starts GIMP behind $BIPOLE_LAUNCHER.
"""

import argparse
import json
import statistics

import in_gimp
import numpy as np
import skimage.data
from PIL import Image

SIZES = [(481, 321), (1920, 1080), (6000, 4000)]


def parse_parameter(text: str) -> tuple[str, object]:
    name, value = text.split("=", 1)
    try:
        return name, json.loads(value)
    except json.JSONDecodeError:
        return name, value


def time_interleaved(value: object, call: int) -> object:
    return value[call % len(value)] if isinstance(value, list) else value


def time_calls(gimp: in_gimp.Session, size: tuple[int, int], options: argparse.Namespace) -> list[float]:
    pixels = np.asarray(Image.fromarray(skimage.data.astronaut()).resize(size, Image.Resampling.BICUBIC))
    source, times = in_gimp.new_source(gimp, pixels), []
    measure, name = in_gimp.time_procedure_ms, options.name
    if options.operation:
        measure, name = in_gimp.time_operation_ms, f"bipole:{name}"
    for call in range(1 + options.repeats):
        if not options.same_picture:
            in_gimp.shift_pixels(gimp, source)
        parameters = {key: time_interleaved(value, call) for key, value in options.parameters}
        times.append(measure(gimp, source, name, parameters))
    source.get_image().delete()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", help="the filter")
    parser.add_argument("parameters", nargs="*", type=parse_parameter, metavar="PARAMETER=VALUE")
    parser.add_argument("--repeats", type=int, default=7, help="warm calls at each size (default: 7)")
    parser.add_argument(
        "--same-picture", action="store_true", help="let the filter reuse earlier work, as when a slider moves"
    )
    parser.add_argument(
        "--operation", action="store_true", help="apply the GEGL operation, which starts no plug-in"
    )
    options = parser.parse_args()

    with in_gimp.open_console() as gimp:
        print("| Size | First call, ms | Warm median, ms | Warm best, ms |\n|---|---|---|---|")
        for size in SIZES:
            first, *warm = time_calls(gimp, size, options)
            cells = " | ".join(f"{ms:.0f}" for ms in (first, statistics.median(warm), min(warm)))
            print(f"| {size[0]}x{size[1]} | {cells} |")


if __name__ == "__main__":
    main()
