"""Saved maps, opened from a file in Chromium."""

import re

import folium
import networkx as nx
import numpy as np
import pytest

import routing
from routing.maps import basemap, comparison_map, scenes
from routing.maps.packing import pack

HOSTILE_NAMES = [
    "</script><img src=x onerror=alert(1)>",
    '<!--<script> `${7*7}` \\ \\u0041 "quoted"',
    "{{7*7}} {% raw {# &amp;",
]
VIEWS = "viewer.panels.map(({ map }) => [map.getCenter().lat, map.getCenter().lng, map.getZoom()])"
SPREAD_IMAGE = "document.querySelector('.leaflet-spread-pane canvas').toDataURL()"


def compared(town, *algorithms):
    return comparison_map({name: town.route(name) for name in algorithms})


def test_the_page_asks_for_nothing(town, screen, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    route = town.route()
    screen.open(route.map())
    assert requests == [page.url]
    assert page.get_by_text("© OpenStreetMap contributors").is_visible()
    assert screen.headings()[0].startswith(f"Dijkstra {route.stats.settled} settled 1.22 km")
    assert screen.colour("roads", town.at(3, 2.5))


def test_packed_numbers_come_back_exactly(town, screen, page):
    numbers = [0, -1, 15, 16, -16, -17, 2**31, -(2**31) - 1, 2**50, 7]
    screen.open(town.route().map())
    assert page.evaluate("(text) => [...unpack(text)]", pack(np.array(numbers))) == numbers


def test_scrubbing_colours_roads_in_the_order_of_settling(town, screen):
    near, far = town.at(0.5, 1), town.at(5.5, 4)
    route = town.route()
    screen.open(route.map())
    assert sum(screen.colour("spread", near)) > sum(screen.colour("spread", far))

    screen.scrub(1)
    assert (screen.colour("spread", near), screen.colour("spread", far)) == (None, None)
    screen.scrub(20)
    assert screen.colour("spread", near)
    assert not screen.colour("spread", far)
    assert screen.headings()[0].startswith("Dijkstra 20 settled")


def test_the_open_list_is_that_of_the_current_step(town, screen):
    screen.open(town.router.route(town.at(2, 2.9), town.at(6, 6), "dijkstra", trace=True).map())
    waiting = town.at(2.5, 3)
    for step, is_open in ((0, False), (1, True), (40, False), (1, True)):
        screen.scrub(step)
        assert bool(screen.colour("open", waiting)) == is_open
    assert screen.hover(waiting)[2] == "Open, forward from A"


def test_going_back_to_a_snapshot_paints_the_same_picture(screen, page):
    graph = nx.grid_2d_graph(90, 90)
    for (row, column), data in graph.nodes(data=True):
        data.update(y=row / 1000, x=column / 1000)
    ends = routing.Node((0, 0)), routing.Node((89, 89))
    screen.open(routing.Router.from_networkx(graph).route(*ends, "dijkstra", trace=True).map())
    finished = page.evaluate(SPREAD_IMAGE)
    screen.scrub(7000)
    from_the_end = page.evaluate(SPREAD_IMAGE)
    screen.scrub(0)
    screen.scrub(7000)
    assert page.evaluate(SPREAD_IMAGE) == from_the_end != finished


def test_play_pause_and_arrow_keys(town, screen, page):
    route = town.route()
    page.clock.install(time=0)
    screen.open(route.map())
    page.clock.pause_at(3600)
    slider = page.get_by_role("slider")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(1500)
    page.get_by_role("button", name="Pause").click()
    paused = int(slider.input_value())
    page.clock.run_for(1000)
    assert 0 < int(slider.input_value()) == paused < route.stats.settled

    slider.press("ArrowRight")
    assert page.locator(".reading").inner_text() == f"Step {paused + 1} of {route.stats.settled}"
    assert page.locator(".route-line.not-yet-found").count() == 1
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(4000)
    assert int(slider.input_value()) == route.stats.settled
    assert page.locator(".not-yet-found").count() == 0


def test_hovering_gives_the_name_and_g_h_and_f(town, screen):
    route = town.route("astar")
    screen.open(route.map())
    lat, lon = town.at(3, 2.5)
    first = route.explored.cx[lon : lon + 1e-6, lat - 1e-6 : lat + 1e-6].iloc[0]
    name, costs, state = screen.hover((lat, lon))
    shown = re.fullmatch(r"g (\S+) s \+ h (\S+) s = f (\S+) s", costs).groups()
    assert name == "Row 3 Street"
    assert list(map(float, shown)) == pytest.approx([first.g, first.h, first.f], abs=0.11)
    assert state == f"Settled at step {first.order + 1}, forward from A"


def test_the_two_sides_differ_and_landmarks_show(town, screen, page):
    routes = {name: town.route(name) for name in ("bidirectional", "alt")}
    screen.open(comparison_map(routes))
    red, _, blue = screen.colour("spread", town.at(0.5, 1))
    assert red > blue
    red, _, blue = screen.colour("spread", town.at(5.5, 5))
    assert red < blue
    assert page.locator(".panel .landmark-icon").count() == len(routes["alt"].trace.landmarks)
    legend = page.locator(".legend").inner_text()
    assert all(word in legend for word in ("from A", "from B", "Open list", "Landmark", "Route"))


def test_a_route_without_a_trace_has_no_clock(town, screen, page):
    screen.open(town.route(trace=False).map())
    assert page.get_by_role("slider").count() == 0
    assert page.locator(".route-line").is_visible()
    assert screen.hover(town.at(1, 4.5)) == ["Row 1 Street"]


@pytest.mark.parametrize("algorithm", ["dijkstra", "ch"])
def test_trips_that_go_nowhere_or_by_way_of_a_point(town, screen, page, algorithm):
    for place in (town.at(2, 2), town.at(2, 2.5)):
        screen.open(town.router.route(place, place, algorithm, trace=True).map())
        assert "0 m" in screen.headings()[0]
    screen.open(town.route(algorithm, via=[town.at(5, 1.5)]).map())
    assert page.locator(".pin").all_inner_texts() == ["A", "1", "B"]


def test_names_stay_text(build_town, screen, page):
    town = build_town(row_names=HOSTILE_NAMES)
    origin = routing.Place(*town.at(0, 0.5), "</title>" + " ".join(HOSTILE_NAMES), "place")
    route = town.router.route(origin, town.at(6, 6), "dijkstra", trace=True)
    screen.open(comparison_map(dict.fromkeys(HOSTILE_NAMES, route)))
    assert [screen.hover(town.at(row, 2.5))[0] for row in range(3)] == HOSTILE_NAMES
    assert page.locator("h2").all_inner_texts() == HOSTILE_NAMES
    assert page.title().startswith(f"By car: {origin.label}")
    page.locator(".pin").first.hover()
    assert page.get_by_role("tooltip", name="</title>").inner_text() == origin.label
    assert page.locator("img").count() == 0


def test_directions_stay_text_and_lead_to_their_place(build_town, screen, page):
    town = build_town(row_names=HOSTILE_NAMES)
    route = town.route()
    screen.open(route.map())
    shown = [text.splitlines() for text in page.locator(".directions li").all_inner_texts()]
    expected = [[step.instruction, f"{step.distance_m:.0f} m"] for step in route.steps]
    assert shown == [*expected[:-1], expected[-1][:1]]
    assert HOSTILE_NAMES[0] in shown[0][0]
    page.locator(".directions button").last.click()
    page.wait_for_function(f"viewer.map.getCenter().distanceTo({list(town.at(6, 5.5))}) < 2")


def test_directions_unfold_on_a_phone_and_leave_the_trip_in_view(town, screen, page):
    page.set_viewport_size({"width": 375, "height": 700})
    screen.open(town.route().map())
    assert page.locator(".directions").is_hidden()
    assert re.fullmatch(r"\d+ m", page.locator(".leaflet-control-scale").inner_text())
    zoom = page.evaluate("viewer.map.getZoom()")
    page.get_by_text("Directions · 1.22 km").click()
    page.wait_for_function(f"viewer.map.getZoom() < {zoom}")
    assert page.evaluate("viewer.map.getBounds().contains(viewer.bounds)")
    assert page.locator(".directions").is_visible()
    assert not screen.overflows_sideways()


def test_the_title_says_how_one_travels(town, screen, page):
    ends, routes = (town.at(0, 0), town.at(6, 6)), {}
    modes = {"car": "By car", "bike": "By bike", "foot": "On foot", "truck": "By truck"}
    for profile, mode in modes.items():
        routes[profile] = routing.Router.from_file(town.path, profile=profile).route(*ends)
        screen.open(routes[profile].map())
        assert page.locator("h1").inner_text().startswith(f"{mode}: ")
    screen.open(comparison_map(routes))
    assert ":" not in page.title()
    assert [title.split()[0] for title in page.locator("h3").all_inner_texts()] == list(routes)


def test_tiles_are_asked_for_only_when_switched_on(town, screen, page):
    tile_url = re.compile(r"https://tile\.openstreetmap\.org/\d+/\d+/\d+\.png")
    screen.open(town.route().map())
    with page.expect_event("requestfailed"):
        page.get_by_label("OSM tiles").check()
    assert tile_url.fullmatch(page.outside_requests[0])
    page.get_by_label("OSM tiles").uncheck()
    assert page.locator(".leaflet-tile").count() == 0
    with page.expect_request(tile_url):
        screen.open(town.route().map(tiles=True))


def test_panels_share_a_view_and_a_clock(town, screen, page):
    screen.open(compared(town, "dijkstra", "astar", "ch"))
    before = page.evaluate(VIEWS)[0]
    x, y = screen.position(town.at(3, 3), panel=2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 40, steps=3)
    page.wait_for_function(f"viewer.map.getCenter().lng < {before[1] - 0.0005}")
    views = page.evaluate(VIEWS)
    assert views == [pytest.approx(views[2], abs=5e-5)] * 3
    page.mouse.up()
    page.get_by_role("button", name="Zoom in").click()
    page.wait_for_function(f"{VIEWS}.every((view) => view[2] > {before[2] + 0.9})")

    screen.scrub(50)
    settled = [int(re.search(r"(\d+) settled", heading)[1]) for heading in screen.headings()]
    assert settled == [50, 50, town.route("ch").stats.settled]


def test_an_inexact_algorithm_shows_its_excess(town, screen):
    excess = 100 * (town.route("dfs").duration_s / town.route().duration_s - 1)
    screen.open(compared(town, "dfs", "dijkstra"))
    inexact, exact = screen.headings()
    assert float(re.search(r"\+(\S+)% time", inexact)[1]) == pytest.approx(excess, abs=0.06)
    assert "%" not in exact
    screen.open(town.route("dfs").map())
    assert "may not be the best" in screen.headings()[0]


def test_a_restricted_road_is_named_and_its_penalty_is_no_excess(screen):
    router = routing.Router.sample()
    places = np.random.default_rng(0).uniform((60.165, 24.936), (60.178, 24.953), (200, 2, 2))
    pairs = (
        [router.route(*map(tuple, trip), name, trace=True) for name in ("greedy", "dijkstra")]
        for trip in places
    )
    greedy, best = next(pair for pair in pairs if pair[0].restricted > pair[1].restricted)
    screen.open(comparison_map({"greedy": greedy, "dijkstra": best}))
    shown = re.search(r"\+(\S+)% time, on a restricted road", screen.headings()[0])[1]
    excess = max(0, 100 * (greedy.duration_s / best.duration_s - 1))
    assert float(shown) == pytest.approx(excess, abs=0.06)


def test_ten_panels_at_phone_width(town, screen, page):
    page.set_viewport_size({"width": 375, "height": 700})
    names = "dijkstra bidirectional astar alt ch bfs dfs greedy weighted beam".split()  # noqa: SIM905
    screen.open(compared(town, *names))
    assert not screen.overflows_sideways()
    for panel in page.locator(".panel-map").all():
        assert min(panel.bounding_box()["width"], panel.bounding_box()["height"]) > 170
    assert page.get_by_role("slider").bounding_box()["y"] < 700
    assert screen.colour("roads", town.at(3, 2.5), panel=9)


def test_thinning_is_said_on_the_page(town, screen, page, monkeypatch):
    monkeypatch.setattr(scenes, "MAX_EXPLORED_EDGES", 30)
    monkeypatch.setattr(basemap, "MAX_BASE_EDGES", 20)
    screen.open(town.route().map())
    assert page.get_by_text("Colour shows 30 of").is_visible()
    assert page.get_by_text("The base map shows 6 of").is_visible()


def test_a_trip_across_longitude_180(build_town, screen, page):
    town = build_town(west_deg=179.9965)
    screen.open(town.route().map())
    assert page.evaluate("viewer.map.getZoom()") > 15
    for place in ((0.003, 179.999), (0.003, 180), (0.003, 180.001)):
        assert screen.colour("roads", place)
        assert screen.colour("spread", place)
    start, end = (pin.bounding_box() for pin in page.locator(".pin").all())
    assert 0 < start["x"] < end["x"] < 1280


def test_an_isochrone(town, screen, page):
    screen.open(town.router.isochrone(town.at(3, 3), minutes=[0.25, 0.5]).map())
    assert page.locator(".leaflet-areas-pane path").count() == 2
    name, reached = screen.hover(town.at(3, 3.5))
    assert (name, bool(re.fullmatch(r"Reached in \d+ s", reached))) == ("Row 3 Street", True)
    assert screen.colour("spread", town.at(3, 3.5))
    screen.scrub(0)
    assert not screen.colour("spread", town.at(3, 3.5))
    assert page.locator(".reading").inner_text() == "0 s of 30 s"


def test_an_isochrone_by_distance(town, screen, page):
    origin, point = town.at(3, 3), town.at(3, 3.5)
    screen.open(town.router.isochrone(origin, distance_m=[100, 250]).map())
    labels = page.locator(".band-label span").all_text_contents()
    assert [label.partition(" · ")[0] for label in labels] == ["100 m", "250 m"]
    metres = int(re.fullmatch(r"Reached in (\d+) m", screen.hover(point)[1])[1])
    assert metres == pytest.approx(town.router.route(origin, point).distance_m, abs=3)
    assert page.locator(".reading").inner_text() == "250 m of 250 m"


def test_users_add_their_own_layers(town, screen, page):
    folium_map = town.route().map()
    folium.Marker(town.at(2, 4), popup="<b>Bakery</b>").add_to(folium_map)
    line = folium.PolyLine([town.at(1, 1), town.at(2, 2)], color="lime").add_to(folium_map)
    folium.GeoJson(town.route().to_geodataframe(), color="pink").add_to(folium_map)
    folium.LayerControl().add_to(folium_map)
    folium_map.keep_in_front(line)
    screen.open(folium_map)
    marker = page.locator("img.leaflet-marker-icon")
    marker.click()
    assert page.locator(".leaflet-popup b").inner_text() == "Bakery"
    assert marker.evaluate("(image) => image.naturalWidth") == 25
    assert page.locator("path[stroke=lime], path[stroke=pink]").count() == 2
    assert page.outside_requests == []


def test_a_users_icon_brings_the_links_that_it_needs(town):
    folium_map = town.route().map()
    folium.Marker(town.at(2, 4), icon=folium.Icon(color="red")).add_to(folium_map)
    html = folium_map.get_root().render()
    assert html.index("@preserve") < html.index("leaflet.awesome-markers.js")


def test_in_a_notebook_cell_that_starts_hidden(town, page):
    page.set_content(f"<div hidden>{town.route().map()._repr_html_()}</div>")
    page.evaluate("document.querySelector('div').hidden = false")
    frame = page.frames[1]
    frame.wait_for_function("document.querySelector('.leaflet-spread-pane canvas').width > 900")
    start, end = (pin.bounding_box() for pin in frame.locator(".pin").all())
    assert start["y"] - end["y"] > 300
    assert page.outside_requests == []
