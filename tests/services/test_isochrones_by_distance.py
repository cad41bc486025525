"""Isochrones whose limits are metres along the shortest permitted way."""

import json
import pickle

import networkx as nx
import pytest
import shapely

from routing import InputError, Node, Router
from tests.support.drawings import STEADY_CAR, Drawing

# From 1, the quick way to c is 900 m long and the slow one 300 m.
BYPASS = Drawing(
    "a-1-b---c-----------d\n\n\n\n\n\n    e---f",
    {"ab": "", "bc": "maxspeed=5", "cd": "", "befc": ""},
)


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize("weight", ["length", "travel_time"])
def test_distances_are_those_of_networkx(direction, weight):
    graph = Router.sample().to_networkx()
    graph = graph.subgraph(max(nx.strongly_connected_components(graph), key=len)).copy()
    router, centre = Router.from_networkx(graph, weight=weight), sorted(graph)[40]
    searched = graph if direction == "from" else graph.reverse()
    to_junction_m = nx.single_source_dijkstra_path_length(searched, centre, weight="length")
    expected = sorted(
        (to_junction_m[tail], min(700, to_junction_m[tail] + length_m))
        for tail, _, length_m in searched.edges(data="length")
        if to_junction_m[tail] < 700
    )
    edges = router.isochrone(Node(centre), distance_m=[300, 700], direction=direction).edges
    columns = [edges["distance_at_start_m"], edges["distance_at_end_m"]]
    for actual_m, expected_m in zip(
        columns if direction == "from" else columns[::-1], zip(*expected, strict=True), strict=True
    ):
        assert sorted(actual_m) == pytest.approx(sorted(expected_m), abs=0.01)


@pytest.mark.parametrize("metric", ["time", "distance"])
def test_the_shortest_open_way_counts_whatever_the_metric(metric, tmp_path):
    router = BYPASS.router(tmp_path, STEADY_CAR, metric)

    def metres_beyond_c(**changes):
        edges = router.isochrone(BYPASS["1"], distance_m=[400, 1000], **changes).edges
        return edges.cx[BYPASS["c"][1] + 1e-5 :, :].query("distance_at_start_m < 901")["length_m"]

    assert metres_beyond_c().max() == pytest.approx(600, abs=0.1)
    assert metres_beyond_c(close=BYPASS.way_id("bc")).max() == pytest.approx(100, abs=0.1)


def test_the_walk_to_the_road_counts_in_metres(tmp_path):
    drawing = Drawing("a-----------b\n\n1", {"ab": ""})
    edges = drawing.router(tmp_path, "foot").isochrone(drawing["1"], distance_m=350).edges
    assert edges["length_m"].sum() == pytest.approx(250, abs=0.1)


def test_the_areas_are_labelled_in_metres(tmp_path):
    router = BYPASS.router(tmp_path)
    reach = router.isochrone([BYPASS["1"], BYPASS["d"]], distance_m=[500, 200], each=True)
    assert (reach.distance_m, reach.minutes) == ([200, 500], [])
    assert list(reach.polygons) == ["origin", "distance_m", "area_km2", "geometry"]
    holds_c = reach.polygons.contains(shapely.Point(BYPASS["c"][::-1]))
    assert holds_c.tolist() == [False, True, False, False]
    assert json.loads(json.dumps(reach.to_dict()))["distance_m"] == [200, 500]
    assert pickle.loads(pickle.dumps(reach)).polygons.equals(reach.polygons)


def test_the_far_bank_is_left_out(tmp_path):
    bank = "-" * 99
    drawing = Drawing(f"a{bank}1{bank}b\n\nd{bank}2{bank}c", {"abcd": ""})
    (area,) = drawing.router(tmp_path).isochrone(drawing["1"], distance_m=4000).polygons.geometry
    assert shapely.contains_xy(area, *drawing["1"][::-1])
    assert not shapely.contains_xy(area, *drawing["2"][::-1])


def test_a_ban_that_begins_soon_is_named(tmp_path):
    ways = BYPASS.ways | {"bc": "access:conditional='no @ 12:00-13:00'"}
    router = Drawing(BYPASS.picture, ways).router(tmp_path)
    soon, early = (
        router.isochrone(BYPASS["1"], distance_m=500, depart_at=f"2027-03-01 {clock}").notices
        for clock in ("11:59:55", "11:00")
    )
    assert (["rules of the departure" in notice for notice in soon], early) == ([True], [])


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"distance_m": 0}, "distance_m is 0"),
        ({"distance_m": [1, 600_000]}, "at most 500,000"),
        ({"distance_m": "far"}, "distance_m is 'far'"),
        ({"distance_m": 500, "minutes": 5}, "of time or of distance"),
    ],
)
def test_bad_limits_are_refused(limits, message, tmp_path):
    with pytest.raises(InputError, match=message):
        BYPASS.router(tmp_path).isochrone(BYPASS["1"], **limits)
