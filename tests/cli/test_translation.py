"""The template holds the texts of every source file."""

import os
import re

import pytest


@pytest.mark.skipif("BIPOLE_LAUNCHER" in os.environ, reason="the packed GIMP has no gettext tools")
def test_every_file_with_a_marked_text_is_in_the_template(launch, checkout):
    template = launch(checkout / "po/extract").stdout
    directories = [path.parent for path in checkout.glob("*/meson.build") if path.parent.name != "bench"]
    sources = [
        path
        for directory in directories
        for path in directory.rglob("*")
        if path.suffix in (".c", ".h", ".cu", ".cuh")
    ]
    marked = {str(path.relative_to(checkout)) for path in sources if re.search(r'\bN?_\(\s*"', path.read_text())}
    assert "cli/main.c" in marked
    assert marked <= set(re.findall(r"(\S+):\d+", template))
