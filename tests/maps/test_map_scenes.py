"""What goes into a page, and how the page is written."""

import io
import json
import re
from pathlib import Path

import folium
import networkx as nx
import numpy as np
import pytest

import routing
from routing.maps import assets, basemap, comparison_map, content, scenes
from routing.maps.packing import UNITS_PER_DEG, pack_lines
from routing.maps.road_ranks import thinned
from routing.maps.searches import first_visits
from routing.network.shapes import stretches_of
from tests.support.packed_numbers import unpack


def test_a_scene_is_plain_json_with_the_routes_line(town):
    route = town.route("alt")
    scene = json.loads(json.dumps(scenes.route_scene(route), allow_nan=False))
    line = np.column_stack([unpack(scene["line"]["lat"]), unpack(scene["line"]["lon"])])
    assert line / UNITS_PER_DEG == pytest.approx(route.coordinates, abs=3e-6)
    assert scene["search"]["step_count"] == scene["settled"] == route.stats.settled
    assert len(unpack(scene["search"]["landmarks"]["lat"])) == len(route.trace.landmarks) > 0


@pytest.mark.parametrize("algorithm", ["dijkstra", "bidirectional", "alt", "ch", "dfs"])
def test_a_road_is_drawn_once_for_each_side_in_the_order_of_settling(town, algorithm):
    route = town.route(algorithm)
    search = scenes.route_scene(route)["search"]
    opened, closed = unpack(search["opened"]), unpack(search["closed"])
    side = unpack(search["side"]) if search["side"] else 0 * closed
    assert (np.diff(closed) >= 0).all()
    assert (opened < closed).all()
    # Each end of the trip adds the two parts of its own edge.
    assert 0 < np.bincount(side).max() <= len(town.router.network.edges.way) + 2


def test_a_thinned_search_keeps_main_roads_and_says_so(town):
    scene = scenes.route_scene(town.route(), max_edges=10)
    lines = scene["search"]["lines"]
    names = [lines["names"][index] for index in unpack(lines["name"])]
    assert (len(names), names.count("Row 3 Street")) == (10, 6)
    assert re.fullmatch(r"Colour shows 10 of \d\d edges, .*the cap is 10\)\.", scene["note"])


def test_thinning_drops_whole_ranks_unless_next_to_nothing_is_left():
    ranks = np.array([5, 0, 5, 1, 5, 5])
    assert thinned(ranks, 6).tolist() == [0, 1, 2, 3, 4, 5]
    assert thinned(ranks, 4).tolist() == [1, 3]
    assert thinned(ranks, 4, fill=True).tolist() == [0, 1, 3, 4]
    assert thinned(np.full(6, 5), 3).tolist() == [0, 2, 4]


def test_small_searches_leave_their_share_of_the_cap_to_large_ones(town, monkeypatch):
    monkeypatch.setattr(content, "MAX_COMPARED_EDGES", 100)
    short = town.router.route(town.at(0, 1.9), town.at(0, 2.1), "astar", trace=True)
    drawn = content.comparison_content({"a": town.route(), "b": town.route(), "c": short}).scenes
    counts = [len(unpack(scene["search"]["closed"])) for scene in drawn]
    assert [bool(scene["note"]) for scene in drawn] == [True, True, False]
    assert sum(counts) == 100


def test_the_roads_of_a_view(town, monkeypatch):
    network = town.router.network
    corner = basemap.roads_scene(network, *town.at(0.8, 0.8), *town.at(1.2, 1.2))
    assert {"Row 1 Street", "Column 1 Lane"} <= set(corner["lines"]["names"])
    assert "Row 3 Street" not in corner["lines"]["names"]
    assert basemap.roads_scene(network, 40, 40, 41, 41)["rank"] == ""

    monkeypatch.setattr(basemap, "MAX_BASE_EDGES", 20)
    whole = basemap.roads_scene(network, *town.router.bounds)
    assert whole["lines"]["names"] == ["Row 3 Street"]
    assert f"6 of {len(network.edges.way)} edges" in whole["note"]


