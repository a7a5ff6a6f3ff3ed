"""Reading the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = sorted([*DOCS.parent.glob("*.md"), *DOCS.rglob("*.md")])


def get_page(name):
    return DOCS / f"filters/{name}.md"


def find_examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def get_prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def find_links(page):
    """Returns the links within the project."""
    return re.findall(r"\]\((?!https?:)([^)]+)\)", get_prose(page))
