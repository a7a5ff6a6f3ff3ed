"""Every filter, for the tests that take them all."""

import re
from pathlib import Path

# The reference is made from the catalogue, and tests/cli keeps it so.
REFERENCE = (Path(__file__).parents[2] / "docs/reference.md").read_text()
PAGES = dict(re.findall(r"procedure `bipole-([\w-]+)`(.*?)(?=^## |\Z)", REFERENCE, re.S | re.M))
TITLES = dict(zip(PAGES, re.findall(r"^## (.+)", REFERENCE, re.M), strict=True))
REQUIRED_PARAMETERS = {
    "calibrate": {"gain": "2"},
    "stages": {"stage": "type2", "scale": 1},
    "zones": {"method": "kmeans", "clusters": 2},
}


def is_operation(name):
    return "GEGL operation" in PAGES[name]
