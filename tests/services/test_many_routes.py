"""Batches, matrices and isochrones give what single routes give."""

import geopandas
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import CAR, FOOT, InputError, Node, Router, RoutingError
from routing.services.route.notices import notices_apart_from_time
from tests.support.drawings import Drawing
from tests.support.points import awkward_points
from tests.support.searchers import force_searchers

FIGURES = ("cost", "distance_m", "duration_s")
ADDRESSES = ["Unioninkatu 34", "Fredrikinkatu 32", "Kaivokatu 1"]


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))


def singly(router, origin, target):
    try:
        route = router.route(origin, target, "dijkstra")
    except RoutingError as error:
        return [np.nan] * 3, error.status, str(error)
    # A table gives the advice to set a time once, and not in each row.
    reason = " ".join(notices_apart_from_time(route))
    return [getattr(route, name) for name in FIGURES], "ok", reason


@pytest.mark.usefixtures("fresh_cache")
@pytest.mark.parametrize("profile", ["car", "foot"])
def test_matrices_and_batches_equal_single_routes(profile):
    router = Router.sample(profile)
    points = awkward_points(router)
    figures, statuses, reasons = zip(
        *(singly(router, a, b) for a in points for b in points), strict=True
    )
    expected = np.array(figures).T.reshape(3, len(points), len(points))
    assert any("cut off" in reason for reason in reasons)

    def assert_matrix(columns):
        table = router.matrix(points, points[columns])
        np.testing.assert_array_equal(
            [getattr(table, name) for name in FIGURES], expected[..., columns]
        )

    assert_matrix(slice(None))
    assert_matrix(slice(2))
    few = router.route_many(points, points[3])
    np.testing.assert_array_equal(few[list(FIGURES)].T, expected[..., 3])
    assert router.prepared == {}

    batch = router.route_many(points.repeat(len(points), axis=0), np.tile(points, (len(points), 1)))
    assert set(router.prepared) == {"ch"}  # this job was large enough to repay it
    np.testing.assert_array_equal(batch[list(FIGURES)].T, expected.reshape(3, -1))
    assert tuple(batch["status"]) == statuses
    assert [r for r, s in zip(batch["reason"], statuses, strict=True) if s == "ok"] == [
        r for r, s in zip(reasons, statuses, strict=True) if s == "ok"
    ]
    assert any("depart_at" in notice for notice in batch.notices) == (profile == "car")
    assert_matrix(slice(None))


def test_blocks_make_up_the_matrix(monkeypatch):
    force_searchers(monkeypatch, "hierarchy")
    router = Router.sample()
    router.prepare("ch")
    points = np.tile(awkward_points(router), (15, 1))
    blocks = list(router.matrix_blocks(points, points[:7]))
    assert len(blocks) > 1
    assert [row for block in blocks for row in block.rows] == list(range(len(points)))
    whole = router.matrix(points, points[:7])
    np.testing.assert_array_equal(np.concatenate([block.cost for block in blocks]), whole.cost)


def test_every_kind_of_collection_gives_the_same_table():
    router = Router.sample()
    points = router.network.junctions.points_e7[[100, 300, 500]] / 1e7
    shapes = geopandas.GeoSeries.from_xy(points[:, 1], points[:, 0], crs=4326, index=list("xyz"))
    table = pd.DataFrame({"id": [1, 2, 3], " Longitude": points[:, 1], "LAT": points[:, 0]})
    expected = router.matrix(points).distance_m
    for form in (
        points.tolist(),
        map(tuple, points),
        list(shapes),
        shapes.to_crs(3067).to_frame(),
        table,
    ):
        np.testing.assert_allclose(router.matrix(form).distance_m, expected)
    assert router.route_many(shapes, points[0]).index.tolist() == list("xyz")


def test_rows_say_what_was_matched_or_why_they_failed():
    origins = pd.Series([ADDRESSES[0], "Nowhere Street 1", None, ""])
    table = Router.sample().route_many(origins, ADDRESSES[1], geometry=True)
    assert table["status"].tolist() == ["ok", "address_not_found", "bad_input", "bad_input"]
    assert table.loc[0, ["origin_label", "origin_precision"]].tolist() == [
        "Unioninkatu 34, Helsinki",
        "house",
    ]
    assert table.geometry[0] == Router.sample().route(*ADDRESSES[:2]).geometry
    assert table.geometry[1:].isna().all()


def test_unusable_rows_of_an_array_do_not_stop_the_others():
    router = Router.sample()
    table = router.route_many(
        np.array([(np.nan, 1), (95, 0), (0, 0), (60.17, 24.94)]), ADDRESSES[0]
    )
    assert table["status"].tolist() == ["bad_input", "bad_input", "off_network", "ok"]


