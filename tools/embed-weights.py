#!/usr/bin/env python3
"""embed-weights.py WEIGHTS.npz OUTPUT.c: lay the model's weights out as filters/vision/network.h describes."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SCALES = 5
WIDEST_VECTOR = 16  # floats; the CPU reads whole vectors, also at the end of the last row


class Table:
    def __init__(self, path: str) -> None:
        self.arrays = np.load(path)
        self.values: list[float] = []

    def rows(self, layer: str) -> NDArray[np.float32]:
        """One row per input."""
        return np.asarray(self.arrays[f"{layer}.weight"][:, :, 0, 0].T)

    def add(self, layer: str, rows: NDArray[np.float32]) -> int:
        self.values += [0.0] * (-len(self.values) % WIDEST_VECTOR)
        start = len(self.values)
        self.values += self.arrays[f"{layer}.bias"].tolist() + rows.ravel().tolist()
        return start

    def add_plain(self, layer: str) -> int:
        return self.add(layer, self.rows(layer))

    def add_complex(self, layer: str) -> int:
        simple, retina, finer = np.split(self.rows(layer), [8, 12])
        return self.add(layer, np.concatenate([retina, simple, finer]))

    def add_round(self, layer: str) -> int:
        pool = self.rows(f"{layer}.pool")
        by_input = np.concatenate([self.rows(f"{layer}.mix"), pool]).reshape(-1, *pool.shape)
        return self.add(f"{layer}.mix", by_input.swapaxes(0, 1))

    def add_rounds(self, variant: str, scales: range) -> list[list[int]]:
        return [[0, 0]] + [[self.add_round(f"{variant}.{s}.{r}") for r in range(2)] for s in scales]


def main(source: str, target: str) -> None:
    table = Table(source)
    starts = {
        "complex_cells": [table.add_complex(f"complex.{s}") for s in range(SCALES)],
        "up": table.add_rounds("up", range(1, SCALES)),
        "down": table.add_rounds("down", range(1, SCALES - 1)),
        "project": [table.add_plain(f"fuse.{s}") for s in range(SCALES - 1)],
        "read_out": table.add_plain("out"),
    }
    values = table.values + [0.0] * WIDEST_VECTOR
    fields = ", ".join(f".{name} = {start}" for name, start in starts.items()).replace("[", "{").replace("]", "}")
    Path(target).write_text(
        '#include "filters/vision/weights.h"\n'
        f"static _Alignas(64) const float values[] = {{{', '.join(f'{value.hex()}f' for value in values)}}};\n"
        f"const BpWeights bp_weights = {{values, {len(values)}, {fields}}};\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
