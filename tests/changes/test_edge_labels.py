"""A label names its road, in every profile, scenario and later extract."""

import gc
import pickle
import weakref

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import InputError, Node, Router
from routing.network import edge_labels
from tests.support.drawings import STEADY_CAR, Drawing

PICTURE = """\
a-m-n-b---c
  | | |   |
  p-q d---e"""
STREETS = {"amnb": "name=High", "bcedb": "name=Ring"}
PATHS = {"mpqn": "highway=cycleway"}
TOWN = Drawing(PICTURE, STREETS | PATHS)


def by_move(edges, column="speed_kph"):
    """A column by the letters of each edge's two nodes."""
    return dict(zip(edges["u"].map(chr) + edges["v"].map(chr), edges[column].round(), strict=True))


def speeds(router, **kph_by_move):
    """A Series of speeds, which carries nothing but the labels."""
    edges = router.edges()
    return (edges["u"].map(chr) + edges["v"].map(chr)).map(kph_by_move).dropna()


def changed_speeds(router, values):
    before, after = router.edges(), router.with_changes(speed_kph=values).edges()
    return by_move(after[after["duration_s"] != before["duration_s"]])


def line(marks):
    return shapely.LineString([TOWN[mark][::-1] for mark in marks])


@pytest.fixture
def car(tmp_path):
    return TOWN.router(tmp_path, STEADY_CAR)


def test_labels_never_change_and_have_fifteen_digits(car):
    labels = car.edges().index
    assert labels.is_unique
    assert {len(str(label)) for label in labels} == {15}
    assert speeds(car, ab=1, ba=1).index.tolist() == [124158665059960, 124158665059961]


@pytest.mark.parametrize("profile", ["bike", "foot"])
def test_a_mask_of_the_cars_edges_closes_that_street_for_others(profile):
    car = Router.sample()
    other, mask = car.with_profile(profile), car.edges()["name"] == "Kaivokatu"
    edges = other.edges()
    closed = edges.drop(other.with_changes(close=mask).edges().index)
    assert closed.equals(edges[edges["way_id"].isin(car.edges()["way_id"][mask])])
    one_direction = other.with_changes(close=closed[:1]).edges()
    assert len(one_direction) == len(edges) - 1


def test_a_label_covers_the_edges_of_a_profile_with_more_junctions(car):
    bike = car.with_profile("bike")
    assert changed_speeds(bike, speeds(car, ba=7)) == {"bn": 7, "nm": 7, "ma": 7}
    costs = by_move(bike.with_changes(cost=speeds(car, ab=90)).edges().query("way_id == 1"), "cost")
    assert [costs[move] for move in ("am", "mn", "nb")] == [30, 30, 30]


def test_a_label_covers_part_of_an_edge_and_other_roads_are_counted(car, caplog):
    changed = car.with_changes(speed_kph=speeds(car.with_profile("bike"), mn=18))
    durations_s = by_move(changed.edges(), "duration_s")
    assert (durations_s["ab"], durations_s["ba"]) == (40, 30)
    assert "left out: 1 of 2 edges" in caplog.text  # The cycleway also leads from m to n.


@pytest.mark.parametrize(
    ("ways", "expected"),
    [
        ({"amnb": "", "bcedb": "", "mp": ""}, {"am": 7, "mb": 7, "bb": 9}),
        ({"amnb": "", "bcedb": "", "qd": ""}, {"ab": 7, "bd": 9, "db": 9}),
        ({"bnma": "", "bcedb": ""}, {"ab": 7, "bb": 9}),
        ({"pamnb": "", "cedbc": "", "mq": ""}, {"am": 7, "mb": 7, "pm": 12, "bc": 9, "cb": 9}),
        ({"amnb": "highway=footway", "bcedb": ""}, {"bb": 9}),
        ({"amnb": "", "pq": ""}, {"ab": 7}),
    ],
)
def test_old_speeds_fit_a_later_extract(car, tmp_path, ways, expected):
    old = pd.concat([speeds(car, ab=7), speeds(car, bb=9)[:1]])
    later = Drawing(PICTURE, ways).router(tmp_path, STEADY_CAR)
    if "pm" in expected:  # It has 100 m of the slow road, and 141 m of a new one.
        expected = expected | {"pm": round(241.4 / (100 / 7 + 141.4 / 36))}
        del expected["am"]
    assert changed_speeds(later, old) == expected


def test_a_ring_that_is_drawn_the_other_way_round_keeps_its_sides(tmp_path):
    before = Drawing(PICTURE, {"bcedb": "", "nb": "", "qd": ""}).router(tmp_path, STEADY_CAR)
    after = Drawing(PICTURE, {"bdecb": "", "nb": "", "qd": ""}).router(tmp_path, STEADY_CAR)
    edges = before.edges()
    is_long_side = (edges["u"] == ord("b")) & (edges["length_m"] > 400)
    closed = after.edges().drop(after.with_changes(close=is_long_side).edges().index)
    assert by_move(closed, "length_m") == {"bd": 500}


def test_positions_from_an_earlier_release_reach_no_road(car):
    edges = car.edges()
    positions = pd.Index(np.arange(len(edges)), name="edge")
    with pytest.raises(InputError, match="earlier release"):
        car.with_changes(speed_kph=pd.Series(9.0, positions))
    # Other columns still name the roads, also once Excel has shortened the labels.
    for labels in (positions[::-1], edges.index.to_numpy().round(-9)):
        table = edges.assign(edge=labels, speed_kph=9).reset_index(drop=True)[:1]
        assert changed_speeds(car, table) == by_move(table)