def test_a_matrix_as_a_frame_has_the_users_ids():
    origins = pd.Series(ADDRESSES[:2], index=["home", "work"])
    frame = Router.sample().matrix(origins, [ADDRESSES[2], (0, 0)]).to_frame()
    assert frame[["origin", "target", "status"]].to_numpy().tolist() == [
        ["home", 0, "ok"], ["home", 1, "off_network"],
        ["work", 0, "ok"], ["work", 1, "off_network"],
    ]  # fmt: skip


@pytest.mark.parametrize("query", ["route_many", "matrix", "matrix_blocks", "isochrone"])
def test_a_wrong_keyword_names_the_method_that_was_called(query):
    with pytest.raises(TypeError, match=rf"Router\.{query}\(\) .* 'avoids'"):
        getattr(Router.sample(), query)(ADDRESSES[0], 1, avoids="tolls")


def test_long_routes_get_the_room_that_they_need():
    graph = nx.path_graph(40_000)
    nx.set_node_attributes(graph, {node: {"x": node / 1e4, "y": 0} for node in graph})
    router, ends = Router.from_networkx(graph), (Node(0), Node(39_999))
    lines = router.route_many(ends[0], [ends[1]] * 9, geometry=True).geometry
    assert lines.count_coordinates().tolist() == [40_000] * 9
    assert Router.from_networkx(graph).route(*ends, "ch").nodes == list(graph)


def test_empty_jobs():
    router = Router.sample()
    assert len(router.route_many([], [])) == 0
    assert router.matrix([], ADDRESSES).cost.shape == (0, 3)
    assert router.matrix(ADDRESSES, []).cost.shape == (3, 0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda router: router.matrix(np.zeros((20_000, 2))), "Stream it"),
        (lambda router: router.route_many(ADDRESSES, ADDRESSES[:2]), "3 origins and 2 targets"),
        (lambda router: router.matrix(np.zeros((4, 3))), "shape"),
        (lambda router: router.matrix(pd.DataFrame({"a": [1], "b": [2]})), "lat and lon"),
        (lambda router: router.isochrone(ADDRESSES[0], [0]), "minutes"),
        (lambda router: router.isochrone(ADDRESSES[0], "soon"), "minutes"),
        (
            lambda router: router.isochrone(geopandas.GeoDataFrame()),
            "Cannot tell the locations",
        ),
    ],
)
def test_bad_jobs_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(Router.sample())


def test_an_isochrone_cuts_edges_where_the_time_runs_out(tmp_path):
    drawing = Drawing("a-1---b-------------------c", {"ab": "", "bc": ""})
    edges = drawing.router(tmp_path, "foot").isochrone(drawing["1"], 6).edges
    assert sorted(edges["length_m"].round()) == [100, 200, 300, 300, 300]  # two of them back again
    assert edges["minutes_at_end"].max() == pytest.approx(6)
    assert edges.total_bounds[2] == pytest.approx(
        drawing["1"][1] + 2.5 * (drawing["b"][1] - drawing["1"][1])
    )


def test_an_isochrone_leaves_a_private_road_but_does_not_pass_through_one(tmp_path):
    ways = {"ab": "access=private", "bc": "", "cd": "access=private", "de": "", "cfgd": ""}
    drawing = Drawing("a1b-c-d-e\n\n\n\n\n\n\n\n\n\n    f-g", ways)
    edges = drawing.router(tmp_path).isochrone(drawing["1"], 1).edges
    assert set(edges["way_id"]) == {drawing.way_id(name) for name in ("ab", "bc", "cd", "cfgd")}


@pytest.mark.parametrize(
    ("profile", "minutes"),
    [
        (CAR.replace(shunned=dict.fromkeys(CAR.shunned)), [1, 2]),
        (FOOT.replace(calmness=0), [3, 7.5]),
    ],
)
def test_isochrones_hold_what_routes_reach(profile, minutes):
    router = Router.sample(profile)
    reach = router.isochrone(ADDRESSES[0], minutes)
    inner, outer = reach.polygons.geometry
    assert inner.is_valid
    assert outer.is_valid
    assert outer.covers(inner)
    assert reach.edges.covered_by(outer).all()

    points = router.network.junctions.points_e7 / 1e7
    table = router.route_many(ADDRESSES[0], points)
    is_plain = (table["reason"] == "") & (table["cost"] < 36_000)
    gap_deg = shapely.distance(reach.edges.union_all(), shapely.points(points[:, ::-1]))
    assert ((gap_deg < 1e-8) == (table["duration_s"] <= 60 * minutes[1]))[is_plain].all()
    assert shapely.contains_xy(
        inner, *points[is_plain & (table["duration_s"] <= 60 * minutes[0]), ::-1].T
    ).all()


def test_an_area_does_not_depend_on_the_larger_ones_asked_for():
    router = Router.sample("foot")
    alone, among = (router.isochrone(ADDRESSES[0], m).polygons.geometry[0] for m in (2, [2, 60]))
    assert alone == among
