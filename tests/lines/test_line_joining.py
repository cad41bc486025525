"""Where lines join, how long they are, and what is reported of them."""

import itertools

import networkx as nx
import numpy as np
import pyproj
import pytest
import shapely

from routing import InputError, Node, Router
from routing.importers.lines import road_network
from routing.importers.lines.box_search import PointIndex
from tests.support.street_lines import at, block, streets

WEST_EAST, SOUTH_NORTH = [(-100, 0), (100, 0)], [(0, -100), (0, 100)]
PLUS = [[(-100, 0), (0, 0)], [(0, 0), (100, 0)], [(0, -100), (0, 0)], [(0, 0), (0, 100)]]


def part_count(*lines, **columns):
    return Router.from_lines(streets(*lines, **columns)).line_report().part_count


@pytest.mark.parametrize(
    ("other", "parts"),
    [
        ([(100, 0), (100, 50)], 1),
        ([(100.4, 0), (100, 50)], 1),
        ([(100.6, 0), (150, 0)], 2),
        ([(20, 0), (20, 50)], 1),
        ([(20, 0.4), (20, 50)], 1),
        ([(20, -0.4), (20, 50)], 1),
        ([(20, 0.6), (20, 50)], 2),
        (SOUTH_NORTH, 2),
        ([(0, -100), (0, 0), (0, 100)], 2),
    ],
)
@pytest.mark.parametrize("crs", [4326, 3857])
def test_an_end_joins_within_the_tolerance_and_a_crossing_does_not(other, parts, crs):
    router = Router.from_lines(streets(WEST_EAST, other).to_crs(crs))
    assert router.line_report().part_count == parts


@pytest.mark.parametrize("noise_m", [0, 0.02])
def test_a_shared_vertex_joins(noise_m):
    assert part_count([(-9, 0), (0, 0), (9, 0)], [(0, -9), (noise_m, noise_m), (0, 9)]) == 1


def test_a_bridge_that_passes_close_to_a_junction_does_not_join_it():
    assert part_count(*PLUS, [(-100, -99.6), (100, 100.4)]) == 2


def test_an_end_joins_a_long_segment_that_is_straight_only_in_its_own_crs():
    long_road = [(380_000, 6_670_000), (420_000, 6_670_000)]
    assert part_count(long_road, [(400_000, 6_670_000), (400_000, 6_670_100)], crs=3067) == 1


def test_lines_join_across_longitude_180():
    lines = streets([(179.99, -17), (-179.99, -17)], [(-180, -17), (-180, -17.01)], crs=4326)
    route = Router.from_lines(lines).route((-17, 179.99), (-17.01, 180))
    assert route.distance_m == pytest.approx(1065 + 1107, abs=2)


def test_a_line_joins_itself():
    loop = [(0, 0), (200, 0), (200, 100), (100, 100), (100, 0.2)]
    route = Router.from_lines(streets(loop)).route(at(0, 0), at(100, 100))
    assert route.distance_m == pytest.approx(200, abs=0.4)


def test_a_line_shorter_than_the_tolerance_keeps_its_cost():
    lines = streets([(0, 0), (50, 0)], [(50, 0), (50.2, 0)], [(50.2, 0), (90, 0)], cost=[1, 20, 3])
    assert Router.from_lines(lines).route(at(0, 0), at(90, 0)).cost == pytest.approx(24, abs=0.01)


def test_crossings_join_on_request_even_three_at_one_point():
    lines = streets(WEST_EAST, SOUTH_NORTH, [(-50, -50), (50, 50)])
    router = Router.from_lines(lines, join_crossings=True)
    assert len(router.network.junctions.ids) == 7
    assert router.route(at(-100, 0), at(0, 100)).distance_m == pytest.approx(200, abs=0.05)


@pytest.mark.parametrize(
    ("lines", "columns", "parts"),
    [
        ([WEST_EAST, SOUTH_NORTH], {"level": [0, 0]}, 1),
        ([WEST_EAST, SOUTH_NORTH], {"layer": [0, 0], "osm_id": [7, 8]}, 2),
        ([WEST_EAST, SOUTH_NORTH], {"F_ZLEV": [0, 0], "T_ZLEV": [0, 0]}, 2),
        ([WEST_EAST, SOUTH_NORTH], {"level": [None, 1]}, 2),
        ([WEST_EAST, SOUTH_NORTH], {"layer": ["roads", "roads"]}, 2),
        ([[(-9, 0), (0, 0), (9, 0)], [(0, -9), (0, 0), (0, 9)]], {"layer": [0, -1]}, 2),
        (PLUS, {"layer": [0, 0, 1, 1]}, 2),
        (PLUS[:2], {"layer": [0, 1]}, 1),
        (PLUS[:3], {"layer": [0, 0, 1]}, 1),
        ([WEST_EAST, [(0, 0), (-5, 50)], [(0, 0), (5, 50)]], {"layer": [0, 1, 1]}, 1),
        (PLUS, {"F_ZLEV": [0, 0, 0, 1], "T_ZLEV": [0, 0, 1, 0]}, 2),
        (PLUS[:2], {"F_ZLEV": [0, 1], "T_ZLEV": [1, 0]}, 1),
        (PLUS[:2], {"F_ZLEV": [0, 1], "T_ZLEV": [0, 1]}, 2),
    ],
)
def test_levels_say_what_joins(lines, columns, parts):
    assert part_count(*lines, **columns) == parts