def test_labels_may_come_as_numbers_or_text(car):
    values = speeds(car, ab=7)
    for form in (values.to_dict(), values.rename(index=str), values.rename(index=float)):
        assert changed_speeds(car, form) == {"ab": 7}
    label = car.nearest(TOWN["m"])[0].edge
    assert car.edges().index.difference(car.with_changes(close=label).edges().index) == [label]


def test_every_result_has_the_same_labels_also_when_pickled(car):
    (label,), trip = speeds(car, ab=1).index, (TOWN["m"], TOWN["n"])
    route, flows = car.route(*trip), car.flows(trip[:1], trip[1:], [5])
    for copy in (route, pickle.loads(pickle.dumps(route))):
        assert copy.edges.index.tolist() == [copy.waypoints[0].edge] == [label]
    assert car.nearest(list(trip))["edge"].tolist() == [label, label]
    assert flows["flow"][flows["flow"] > 0].to_dict() == {label: 5}


def test_an_earlier_row_covers_every_piece_of_a_road_that_links_cut(car):
    linked = car.with_changes(add=line("md"))
    twice = linked.with_changes(add=shapely.LineString([TOWN["n"][::-1], line("md").centroid]))
    edges = twice.with_changes(speed_kph=speeds(car, ab=7)).edges()
    assert edges["length_m"][edges["speed_kph"] < 8].round().tolist() == [100, 100, 100]
    assert set(twice.with_changes(close=linked.edges()).edges()["way_id"]) == {-2}


def test_the_links_of_two_scenarios_have_different_labels(car):
    first, second, bent = (car.with_changes(add=line(marks)) for marks in ("md", "nd", "mpd"))
    link = first.edges().query("way_id < 0")
    for other in (second, bent):
        with pytest.raises(InputError, match="no rows of this router's edges"):
            other.with_changes(close=link)
    both = second.with_changes(add=line("md"))
    assert both.edges().loc[link.index, "length_m"].tolist() == link["length_m"].tolist()


def test_an_imported_graph_keeps_its_labels_when_nodes_and_parallel_edges_go():
    graph = nx.MultiGraph()
    graph.add_nodes_from((mark, {"y": TOWN[mark][0], "x": TOWN[mark][1]}) for mark in "pabc")
    for u, v, length_m in ("p", "a", 1), ("a", "b", 2.25), ("a", "b", 3), ("b", "c", 4):
        graph.add_edge(u, v, length=length_m)
    router = Router.from_networkx(graph)
    costs = router.edges()["length_m"] * 10
    linked = (
        router.with_changes(add=line("mc")).with_changes(cost=costs).edges().query("way_id >= 0")
    )
    assert linked["cost"].tolist() == pytest.approx((linked["length_m"] * 10).tolist(), abs=0.01)
    graph.remove_node("p")
    graph.remove_edge("a", "b", 0)
    later = Router.from_networkx(graph).with_changes(cost=costs)
    assert later.route(Node("a"), Node("c")).cost == later.route(Node("c"), Node("a")).cost == 70


def test_edges_whose_hashes_clash_still_get_labels_of_their_own(monkeypatch):
    monkeypatch.setattr(edge_labels, "NODE_CODES", 5)
    router = Router.sample("foot")
    edges = router.edges(geometry=False)
    assert edges.index.is_unique
    assert (
        router.with_changes(close=edges[::7])
        .edges()
        .index.equals(edges.index.drop(edges.index[::7]))
    )


@pytest.mark.parametrize("profile", ["car", "bike"])
def test_edges_fit_without_their_index(car, tmp_path, profile):
    edges = car.edges().assign(speed_kph=[5, 6, 7, 8])
    edges.to_csv(tmp_path / "speeds.csv", index=False)
    router = car.with_profile(profile)
    expected = router.with_changes(speed_kph=edges["speed_kph"]).edges()
    assert router.with_changes(speed_kph=tmp_path / "speeds.csv").edges().equals(expected)
    assert set(expected["speed_kph"].round()) >= {5, 6, 7, 8}


def test_lengths_tell_the_sides_of_a_ring_apart_in_any_order(tmp_path):
    router = Drawing(PICTURE, {"bcedb": "", "nb": "", "qd": ""}).router(tmp_path)
    edges = router.edges().assign(speed_kph=range(10, 18))
    changed = router.with_changes(speed_kph=edges[::-1].reset_index(drop=True)).edges()
    assert changed["speed_kph"].round().tolist() == list(range(10, 18))
    closed = router.with_changes(close=edges[2:3].reset_index(drop=True))
    assert closed.edges().index.equals(edges.index.delete(2))


def test_a_discarded_router_with_links_is_freed_at_once(car):
    def use():
        router = car.with_changes(add=line("md"))
        assert len(router.route(TOWN["a"], TOWN["d"]).edges)
        router.route(TOWN["a"], TOWN["d"], slow={2: 2})
        return weakref.ref(router.network.edges.head)

    use()  # A kernel's first call keeps its arguments.
    gc.disable()
    try:
        assert use()() is None
    finally:
        gc.enable()