def test_a_large_network_is_drawn_only_around_the_trip(town, monkeypatch):
    monkeypatch.setattr(basemap, "_WHOLE_NETWORK_EDGES", 0)
    monkeypatch.setattr(basemap, "_MIN_MARGIN_M", 50)
    route = town.router.route(town.at(1, 1), town.at(1, 2), "astar")
    roads = content.comparison_content({"": route}).roads
    assert "Row 6 Street" not in roads["lines"]["names"]
    assert roads["note"] == "The base map shows only the roads nearby."


def test_bends_are_smoothed_when_there_are_too_many_points():
    network = routing.Router.sample().network
    stretches = stretches_of(2 * np.arange(len(network.edges.way)))
    full, smooth = (pack_lines(network, stretches, 25, cap) for cap in (10**6, 1))
    first, lat = unpack(full["first"]), unpack(full["lat"])
    ends = np.column_stack([lat[first[:-1]], lat[first[1:] - 1]]).ravel()
    assert len(lat) > len(ends)
    assert unpack(smooth["lat"]).tolist() == ends.tolist()


def test_a_page_is_a_folium_map_that_names_no_local_path(town):
    folium_map = town.route().map()
    stream = io.BytesIO()
    folium_map.save(stream, close_file=False)
    html = stream.getvalue().decode()
    assert isinstance(folium_map, folium.Map)
    assert html == folium_map.get_root().render()
    for path in (town.path, Path(routing.__file__), *assets().values()):
        assert str(path.parent) not in html
    assert not re.search(r"<(script|link)[^>]*(src|href)=", html)


def test_a_failed_save_leaves_the_old_file(town, tmp_path):
    path = tmp_path / "map.html"
    path.write_text("old")
    broken = town.route().map().add_child(folium.Element("{{ 1 / 0 }}"))
    with pytest.raises(ZeroDivisionError):
        broken.save(path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("map.html", "old")]
    with pytest.raises(routing.InputError, match="Cannot write"):
        town.route().map().save(tmp_path / "missing" / "map.html")


def test_a_map_never_replaces_another_kind_of_file(town, tmp_path):
    extract = tmp_path / "city.osm.pbf"
    extract.write_text("roads")
    with pytest.raises(routing.InputError, match=r"\.html or \.htm"):
        town.route().map().save(extract)
    assert extract.read_text() == "roads"
    town.route().map().save(tmp_path / "TRIP.HTM")


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(routing.InputError, match="no route to draw"):
        comparison_map({})
    with pytest.raises(routing.InputError, match="by their titles"):
        comparison_map([routing.Router.sample().route("Unioninkatu 34", "Kaivokatu 1")])
    route = routing.Router.from_networkx(nx.path_graph(3)).route(routing.Node(0), routing.Node(2))
    with pytest.raises(routing.InputError, match="no coordinates"):
        route.map()


def test_the_page_of_an_isochrone_says_once_how_one_travels(town):
    page = town.router.isochrone(town.at(3, 3), minutes=[0.5]).map().get_root().render()
    assert page.count('"By car"') == 1


def test_arguments_of_the_wrong_type_are_refused(town):
    route, isochrone = town.route(), town.router.isochrone(town.at(3, 3), minutes=[0.5])
    for draw, words in (
        (lambda: comparison_map({"A*": "astar"}), "by their titles"),
        (lambda: route.map(tiles="no"), "True or False"),
        (lambda: isochrone.map(title=["Reach"]), "Give text"),
        (lambda: route.plot("axes"), "Matplotlib Axes"),
    ):
        with pytest.raises(routing.InputError) as refusal:
            draw()
        assert words in refusal.value.hint


def test_a_search_of_all_porto_fits_in_four_megabytes(shared, tmp_path):
    router = routing.Router.from_file(shared / "data/porto.osm.pbf")
    route = router.route((40.99, -8.64), (41.395, -8.365), "dijkstra", trace=True)
    route.map().save(tmp_path / "porto.html")
    assert len(first_visits(route.trace)) > 80_000
    assert (tmp_path / "porto.html").stat().st_size < 4_000_000
    assert "Colour shows" not in (tmp_path / "porto.html").read_text("utf-8")
