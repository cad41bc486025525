"""A user's own speeds, costs and closures, on a router of their own."""

import json
import math
import pickle
import random

import geopandas
import numpy as np
import osmnx
import pandas as pd
import pytest
import shapely

from routing import InputError, Node, NoRouteError, Router
from tests.support.drawings import EXACT_ALGORITHMS, STEADY_CAR, Drawing
from tests.support.random_towns import BLOCK_M, Town

# The top road has a node midway that is no junction.
RING = Drawing(
    "e---a-m---b---f\n    |     |\n    d-----c",
    {"ea": "", "amb": "name='High Street' lit=yes", "bf": "", "adcb": "name='Low Road' ref=L1"},
)
TRIP = Node(ord("e")), Node(ord("f"))
TOP = RING.way_id("amb")


@pytest.fixture
def ring(tmp_path):
    return RING.router(tmp_path, STEADY_CAR)  # It takes 5 s for 50 m.


def line(*marks):
    return shapely.LineString([RING[mark][::-1] for mark in marks])


@pytest.mark.sampled(every=7)
@pytest.mark.parametrize("seed", range(15))
def test_every_exact_algorithm_equals_the_oracle_on_random_values(seed, tmp_path):
    rng = random.Random(seed)
    town = Town(rng)
    router = town.drawing.router(tmp_path, STEADY_CAR)
    router.prepare("alt", landmarks=3)
    router.prepare("cch")
    edges = router.edges()
    moves = edges["u"].map(chr) + edges["v"].map(chr)
    speeds_kph = pd.Series([rng.uniform(5, 200) for _ in moves], edges.index)
    costs = pd.Series([rng.uniform(0, 50) for _ in moves], edges.index).sample(9, random_state=seed)
    closed = edges.sample(3, random_state=seed + 1)
    changed = router.with_changes(speed_kph=speeds_kph).with_changes(cost=costs, close=closed)

    seconds = dict(zip(moves, 3.6 * BLOCK_M / speeds_kph, strict=True))
    cost_of = seconds | dict(zip(moves[costs.index], costs, strict=True))
    cost_of |= dict.fromkeys(moves[closed.index], math.inf)
    nodes = [Node(ord(node)) for node in town.nodes]
    matrix = changed.matrix(nodes)
    for row, start in enumerate(town.nodes):
        reached = town.costs_from([(0, start)], cost_of.get)
        for column, end in enumerate(town.nodes):
            best = min((cost for at, cost in reached.items() if at[-1] == end), default=math.nan)
            assert matrix.cost[row, column] == pytest.approx(best, abs=0.05, nan_ok=True)
            for algorithm in () if math.isnan(best) else EXACT_ALGORITHMS:
                route = changed.route(nodes[row], nodes[column], algorithm)
                path = "".join(map(chr, route.nodes))
                assert route.cost == matrix.cost[row, column]
                true_s = sum(seconds[path[at : at + 2]] for at in range(len(path) - 1))
                assert route.duration_s == pytest.approx(true_s, abs=0.05)


def test_edges_have_any_tag_and_routes_share_their_index(ring):
    edges, route = ring.edges(tags=["lit", "maxspeed"]), ring.route(RING["m"], TRIP[1])
    top = edges[edges["way_id"] == TOP]
    assert top[["u", "v", "name", "lit"]].to_numpy().tolist() == [
        [ord("a"), ord("b"), "High Street", "yes"],
        [ord("b"), ord("a"), "High Street", "yes"],
    ]
    assert top["speed_kph"].tolist() == pytest.approx([36, 36], abs=0.01)
    assert edges["maxspeed"].isna().all()
    assert edges.loc[route.edges.index, "way_id"].tolist() == route.way_ids
    assert route.edges["length_m"].tolist() == pytest.approx([200, 200], abs=0.1)
    assert route.edges["duration_s"].sum() == route.duration_s
    assert pickle.loads(pickle.dumps(route)).edges.equals(route.edges)


