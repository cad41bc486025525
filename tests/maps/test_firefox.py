"""A saved page and the live one, in Firefox."""

import base64
import re
import zlib
from urllib.parse import urlencode

import pytest

from routing.maps import comparison_map
from tests.support import firefox
from tests.support.requirements import skip_outside_ci

pytestmark = pytest.mark.slow

SIZES = pytest.mark.parametrize("size", [(1280, 800), (375, 667)], ids=["desktop", "phone"])
HEADING = "document.querySelector('.panel-heading')?.textContent"


def painted(pane):
    """An expression for how many pixels of the first canvas in a pane are not clear."""
    return f"""[document.querySelector('.leaflet-{pane}-pane canvas')].map((canvas) =>
      canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data
        .filter((value, at) => at % 4 === 3 && value).length)[0]"""


@pytest.fixture(scope="module")
def browser_tab(tmp_path_factory):
    if not firefox.find():
        skip_outside_ci("needs Firefox on PATH")
    with firefox.launch(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def tab(browser_tab):
    browser_tab.errors.clear()
    browser_tab.requests.clear()
    yield browser_tab
    assert browser_tab.errors == []


def test_a_script_error_is_heard(tab):
    tab.open("data:text/html,<script>missing()</script>", 375, 667)
    tab.evaluate("0")
    assert "missing is not defined" in tab.errors.pop()


@SIZES
def test_a_saved_page_draws_and_scrubs(town, tab, tmp_path, size):
    routes = {name: town.route(name) for name in ("dijkstra", "alt", "ch")}
    comparison_map(routes).save(path := tmp_path / "map.html")
    tab.open(path.as_uri(), *size)
    assert f"{routes['dijkstra'].stats.settled} settled" in tab.evaluate(HEADING)
    assert all(tab.evaluate(painted(pane)) for pane in ("roads", "marks", "arrows"))
    finished = tab.evaluate(painted("spread"))

    tab.click("footer .clock input")
    assert "Still searching" in tab.evaluate(HEADING)
    assert 0 < tab.evaluate(painted("spread")) < finished
    assert not tab.evaluate("document.documentElement.scrollWidth > innerWidth")
    assert [url for url in tab.requests if url.startswith("http")] == []


def test_a_tour_prints_on_several_sheets(town, tab, tmp_path):
    stops = [town.at(row, column + 0.5) for row in (0, 2, 4, 6) for column in (0, 2, 4)]
    town.router.tour(stops).map().save(path := tmp_path / "tour.html")
    tab.open(path.as_uri(), 375, 667)
    pdf = base64.b64decode(tab.send("browsingContext.print", context=tab.context)["data"])
    streams = re.findall(rb"/Type /ObjStm.*?stream\n(.*?)\nendstream", pdf, re.DOTALL)
    objects = pdf + b"".join(map(zlib.decompress, streams))
    assert len(re.findall(rb"/Type ?/Page\b", objects)) > 1


@SIZES
def test_the_live_page_routes_and_scrubs(serve, tab, size):
    url = serve().url
    trip = {"from": "Unioninkatu 34", "to": "Fredrikinkatu 32", "algorithm": "astar"}
    tab.open(f"{url}/#{urlencode(trip)}", *size)
    tab.wait_for(f"{HEADING}?.includes('relaxed')")
    assert tab.wait_for(painted("roads"))
    finished = tab.evaluate(painted("spread"))
    tab.evaluate("document.querySelector('footer .clock').scrollIntoView()")
    tab.click("footer .clock input")
    assert 0 < tab.evaluate(painted("spread")) < finished
    assert all(request.startswith((url, "data:", "about:")) for request in tab.requests)
