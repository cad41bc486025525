"""The manual builds as a site that works from disk."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "sphinx", "-q", "-W", DOCS, folder], check=True)
    return folder


def test_every_link_and_picture_has_its_file(site):
    """Sphinx does not check the links to copies of source files."""
    targets = {
        file.parent / target
        for file in site.rglob("*.html")
        for target in re.findall(r'(?:href|src)="(?!https?:)([^"#?]+)', file.read_text("utf-8"))
    }
    assert site / "source/routing/router.py.html" in targets
    assert [target for target in targets if not target.exists()] == []


def test_search_finds_the_page_for_a_task_and_asks_no_other_host(site, page):
    page.goto((site / "index.html").as_uri())
    page.get_by_placeholder("Search").fill("isochrone")
    page.keyboard.press("Enter")
    page.locator("ul.search a").first.click()

    page.wait_for_url("**/isochrones.html*")
    assert page.outside_requests == []