def test_osmnx_can_add_its_own_speeds():
    graph = osmnx.add_edge_speeds(Router.sample().to_networkx(tags=["surface"]))
    limited = [data for *_, data in graph.edges(data=True) if data.get("maxspeed") == "30"]
    assert {data["speed_kph"] for data in limited} == {30}
    assert any("surface" in data for data in limited)


def test_a_routers_own_values_change_nothing():
    router = Router.sample()
    edges, stops = router.edges(), ["Unioninkatu 34", "Fredrikinkatu 32", "Kaivokatu 1"]
    for changes in (
        {"speed_kph": edges["speed_kph"]},
        {"cost": edges["duration_s"].to_numpy()},
        {},
    ):
        same = router.with_changes(**changes).matrix(stops)
        np.testing.assert_array_equal(same.cost, router.matrix(stops).cost)


@pytest.mark.parametrize(
    ("speeds", "there_s", "back_s"),
    [
        (72, 35, 35),
        ({TOP: 72}, 55, 55),
        ({"high street": 72}, 55, 55),
        (pd.Series({TOP: 72}).rename_axis("way_id"), 55, 55),
        (pd.DataFrame({"Way ID": [TOP, 777], "Speed (km/h)": [72, 9]}), 55, 55),
        (pd.DataFrame({"u": [ord("a")], "v": [ord("b")], "speed_kph": [72]}), 55, 70),
        (pd.DataFrame({"u": [ord("m")] * 2, "v": [ord("a")] * 2, "speed_kph": [72] * 2}), 70, 65),
        (pd.Series({(ord("a"), ord("b"), 0): 72}).rename_axis(["u", "v", "key"]), 55, 70),
        ({TOP: 0}, 90, 90),
    ],
)
def test_speeds_in_every_form(ring, speeds, there_s, back_s):
    changed = ring.with_changes(speed_kph=speeds)
    durations_s = [changed.route(*trip).duration_s for trip in (TRIP, TRIP[::-1])]
    assert durations_s == pytest.approx([there_s, back_s], abs=0.02)
    assert ring.route(*TRIP).duration_s == pytest.approx(70, abs=0.02)


def test_a_cost_shapes_the_route_but_not_its_time_nor_an_isochrone(ring):
    calm = ring.with_changes(cost={TOP: 100})
    route = calm.route(*TRIP)
    assert (route.cost, route.duration_s) == pytest.approx((90, 90), abs=0.02)
    assert calm.isochrone(TRIP[0], 1).edges.equals(ring.isochrone(TRIP[0], 1).edges)
    stacked = calm.with_changes(speed_kph={TOP: 144}).route(*TRIP)  # a quarter of the time
    assert (stacked.cost, stacked.duration_s) == pytest.approx((65, 47.5), abs=0.02)


def test_no_cost_makes_a_private_road_a_short_cut(tmp_path):
    drawing = Drawing(RING.picture, RING.ways | {"amb": "access=private"})
    router = drawing.router(tmp_path)
    costly = router.with_changes(cost=router.edges()["duration_s"] * 1e5)
    assert TOP not in costly.route(*TRIP).way_ids


