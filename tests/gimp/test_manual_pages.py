"""The manual has a page for each filter, and its links lead somewhere."""

import re

import pytest
from catalogue import TITLES
from manual import DOCS, PAGES, find_examples, find_links, get_page, get_prose


def find_anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", get_prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", TITLES)
def test_filter_has_a_page_with_an_image_and_examples(name):
    page = get_page(name)

    assert re.search(rf"!\[.+\]\(\.\./images/{name}\.\w+\)", get_prose(page))
    assert f"bipole {name} " in find_examples(page, "sh")[0]
    assert any(name in script for script in find_examples(page, "scheme") + find_examples(page, "python"))
    assert "limits" in find_anchors(page)
    assert any(link.startswith("../reference.md#") for link in find_links(page))
    assert f"docs/filters/{name}.md" in find_links(DOCS.parent / "README.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for link in find_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in find_anchors(target), link


def test_every_page_and_image_is_linked():
    linked = {(page.parent / link.partition("#")[0]).resolve() for page in PAGES for link in find_links(page)}
    assert {path for path in DOCS.rglob("*") if path.is_file()} - linked == set()