@pytest.mark.parametrize("crs", [4326, 3857, 3067, "+proj=utm +zone=35 +units=us-ft", 4807])
def test_lengths_are_true_metres_in_any_crs(crs):
    lines = streets([(0, 0), (700, 0), (700, 3000)])
    true_m = pyproj.Geod(ellps="WGS84").geometry_length(lines.to_crs(4326).geometry[0])
    lengths_m = Router.from_lines(lines.to_crs(crs)).edges()["length_m"]
    assert lengths_m.tolist() == pytest.approx([true_m] * 2, rel=1e-5)


def test_near_misses_are_points_that_name_both_features():
    lines = streets(
        WEST_EAST,
        [(20, 3), (20, 80)],
        [(-50, 0), (-50, 4)],  # This stub is near the street only because it starts there.
        [(60, 0), (60, 50), (80, 50), (80, 2)],
        [(-80, 30), (-80, 80)],
        index=list("abcde"),
    )
    report = Router.from_lines(lines).line_report()
    assert report.near_misses.drop(columns="geometry").to_numpy().tolist() == [
        ["d", "a", 2, False],
        ["b", "a", 3, True],
    ]
    assert report.near_misses.geometry[1].coords[0][::-1] == pytest.approx(at(20, 3), abs=1e-6)
    assert report.largest_part_share == pytest.approx(322 / 449, abs=1e-4)
    assert "3 separate parts, and the largest has 71.7%" in " ".join(report.notices)
    assert Router.from_lines(lines, tolerance_m=3.5).line_report().near_misses.empty


def test_roads_that_one_way_streets_cut_off_are_reported():
    lines = streets(WEST_EAST, [(100, 0), (100, 50)], oneway=["no", "yes"])
    assert Router.from_lines(lines).line_report().one_way_trap_share == pytest.approx(0.2)


def test_opposite_one_way_lines_are_one_street_that_can_be_left_either_way():
    lines = streets(WEST_EAST, WEST_EAST[::-1], speed_kph=[36, 18])
    router = Router.from_lines(lines, oneway=True)
    assert router.route(at(-10, 0), at(10, 0)).duration_s == pytest.approx(2, abs=0.01)
    assert router.route(at(10, 0), at(-10, 0)).duration_s == pytest.approx(4, abs=0.01)
    assert router.edges()["feature"].tolist() == [0, 1]


def test_what_is_no_line_is_counted_and_heights_are_ignored():
    shapes = [
        "LINESTRING ZM (0 0 5 0, 30 40 900 1)",
        "GEOMETRYCOLLECTION (POINT (1 1), MULTILINESTRING ((30 40, 30 50)))",
        "LINESTRING (7 7, 7 7)",
        "LINESTRING EMPTY",
        "POINT (0 0)",
        None,
    ]
    router = Router.from_lines(streets(*shapely.from_wkt(shapes)))
    assert router.edges()["length_m"].sum() == pytest.approx(120)
    assert router.skipped == {
        "features without a shape": 2,
        "features that are no lines": 1,
        "lines of no length": 1,
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (streets(), "There are no lines"),
        (streets(shapely.Point(0, 0)), "such as a Point"),
        (streets([(1, 1), (1, 1)]), "any length"),
        (block(crs=None), "no CRS, and their coordinates are not"),
        (block(crs=4326), r"of feature 1 \(counted from 0\) is nowhere on Earth"),
        (streets(WEST_EAST, [(0, 0), (np.inf, 1)], index=["a", "b"]), "the feature 'b' is nowhere"),
        (block(crs='LOCAL_CS["site",UNIT["metre",1]]'), "has no place on Earth"),
        (block().to_wkt(), "DataFrame without a geometry column"),
    ],
)
def test_unusable_shapes_are_refused(lines, message):
    with pytest.raises(InputError, match=message):
        Router.from_lines(lines)