def test_ids_of_other_networks_are_counted_and_refused_only_if_all_are(ring, caplog):
    assert ring.route(*TRIP, close=[TOP, 777, 888]).duration_s == pytest.approx(90, abs=0.02)
    assert "2 of 3 ways, such as 777" in caplog.text
    with pytest.raises(InputError, match="None of the 2 ways"):
        ring.with_changes(close=[777, 888])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            lambda edges: {"speed_kph": edges["speed_kph"].mask(edges.index == edges.index[3])},
            r"in the rows \d{15}\.",
        ),
        (lambda edges: {"cost": -edges["length_m"]}, r"rows (\d{15}, ){4}\d{15} and 3 more"),
        (lambda edges: {"cost": edges["name"]}, "is not a number"),
        (lambda edges: {"cost": edges["cost"][2:].reset_index(drop=True)}, "lost the index"),
        (lambda edges: {"cost": edges["cost"].set_axis(list(range(8)))}, "no rows .*: 0, 1,"),
        (lambda edges: {"cost": pd.Series([1, 2], edges.index[[3, 3]])}, "different values"),
        (lambda edges: {"cost": [1, 2]}, "each of the 8 rows"),
        (lambda edges: {"cost": edges["cost"] * 1e18}, "too large"),
        (lambda edges: {"speed_kph": pd.DataFrame({"speed": [5]})}, "which roads"),
        (lambda edges: {"speed_kph": pd.DataFrame({"way_id": ["x"], "speed": [5]})}, "lack an id"),
        (lambda edges: {"slow": edges}, "needs a column factor"),
        (lambda edges: {"close": [True, False]}, "True and False"),
    ],
)
def test_bad_values_are_refused_with_their_rows(ring, changes, cause):
    with pytest.raises(InputError, match=cause):
        ring.with_changes(**changes(ring.edges()))


def test_roads_in_every_form(ring):
    edges, (lat, lon) = ring.edges(), RING["m"]
    is_top = edges["way_id"] == TOP
    forms = [
        "High Street",
        edges[is_top],
        edges.index[is_top],
        is_top,
        edges["way_id"][is_top][:1],
        line("a", "b"),
        geopandas.GeoSeries([line("a", "b")], crs=4326).to_crs(3857),
    ]
    for roads in forms:
        for keyword in ("close", "avoid"):
            assert ring.with_changes(**{keyword: roads}).edges().index.equals(edges.index[~is_top])
    by_hand = shapely.transform(line("a", "b"), lambda xy: xy + 5e-5)
    across = shapely.LineString([(lon, lat - 1e-4), (lon, lat + 1e-4)])
    for part in (by_hand, across):
        for keyword in ("close", "avoid"):
            changed = ring.with_changes(**{keyword: part})
            assert changed.edges().index.equals(edges.index)  # The rest of the edge is open.
            assert changed.route(*TRIP).way_ids == ring.route(*TRIP, close=TOP).way_ids
    assert ring.route(*TRIP, close="l1", slow={"High Street": 2}).duration_s == pytest.approx(
        100, abs=0.02
    )

    area = line("a", "b").buffer(1e-4, cap_style="flat")
    table = geopandas.GeoDataFrame({"factor": [1.5, 1.2]}, geometry=[area] * 2)
    for slow in ({area: 1.5}, table, pd.Series(1.5, edges.index[is_top])):
        assert ring.route(*TRIP, slow=slow).duration_s == pytest.approx(85, abs=0.02)


def test_only_avoiding_moves_an_end(ring):
    assert ring.route(RING["m"], TRIP[1], avoid="High Street").waypoints[0].moved
    with pytest.raises(NoRouteError, match="origin lies on a road that is closed"):
        ring.route(RING["m"], TRIP[1], close="High Street")


def test_a_changed_router_does_all_that_another_does(tmp_path):
    router, trip = Router.sample(), ("Unioninkatu 34", "Kaivokatu 1")
    router.prepare("cch")
    changed = router.with_changes(
        speed_kph=router.edges()["speed_kph"] * 2, avoid="Pohjoisesplanadi"
    )
    route = changed.route(*trip)
    assert route.algorithm == "cch"
    assert "Pohjoisesplanadi" not in set(route.edges["name"])
    changed.save(tmp_path / "saved")
    for copy in (Router.from_file(tmp_path / "saved"), pickle.loads(pickle.dumps(changed))):
        assert copy.route(*trip).to_dict()["steps"] == route.to_dict()["steps"]
        assert list(copy.prepared) == ["cch"]
    assert changed.compare(trips=5, landmarks=2)["optimal"].all()
    assert changed.check_heuristic("astar").consistent
    assert changed.check_heuristic("alt").consistent
    assert "Kaivokatu" in route.map().get_root().render()


