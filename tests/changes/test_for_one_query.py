"""Closed, avoided and slowed roads, against Dijkstra on a graph rebuilt without them."""

from concurrent.futures import ThreadPoolExecutor

import geopandas
import networkx as nx
import numpy as np
import pytest
import shapely

from routing import InputError, Node, NoRouteError, Router
from tests.support.drawings import Drawing

LADDER = Drawing(
    "e-1-a---b-2-f\n    g---h\n    i---j\n    d---c",
    {
        "ea": "", "bf": "", "agid": "", "bhjc": "", "dc": "",
        "ab": "toll=yes", "gh": "highway=motorway", "ij": "route=ferry",
    },
)  # fmt: skip
TRIP = LADDER["1"], LADDER["2"]


@pytest.mark.parametrize(
    ("avoid", "path"),
    [
        (None, "1ab2"),
        ("tolls", "1aghb2"),
        (["toll", "Motorways"], "1aijb2"),
        (["tolls", "motorways", "ferries"], "1adcb2"),
    ],
)
def test_avoiding_kinds_of_road(avoid, path, tmp_path):
    router = LADDER.router(tmp_path, metric="distance")
    router.prepare("ch")
    route = router.route(*TRIP, avoid=avoid)
    assert route.distance_m == pytest.approx(LADDER.length_m(path), abs=0.5)
    assert (route.algorithm == "ch") == (avoid is None)


def test_closing_by_polygon_in_any_crs(tmp_path):
    router = LADDER.router(tmp_path, metric="distance")
    (north, west), (south, east) = LADDER["a"], LADDER["h"]
    area = shapely.box(west + 1e-3, south - 1e-4, east - 1e-3, north + 1e-4)
    for close in (area, geopandas.GeoSeries([area], crs=4326).to_crs(3857)):
        distance_m = router.route(*TRIP, close=close).distance_m
        assert distance_m == pytest.approx(LADDER.length_m("1aijb2"), abs=0.5)


def test_slowing_changes_the_duration_but_not_the_shortest_way(tmp_path):
    router = LADDER.router(tmp_path, metric="distance")
    usual, slowed = router.route(*TRIP), router.route(*TRIP, slow={LADDER.way_id("ab"): 3})
    assert slowed.cost == usual.cost
    assert slowed.duration_s - usual.duration_s == pytest.approx(2 * 200 * 3.6 / 25, abs=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"avoid": "hills"}, "hills"),
        ({"close": [12345]}, "12345"),
        ({"close": ["High Street"]}, "is called 'High Street'"),
        ({"close": shapely.Point(9.5, 47)}, "stands for no roads"),
        ({"close": shapely.box(0, 0, 5e5, 5e6)}, "longitude and latitude"),
        ({"slow": {1: 0.5}}, "from 1 to"),
        ({"slow": {1: float("nan")}}, "from 1 to"),
        ({"slow": [1]}, "by way id"),
    ],
)
def test_bad_changes_are_refused(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        LADDER.router(tmp_path).route(*TRIP, **options)


@pytest.mark.slow
def test_random_changes_in_many_threads_match_a_rebuilt_graph():
    graph = Router.sample("bike").to_networkx()
    router = Router.from_networkx(graph)
    router.prepare("ch")
    router.prepare("alt")
    way_ids = sorted({way_id for *_, way_id in graph.edges(data="osmid")})

    def check(seed):
        rng = np.random.default_rng(seed)
        chosen = rng.choice(way_ids, 120, replace=False).tolist()
        closed, slow = chosen[:20], dict(zip(chosen[20:], rng.uniform(1, 9, 100), strict=True))
        rebuilt = nx.MultiDiGraph()
        rebuilt.add_nodes_from(graph)
        rebuilt.add_weighted_edges_from(
            (u, v, data["travel_time"] * slow.get(data["osmid"], 1))
            for u, v, data in graph.edges(data=True)
            if data["osmid"] not in closed
        )
        source, *targets = rng.choice(list(graph), 8).tolist()
        best = nx.single_source_dijkstra_path_length(rebuilt, source)
        expected = [best.get(target, np.nan) for target in targets]
        ends, changes = [Node(target) for target in targets], {"close": closed, "slow": slow}
        table = router.matrix(Node(source), ends, **changes)
        np.testing.assert_allclose(table.cost[0], expected)
        np.testing.assert_allclose(table.duration_s[0], expected)
        np.testing.assert_allclose(router.route_many(Node(source), ends, **changes).cost, expected)
        for algorithm in ("dijkstra", "bidirectional", "astar", "alt", "auto"):
            for end, cost in zip(ends, expected, strict=True):
                if np.isnan(cost):
                    with pytest.raises(NoRouteError, match="closed"):
                        router.route(Node(source), end, algorithm, **changes)
                else:
                    route = router.route(Node(source), end, algorithm, **changes)
                    assert route.cost == pytest.approx(cost)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, range(24)))


def test_roads_that_are_named_again_are_read_as_they_are_now(tmp_path):
    router, ends = Router.sample(), ("Unioninkatu 34", "Fredrikinkatu 32")
    usual = router.route(*ends)
    closed = [usual.way_ids[len(usual.way_ids) // 2]]
    detour_cost = router.with_changes(close=closed).route(*ends).cost
    assert detour_cost > usual.cost
    assert [router.route(*ends, close=closed).cost for _ in range(2)] == [detour_cost] * 2
    closed.clear()
    assert router.route(*ends, close=closed).cost == usual.cost

    path, (lat, lon) = tmp_path / "works.geojson", usual.coordinates[len(usual.coordinates) // 2]
    path.write_text(shapely.to_geojson(shapely.Point(lon, lat).buffer(1e-4)))
    assert router.route(*ends, close=str(path)).cost > usual.cost
    path.write_text(shapely.to_geojson(shapely.Point(24.9527, 60.1742).buffer(5e-4)))
    assert router.route(*ends, close=str(path)).cost == usual.cost