def test_too_many_vertices_are_refused(monkeypatch):
    monkeypatch.setattr(road_network, "MAX_VERTICES", 7)
    with pytest.raises(InputError, match="8 vertices, and 7 is the most"):
        Router.from_lines(block())


def test_the_points_in_boxes_are_those_that_brute_force_finds():
    rng = np.random.default_rng(0)
    points, low = rng.normal(size=(300, 2)), rng.normal(size=(400, 2))
    high = low + 10 ** rng.uniform(-3, 1, (400, 2))
    low[:20] = high[:20] = points[:20]
    expected = ((low[:, None] <= points) & (points <= high[:, None])).all(axis=2).nonzero()
    pairs = PointIndex(points).in_boxes(low, high)
    assert sorted(zip(*pairs, strict=True)) == sorted(zip(*expected, strict=True))


def random_features(rng):
    """Walks on a lattice, with loops, repeated vertices, several parts, and copies of others."""
    steps = [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]

    def walk():
        moves = rng.choice(steps, rng.integers(1, 6))
        points = (100 * np.cumsum([rng.integers(0, 4, 2), *moves], axis=0)).tolist()
        # A loop closes by a slanting segment, which may pass over points of the lattice.
        return [*points, points[0]] if rng.random() < 0.15 else points

    features = []
    for _ in range(rng.integers(3, 14)):
        if features and rng.random() < 0.3:
            direction = rng.choice([1, -1])
            features.append([part[::direction] for part in features[rng.integers(len(features))]])
        else:
            features.append([walk() for _ in range(rng.integers(1, 3))])
    return features


def networkx_graph(features, costs_per_m, oneways, join_crossings):
    """A graph with a node at each vertex, and wherever else the rules join two lines."""
    parts = [part for feature in features for part in feature if np.ptp(part, axis=0).any()]
    joints = {tuple(part[end]) for part in parts for end in (0, -1)}
    segments = [pair for part in parts for pair in itertools.pairwise(part) if pair[0] != pair[1]]
    if join_crossings:
        shapes = shapely.linestrings(segments)
        crossings = shapely.intersection(shapes[:, None], shapes).ravel()
        points = shapely.get_coordinates(crossings[shapely.get_type_id(crossings) == 0])
        joints |= set(map(tuple, points.round(6).tolist()))
    joints = np.array(sorted(joints))
    graph = nx.MultiDiGraph()
    for feature, cost_per_m, oneway in zip(features, costs_per_m, oneways, strict=True):
        for a, b in (pair for part in feature for pair in itertools.pairwise(part)):
            on_it = joints[
                shapely.dwithin(shapely.LineString([a, b]), shapely.points(joints), 1e-4)
            ]
            stops = sorted(
                map(tuple, [a, b, *on_it.tolist()]), key=lambda p: np.hypot(*np.subtract(p, a))
            )
            for u, v in itertools.pairwise(stops):
                for tail, head, barred in ((u, v, "TF"), (v, u, "FT")):
                    if oneway != barred:
                        graph.add_edge(tail, head, weight=cost_per_m * np.hypot(*np.subtract(u, v)))
    return graph


@pytest.mark.sampled(every=7)
@pytest.mark.parametrize("seed", range(140))
def test_costs_equal_those_of_networkx(seed):
    rng = np.random.default_rng(seed)
    features = random_features(rng)
    oneways = rng.choice(["FT", "TF", "B"], len(features))
    lines = streets(*map(shapely.MultiLineString, features), DIR=oneways)
    speeds_kph, metric = (
        rng.choice([20, 50, 80], len(features)),
        ["time", "distance", None][seed % 3],
    )
    costs_per_m = {
        "time": 3.6 / speeds_kph,
        "distance": np.ones(len(features)),
        None: rng.integers(0, 4, len(features)),
    }[metric]
    lines = lines.assign(speed_kph=speeds_kph, cost=costs_per_m * lines.length)
    join_crossings = seed % 4 == 0
    router = Router.from_lines(
        lines.to_crs(3067), metric=metric, join_crossings=join_crossings, tolerance_m=0.05
    )
    graph = networkx_graph(features, costs_per_m, oneways, join_crossings)

    junctions = router.to_geodataframes()[0].to_crs(lines.crs).geometry
    nodes = list(graph)
    points = shapely.points(nodes)
    node_of = {
        key: nodes[shapely.distance(points, point).argmin()] for key, point in junctions.items()
    }
    costs = router.matrix([Node(key) for key in node_of]).cost
    expected = dict(nx.all_pairs_dijkstra_path_length(graph))
    expected = [[expected[u].get(v, np.nan) for v in node_of.values()] for u in node_of.values()]
    np.testing.assert_allclose(costs, expected, rtol=1e-5, atol=1e-3)
