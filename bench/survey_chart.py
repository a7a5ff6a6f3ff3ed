"""The chart and the table of bench/survey."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from common import print_heading, print_row

COLUMNS = ["filter", "interface", "program", "megapixels", "bits", "ms"]
BIPOLE_LABEL = "Bipole"
MARKERS = {"8": "o", "16": "s", "32": "^"}
WORST_CASE_COUNT = 15


class Case(NamedTuple):
    filter: str
    interface: str
    megapixels: str
    bits: str


def read_times(path: Path) -> dict[Case, dict[str, float]]:
    times: dict[Case, dict[str, float]] = defaultdict(dict)
    with path.open() as file:
        for entry in csv.DictReader(file):
            times[Case(*(entry[name] for name in Case._fields))][entry["program"]] = float(entry["ms"])
    return times


def find_fastest_peer(programs: dict[str, float]) -> str | None:
    peers = sorted(programs.keys() - {BIPOLE_LABEL}, key=programs.__getitem__)
    return peers[0] if peers else None


def print_worst(path: Path) -> None:
    """Each filter and interface once, in its worst case."""
    ratios = sorted(
        (programs[peer] / programs[BIPOLE_LABEL], case, programs[BIPOLE_LABEL], peer)
        for case, programs in read_times(path).items()
        if (peer := find_fastest_peer(programs))
    )
    print_heading(f"The worst of {len(ratios)} ratios", *Case._fields, "ms", "peer", "its ms", "ratio")
    seen: set[tuple[str, str]] = set()
    for ratio, case, ms, peer in ratios:
        if case[:2] not in seen and len(seen) < WORST_CASE_COUNT:
            print_row(*case, ms, peer, ms * ratio, ratio)
        seen.add(case[:2])


def draw_chart(path: Path, image: Path) -> None:
    """A panel for each interface and size, and in it a line for each filter."""
    from matplotlib import pyplot

    times = read_times(path)
    filters, interfaces, sizes, _ = (list(dict.fromkeys(values)) for values in zip(*times, strict=True))
    figure, panels = pyplot.subplots(
        len(sizes),
        len(interfaces),
        sharex="row",
        sharey=True,
        squeeze=False,
        figsize=(12, 10),
        layout="constrained",
    )
    for case, programs in times.items():
        panel = panels[sizes.index(case.megapixels), interfaces.index(case.interface)]
        panel.set(title=f"{case.interface}, {case.megapixels} MP", xscale="log")
        for name in filter(None, (find_fastest_peer(programs), BIPOLE_LABEL)):
            label = f"{BIPOLE_LABEL if name == BIPOLE_LABEL else 'Fastest peer'}, {case.bits} bits"
            style = {"color": "#0b62c4"} if name == BIPOLE_LABEL else {"color": "#d9730d", "fillstyle": "none"}
            panel.plot(programs[name], filters.index(case.filter), MARKERS[case.bits], ms=4.5, label=label, **style)

    for panel in panels.flat:
        panel.set_yticks(range(len(filters)), filters)
        panel.set_ylim(len(filters) - 0.5, -0.5)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.grid(color="0.9")
    marks = {line.get_label(): line for panel in panels.flat for line in panel.lines}
    legend = dict(sorted(marks.items(), key=lambda mark: BIPOLE_LABEL not in mark[0]))
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=6, frameon=False)
    figure.supxlabel("Milliseconds")
    figure.savefig(image, dpi=90)