def test_auto_builds_a_hierarchy_for_a_closure_that_keeps_coming_back():
    router, trip = Router.sample("bike"), ("Unioninkatu 34", "Kaivokatu 1")
    router.prepare("ch")
    routes = [router.route(*trip, close="Fabianinkatu") for _ in range(200)]
    assert routes[0].algorithm in ("astar", "alt")
    assert routes[-1].algorithm == "cch"
    assert len({route.cost for route in routes}) == 1


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("--speeds", f"way_id,speed_kph\n{TOP},72\n"),
        ("--speeds", f"Speeds in May\n\nWAY ID;Speed (km/h);note\n{TOP};72,0;x\n\n"),
        ("--speeds", f"{ord('a')},{ord('m')},72\n{ord('m')},{ord('b')},72,1.5,measured\n"),
        ("--costs", f"u\tv\tcost\n{ord('a')}\t{ord('b')}\t15\n"),
    ],
)
def test_files_of_values(run, tmp_path, option, text):
    (tmp_path / "values.csv").write_text(text)
    source = RING.write(tmp_path / "ring.osm")
    ends = (f"{lat},{lon}" for lat, lon in (RING["a"], RING["b"]))
    outcome = run("route", *ends, "--osm", source, option, "values.csv", "--json")
    assert json.loads(outcome.out)["cost"] == pytest.approx(15, abs=0.01)


def test_a_saved_table_of_edges_fits_again_although_roads_run_side_by_side(ring):
    edges = ring.edges().assign(speed_kph=range(10, 90, 10))
    keyed = ring.to_geodataframes()[1].assign(speed_kph=edges["speed_kph"].to_numpy())
    for table in (edges.reset_index(), edges.reset_index(drop=True), keyed, keyed["speed_kph"]):
        changed_edges = ring.with_changes(speed_kph=table).edges()
        assert changed_edges["speed_kph"].tolist() == pytest.approx(
            edges["speed_kph"].tolist(), abs=0.01
        )


def test_a_bad_file_of_values_is_named_with_its_row(run, tmp_path):
    (tmp_path / "values.csv").write_text(f"way_id,speed\n{TOP},50\n1,fast\n")
    outcome = run("prepare", "--osm", RING.write(tmp_path / "ring.osm"), "--speeds", "values.csv")
    assert "values.csv, column 'speed': 'fast' in row 2 is not a number." in outcome.refusal


def test_a_version_1_network_says_what_it_lacks(pytestconfig):
    router = Router.from_file(pytestconfig.rootpath / "tests/files/version-1-car.routing")
    assert router.with_changes(speed_kph=router.edges()["speed_kph"] / 2).to_networkx()
    for call in (lambda: router.edges(["lit"]), lambda: router.with_changes(add=line("a", "c"))):
        with pytest.raises(InputError, match="Build it again from its OSM file"):
            call()


def test_way_ids_may_be_floats_or_a_column_and_a_mask_may_have_gaps(ring):
    edges = ring.edges(tags=["lit"])
    masks = edges["lit"].map({"yes": True})
    for close in (float(TOP), pd.DataFrame({"way_id": [TOP]}), masks):
        assert RING.way_id("adcb") in ring.route(*TRIP, close=close).way_ids


def test_rows_of_another_network_are_refused(ring, tmp_path):
    other = Drawing("x-y-z", {"xy": "", "yz": ""}).router(tmp_path, STEADY_CAR).edges()
    with pytest.raises(InputError, match="no rows of this router's edges"):
        ring.with_changes(close=other.assign(way_id=other["way_id"] + 1))


def test_numbers_on_a_graph_s_edges_are_tags(ring):
    graph = ring.to_networkx()
    for *_, data in graph.edges(data=True):
        data["lanes"] = 2
    assert set(Router.from_networkx(graph).edges(tags=["lanes"])["lanes"]) == {"2"}


def test_a_saved_customizable_hierarchy_need_not_be_ordered_again(ring, tmp_path):
    ring.prepare("cch")
    ring.save(tmp_path / "ring.routing")
    assert Router.from_file(tmp_path / "ring.routing")._engine.has_cch_topology
