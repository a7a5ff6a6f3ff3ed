"""How time and memory grow with the image, for every filter through the command."""

import tempfile
from pathlib import Path

import numpy as np
from calls import CALLS, make_held_out_mosaic, write_source
from common import measure_usage, print_heading, print_row

WIDTH, HEIGHT = 2000, 1200
COPIES = [(1, 1), (2, 5), (10, 10)]  # down and across: 2.4, 24 and 240 megapixels of the same content


def growth(device: str) -> None:
    image, cells = make_held_out_mosaic(WIDTH, HEIGHT, 8), []
    with tempfile.TemporaryDirectory() as directory:
        for copies_y, copies_x in COPIES:
            source = write_source(Path(directory), np.tile(image, (copies_y, copies_x, 1)))
            cells.append([measure_usage(call.command(source, device)) for call in CALLS])

    sizes = [f"{WIDTH * HEIGHT * copies_y * copies_x / 1e6:g} MP" for copies_y, copies_x in COPIES]
    print_heading(
        "8-bit RGB from TIFF to TIFF", "filter", *(f"{size}, {unit}" for unit in ("s", "MB") for size in sizes)
    )
    for call, *by_size in zip(CALLS, *cells, strict=True):
        print_row(call.name, *(usage.ms / 1000 for usage in by_size), *(round(usage.peak_mb) for usage in by_size))


TABLES = [growth]
