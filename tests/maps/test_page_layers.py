"""What a saved map shows beside a search: notices, changed roads, bands, tiles and plugins."""

import io
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import folium
import pytest
import shapely
from PIL import Image

import routing
from routing.maps import comparison_map, scenes

OSM_TILES = "https://tile.openstreetmap.org/**"


class _StandIn(SimpleHTTPRequestHandler):
    """Serves a folder of pages, and a tile for any .png unless the server `refuses`."""

    def do_GET(self):
        if not self.path.endswith(".png"):
            super().do_GET()
        elif self.server.refuses:
            self.send_error(403)
        else:
            Image.new("RGB", (256, 256), "green").save(tile := io.BytesIO(), "PNG")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(tile.getvalue())

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(page, tmp_path):
    """A server on loopback, which gets the page's requests for OSM's tiles."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_StandIn, directory=tmp_path)) as server:
        server.url, server.refuses = f"http://127.0.0.1:{server.server_port}", False
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def forward(route):
            route.fulfill(response=route.fetch(url=server.url + urlsplit(route.request.url).path))

        page.route(OSM_TILES, forward)
        yield server
        page.unroute_all(behavior="ignoreErrors")
        server.shutdown()


def test_tiles_show_and_say_when_they_fail(town, any_screen, page, stand_in, tmp_path):
    town.route().map().save(tmp_path / "served.html")
    page.goto(f"{stand_in.url}/served.html")
    page.get_by_label("OSM tiles").check()
    page.locator(".leaflet-tile-loaded").first.wait_for()
    assert page.locator(".tile-problem").is_hidden()

    stand_in.refuses = True
    page.get_by_role("button", name="Zoom out").click()
    page.get_by_text("OSM's tiles did not load. Its server").wait_for()
    page.get_by_label("OSM tiles").uncheck()
    assert page.locator(".tile-problem").is_hidden()
    assert page.outside_requests == []


def test_a_page_from_disk_says_that_osm_refuses_it_tiles(town, any_screen, page, stand_in):
    any_screen.open(town.route().map(tiles=True))
    assert page.get_by_text("OSM refuses its tiles to pages that are opened from disk").is_visible()
    assert not any_screen.overflows_sideways()


def test_notices_show_and_name_their_route(any_screen, page):
    router = routing.Router.sample()
    vague = router.route("Unioninkatu 34", "Fredrikinkatu 9999")
    any_screen.open(vague.map())
    assert page.locator(".notices li:visible").all_inner_texts() == vague.notices != []
    exact = router.route("Unioninkatu 34", "Kaivokatu 1")
    any_screen.open(comparison_map({"Vague": vague, "Exact": exact}))
    assert f"Vague: {vague.notices[0]}" in page.locator(".notices li").all_inner_texts()


def test_changed_roads_are_marked(town, any_screen, page):
    link = shapely.LineString([town.at(4, 0)[::-1], town.at(5, 1)[::-1]])
    router = town.router.with_changes(speed_kph={"Row 5 Street": 70}, add=[link])
    route = router.route(
        town.at(0, 0.5), town.at(6, 5.5), close="Row 2 Street", slow={"Row 1 Street": 2}
    )
    any_screen.open(route.map())
    captions = {(2, 4.5): "Closed or avoided", (1, 4.5): "Slower", (4.5, 0.5): "New road"}
    for point, caption in (captions | {(5, 2.5): "Faster"}).items():
        assert any_screen.colour("changes", town.at(*point))
        assert any_screen.hover(town.at(*point))[-1] == caption
        assert caption in page.locator(".legend").inner_text()
    assert not any_screen.colour("changes", town.at(3, 4.5))


def test_a_change_to_most_roads_is_said_and_not_marked(town):
    assert scenes.route_scene(town.route())["changes"] is None
    rush = town.router.with_changes(speed_kph=town.router.edges().speed_kph / 2)
    scene = scenes.route_scene(rush.route(town.at(0, 0.5), town.at(6, 5.5)))
    assert scene["changes"] is None
    assert re.fullmatch(
        r"(\d+) of the \1 edges nearby are slower: too many to mark\.", scene["note"]
    )


def test_an_isochrone_gives_the_time_under_the_pointer(town, screen):
    router = routing.Router.from_file(town.path, profile="foot")
    origin = town.at(3, 3.3)
    screen.open(router.isochrone(origin, minutes=[5]).map())
    # The last lies where the ways round a block meet, nearer to the one that is not drawn.
    for point in ((3, 3.6), (3, 4.2), (3, 4.8), (4.1, 3), (4, 3.2), (4, 3.9)):
        shown = re.fullmatch(
            r"Reached in (?:(\d+) min)? ?(?:(\d+) s)?", screen.hover(town.at(*point))[1]
        )
        minutes, seconds = map(int, shown.groups("0"))
        expected_s = router.route(origin, town.at(*point)).duration_s
        assert 60 * minutes + seconds == pytest.approx(expected_s, abs=2.5)


def test_bands_have_labels_with_their_areas(town, any_screen, page):
    reach = town.router.isochrone(town.at(3, 3), minutes=[0.25, 0.5, 1])
    any_screen.open(reach.map())
    labels = page.locator(".band-label span:visible")
    times = ["15 s", "30 s", "1 min"]
    areas = reach.polygons["area_km2"]
    expected = [f"{time} · {km2:.3g} km²" for time, km2 in zip(times, areas, strict=True)]
    assert labels.all_inner_texts() == expected
    boxes = [label.bounding_box() for label in labels.all()]
    boxes = [shapely.box(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]) for b in boxes]
    assert shapely.union_all(boxes).area == pytest.approx(sum(box.area for box in boxes))
    fills = page.locator(".leaflet-areas-pane path").evaluate_all(
        "(paths) => paths.map((path) => path.getAttribute('fill'))"
    )
    assert len(set(fills)) == 3
    any_screen.scrub(20)
    assert labels.all_inner_texts() == expected[:1]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_controls_of_plugins_keep_their_look(town, screen, page, scheme):
    # As Fullscreen and Draw make their buttons, and branca the legend of a Choropleth.
    folium_map = town.route().map()
    folium_map.get_root().header.add_child(
        folium.Element("<style>.plugin a { background-image: linear-gradient(red, red) }</style>")
    )
    page.emulate_media(color_scheme=scheme)
    screen.open(folium_map)
    page.locator(".leaflet-top.leaflet-right").evaluate(
        """(corner) => corner.innerHTML = `
          <div class="leaflet-bar leaflet-control plugin"><a href="#"></a></div>
          <div class="legend leaflet-control"><svg><g class="key"><text>5</text></g></svg></div>`"""
    )
    style = "(node, name) => getComputedStyle(node)[name]"
    assert page.locator(".plugin a").evaluate(style, "backgroundImage") != "none"
    assert page.locator(".plugin a").evaluate(style, "backgroundColor") == "rgb(255, 255, 255)"
    ink = page.locator(".viewer").evaluate(style, "color")
    assert page.locator(".leaflet-control text").evaluate(style, "fill") == ink


def test_a_match_keeps_its_fixes_and_legend_on_paper(town, screen, page):
    fixes = [town.at(3.1, column + 0.5) for column in range(5)]
    screen.open(town.router.match(fixes).map())
    assert screen.hover(fixes[2]) == ["11 m from the road"]
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("viewer.panels[0].drawing.fixes.length") == len(fixes)
    assert page.locator(".legend li").all_inner_texts() == ["Route", "Fix"]
