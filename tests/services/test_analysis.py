"""The analyst's questions, against brute force over matrices and routes."""

import pickle
import random
from collections import Counter

import geopandas
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import Approach, InputError, Node, NoRouteError, OffNetworkError, Router
from routing.engine import planner
from routing.trips.many_to_many import bounded_search, bucket_search, group_dijkstra
from tests.support.drawings import STEADY_CAR, Drawing
from tests.support.points import awkward_points
from tests.support.searchers import force_searchers
from tests.support.timed_bans import NOON, timed_grid

KINDS = ["car", "bike", "foot", "changed", "timed"]


@pytest.fixture(params=KINDS)
def case(request, tmp_path):
    """A router, origins, places, and the keywords of its queries."""
    rng, keywords = np.random.default_rng(KINDS.index(request.param)), {}
    if request.param == "timed":
        drawing = timed_grid(random.Random(3))[0]
        router, keywords = (
            drawing.router(tmp_path, STEADY_CAR),
            {"depart_at": NOON - pd.Timedelta(seconds=40)},
        )
        points = np.array([drawing[mark] for mark in drawing.cells]) + rng.normal(0, 2e-4, (20, 2))
        return router, points[:14], points[9:], keywords
    router = Router.sample("foot" if request.param == "changed" else request.param)
    if request.param == "changed":
        edges = router.edges()
        router = router.with_changes(
            cost=edges["duration_s"] * rng.uniform(0.3, 5, len(edges)),
            close=edges.sample(frac=0.05, random_state=0),
        )
    network, awkward = router.network, awkward_points(router)
    adrift = network.junctions.points_e7[
        network.edges.head[network.access.cut_off[network.turns.entry_state] > 0]
    ]
    points = np.vstack([awkward, rng.choice(adrift, 40) / 1e7 + rng.normal(0, 2e-5, (40, 2))])
    return router, points, np.vstack([points[::2], points[:9] + 1e-4]), keywords


def quickest(router):
    """A router whose routes are those that questions about time count."""
    if router._scenario.has_user_costs:
        return router
    return Router(router._context._replace(scenario=router._scenario.by_time))


@pytest.fixture(params=["special", "hierarchy", "trees", "labels", "sweeps"])
def method(request, monkeypatch):
    """Each question can be answered by a searcher of its own, by buckets, and by sweeps."""
    force_searchers(monkeypatch, request.param)
    monkeypatch.setattr(planner, "prefers_pairs", lambda *_: request.param == "special")
    monkeypatch.setattr(bucket_search, "_TARGETS_PER_PASS", 20)


@pytest.mark.sampled(every=7)
@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("k", [1, 4])
def test_the_nearest_are_the_quickest_of_the_matrix(case, k):
    router, origins, places, keywords = case
    whole = quickest(router).matrix(origins, places, **keywords)
    result = router.nearest_of(origins, places, k, **keywords)
    # Penalties steer a route, but make no place further.
    penalty = whole._origins.network_view.weights.penalty / 1000
    assert result["cost"].to_numpy() % penalty == pytest.approx(
        np.sort(whole.cost % penalty)[:, :k].ravel(), abs=1e-6, nan_ok=True
    )
    assert result["rank"].tolist() == list(range(1, k + 1)) * len(origins)
    reached = result.dropna(subset="cost")
    expected = (
        whole.to_frame()
        .set_index(["origin", "target"])
        .loc[list(zip(reached["origin"], reached["place"], strict=True))]
    )
    for ours, theirs in (
        ("duration_s",) * 2,
        ("distance_m",) * 2,
        ("place_snap_m", "target_snap_m"),
    ):
        assert reached[ours].to_numpy() == pytest.approx(expected[theirs].to_numpy(), abs=0.01)
    assert reached["reason"].tolist() == expected["reason"].tolist()
    assert (result.loc[result["cost"].isna(), "status"] != "ok").all()
    assert result.loc[result["cost"].isna(), "place"].isna().all()


@pytest.mark.sampled(every=7)
@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("swapped", [False, True])
def test_accessibility_and_sparse_matrices_are_those_of_the_matrix(case, swapped):
    router, origins, places, keywords = case
    origins, places = (places, origins) if swapped else (origins, places)
    minutes = [1.01, 2.01] if router.profile == "car" else [2, 7]
    jobs = np.arange(len(places)) + 1.0
    times = quickest(router).matrix(origins, places, **keywords).duration_s / 60
    for decay, share in (
        ("step", np.ones_like),
        ("linear", lambda x: 1 - x),
        ("exponential", lambda x: np.exp(-x)),
    ):
        result = router.accessibility(origins, places, jobs, minutes, decay=decay, **keywords)
        is_ok = (result["status"] == "ok").to_numpy()
        for limit in minutes:
            expected = np.where(times <= limit, share(times / limit), 0) @ jobs
            assert result[limit].to_numpy() == pytest.approx(
                np.where(is_ok, expected, np.nan), nan_ok=True
            )
            assert not expected[~is_ok].any()
    table = router.matrix(origins, places, **keywords).to_frame()
    table = table[table["duration_s"] <= 60 * minutes[1]].reset_index(drop=True)
    assert 0 < len(table) < times.size
    sparse = router.matrix(origins, places, max_minutes=minutes[1], **keywords)
    pd.testing.assert_frame_equal(sparse.to_frame(), table)


@pytest.mark.sampled(every=5)
@pytest.mark.parametrize("swapped", [False, True])
def test_many_ends_on_one_edge_count_as_in_the_matrix(case, swapped, monkeypatch):
    router, origins, places, keywords = case
    rng, junctions = np.random.default_rng(0), router.network.junctions.points_e7 / 1e7
    nearby = np.argsort(np.abs(junctions - places[1]).sum(axis=1))[:40]
    origins = np.vstack([junctions[nearby], origins])
    places = rng.choice(origins, 400) + rng.normal(0, 1e-4, (400, 2))
    origins, places = (places, origins) if swapped else (origins, places)
    jobs, limit = rng.uniform(1, 9, len(places)), 1.01 if router.profile == "car" else 3.01
    times = quickest(router).matrix(origins, places, **keywords).duration_s / 60
    force_searchers(monkeypatch, "special")
    for decay, shares in (("step", 1), ("linear", 1 - times / limit)):
        sums = router.accessibility(origins, places, jobs, limit, decay=decay, **keywords)[limit]
        assert sums.fillna(0).to_numpy() == pytest.approx(
            np.where(times <= limit, shares, 0) @ jobs
        )


def test_searches_that_lack_room_take_fewer_lanes_and_more_slices(case, monkeypatch):
    router, origins, places, keywords = case
    force_searchers(monkeypatch, "special")
    sums = router.accessibility(origins, places, minutes=30, **keywords)
    roomy = router.matrix(origins, places, max_minutes=30, **keywords).to_frame()
    monkeypatch.setattr(group_dijkstra, "_MIN_CELLS", 0)
    monkeypatch.setattr(bounded_search, "_WORK_PER_SLICE", 1)
    cramped = router.matrix(origins, places, max_minutes=30, **keywords).to_frame()
    pd.testing.assert_frame_equal(cramped, roomy)
    assert router.accessibility(origins, places, minutes=30, **keywords).equals(sums)


def test_a_point_and_the_same_with_a_heading_are_as_far_apart_in_every_query():
    router, point = Router.sample("foot"), (60.172, 24.95175)
    origin = Approach(point, heading_deg=90)
    route = router.route(origin, point)
    assert route.distance_m > sum(end.snap_distance_m for end in route.waypoints) > 20
    short = router.matrix([origin], [point], max_minutes=5)
    nearest = router.nearest_of([origin] * 20, [point] * 20)
    assert {*short["duration_s"], *nearest["duration_s"]} == {route.duration_s}


def test_an_origin_reaches_its_own_fragment_though_the_road_it_moves_to_is_closed(tmp_path):
    town = Drawing("a 1 2 b\n\nc     d   e   f   g", {"ab": "", "cd": "", "de": "", "efg": ""})
    router = town.router(tmp_path, "bike").with_changes(close=[town.way_id("cd")])
    assert router.route_many(town["1"], town["g"]).loc[0, "moved"]
    assert router.accessibility([town["1"]], [town["2"], town["g"]]).loc[0, 15] == 1


def test_a_node_whose_id_is_an_array_is_bad_input():
    result = Router.sample().nearest_of([Node(np.array([1]))], ["Kaivokatu 1"])
    assert result["status"].tolist() == ["bad_input"]


def test_flows_without_geometry_lack_only_their_lines_and_their_map():
    router, stops = Router.sample(), ["Unioninkatu 34", "Fredrikinkatu 32", "Kaivokatu 1"]
    whole, bare = router.flows(stops), router.flows(stops, geometry=False)
    pd.testing.assert_frame_equal(*(each.drop(columns="geometry") for each in (whole, bare)))
    assert bare.geometry.isna().all()
    with pytest.raises(InputError, match="geometry=False"):
        bare.map()


@pytest.mark.usefixtures("method")
def test_flows_are_the_sum_of_the_routes(case):
    router, origins, targets, keywords = case
    origins, targets = origins[::3], targets[::2]
    demand = np.random.default_rng(0).integers(0, 4, (len(origins), len(targets))).astype(float)
    expected, lost = Counter(), 0
    for (row, column), amount in np.ndenumerate(demand):
        try:
            route = router.route(origins[row], targets[column], "ch", **keywords)
        except (NoRouteError, OffNetworkError):
            lost += amount
            continue
        for edge in route.edges.index[route.stretches["start"] < route.stretches["end"]]:
            expected[edge] += amount
    for amounts in (demand, pd.DataFrame(demand).stack()):
        result = router.flows(origins, targets, amounts, **keywords)
        assert result["flow"][result["flow"] > 0].to_dict() == dict(+expected)
        assert result.unrouted["demand"].sum() == lost


LINE = Drawing(
    "a---b---c---d",
    {"ab": "", "bc": "oneway=yes", "cd": ""},
    {"a": "amenity=pharmacy name=West", "d": "amenity=school;pharmacy", "c": "shop=bakery"},
)


def table(marks, **columns):
    points = [shapely.Point(LINE[mark][::-1]) for mark in marks]
    return geopandas.GeoDataFrame(
        columns, pd.Index(list(marks), name="id"), geometry=points, crs=4326
    ).to_crs(32632)


@pytest.fixture
def walker(tmp_path):
    return LINE.router(tmp_path, "foot")  # 144 s from one junction to the next


def test_results_keep_the_users_ids_in_any_crs(walker):
    homes, places = table("bc"), table("ad", jobs=[10, 1], beds=[0, 5])
    result = walker.nearest_of(homes, places, k=5)
    assert result[["origin", "rank", "place"]].to_numpy().tolist() == [
        ["b", 1, "a"],
        ["b", 2, "d"],
        ["c", 1, "d"],
        ["c", 2, "a"],
    ]
    result = walker.accessibility(homes, places, ["jobs", "beds"], [3, 5])
    assert result.index.equals(homes.index)
    assert result.loc["b", "jobs_3":"beds_5"].to_dict() == {
        "jobs_3": 10,
        "jobs_5": 11,
        "beds_3": 0,
        "beds_5": 5,
    }
    halved = walker.accessibility(
        homes, places, "jobs", 3, decay="exponential", half_life_minutes=2.4
    )
    assert halved[3].tolist() == pytest.approx([5, 0.5], abs=0.01)
    assert type(pickle.loads(pickle.dumps(result))[["jobs_3"]].to_frame()) is pd.DataFrame
    assert len(pickle.dumps(result)) < 5000


def test_demand_may_be_rows_a_wide_table_or_nothing(tmp_path):
    router, stops = LINE.router(tmp_path, max_snap_m=50), table("ad")
    rows = pd.DataFrame(
        {"Origin": ["a", "d", "a"], "Destination": ["d", "a", "d"], "Trips": [2, 7, 3]}
    )
    wide = pd.DataFrame({"d": [0, 5], "a": [7, 0]}, index=["d", "a"])
    for result in (
        router.flows(stops, demand=rows),
        router.flows(stops, stops, wide),
        router.flows(stops, stops, wide.where(wide > 0)),
        router.flows(stops, stops[::-1], [5, 7]),
        router.flows(stops, stops[::-1], pd.Series({"d": 7, "a": 5})),
        router.flows(stops, demand=rows.groupby(["Destination", "Origin"])["Trips"].sum()),
        router.flows(stops, demand=rows.set_axis(["from", "to", "commuters"], axis=1)),
    ):
        assert sorted(result["flow"]) == [0, 0, 5, 5, 5]
        assert result.unrouted[["origin", "target", "demand", "status"]].to_numpy().tolist() == [
            ["d", "a", 7, "no_route"]
        ]
    assert router.flows(stops)["flow"].max() == 1
    assert "cut off" in router.flows(stops, max_snap_m=1000).notices[0]


def test_places_come_from_the_extract_by_tag(walker):
    places = walker.places("amenity=pharmacy")
    assert places.index.tolist() == ["node/97", "node/100"]
    assert places["name"].iloc[0] == "West"
    assert len(walker.places("Amenity = school | college", "shop=*")) == 2
    assert walker.nearest_of(LINE["b"], "amenity=pharmacy")["place"].item() == "node/97"
    kinds = Router.sample().places("building=*").index.str.partition("/").get_level_values(0)
    assert {"way", "relation"} <= set(kinds)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda router: router.places("amenity=zoo"), "Nothing in drawn.osm"),
        (lambda router: router.places("pharmacy"), "is not a tag"),
        (lambda router: router.nearest_of(table("a"), table("b"), k=0), "k is 0"),
        (lambda router: router.nearest_of(table("a"), []), "no places"),
        (lambda router: router.accessibility(table("a"), []), "no places"),
        (lambda router: router.accessibility(table("a"), table("b"), "jobs"), "one column 'jobs'"),
        (lambda router: router.accessibility(table("a"), table("b", n=[None]), "n"), "places 'b'"),
        (
            lambda router: router.accessibility(table("a"), table("b"), weights=[1, 2]),
            "each of the 1 places",
        ),
        (lambda router: router.accessibility(table("a"), table("b"), decay="gauss"), "linear"),
        (lambda router: router.flows(table("ab"), table("abc"), np.ones((3, 2))), "shape"),
        (lambda router: router.flows(table("ab"), demand=[1, 2]), "where its trips go"),
        (lambda router: router.flows(table("ab"), demand=[[0, 1], [-1, 0]]), "rows 'b'"),
        (
            lambda router: router.flows(
                table("a"), demand=pd.DataFrame({"o": ["a"], "d": ["x"], "flow": [1]})
            ),
            "'x'",
        ),
        (lambda router: router.isochrone(table("a"), direction="up"), "from"),
        (lambda router: router.accessibility(table("a"), [(95, 0)]), "None of the places"),
        (lambda router: router.accessibility(table("a"), table("b"), pd.Series([1])), "index of"),
        (lambda router: router.flows(table("a"), demand=pd.DataFrame({"x": ["a"]})), "Name them"),
    ],
)
def test_bad_input_is_refused_by_its_cause(walker, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(walker)


def test_no_origins_give_empty_tables(walker):
    assert walker.nearest_of([], table("a")).empty
    assert walker.accessibility([], table("a")).empty
    assert walker.matrix([], table("a"), max_minutes=5).empty
    assert not walker.flows([], table("a"))["flow"].any()
    assert walker.nearest([]).empty


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize(
    "profile", [STEADY_CAR.replace(shunned=dict.fromkeys(STEADY_CAR.shunned)), "bike"]
)
def test_an_isochrone_of_many_holds_what_routes_reach(profile, direction):
    router = Router.sample(profile, connectors=True)
    router = router.with_changes(cost=router.edges()["duration_s"])
    places = ["Unioninkatu 34", (0, 0), "Fredrikinkatu 32"]
    reach = router.isochrone(places, 1.5, direction=direction)
    assert list(reach.failures) == [1]
    assert "left out: 1" in " ".join(reach.notices)
    # The middle of an edge, where no rule for junctions comes in.
    edges = router.edges().query("length_m > 8").sample(400, random_state=0)
    middles = shapely.line_interpolate_point(np.asarray(edges.geometry), 0.5, normalized=True)
    whole = router.matrix(*(places[::2], middles)[:: 1 if direction == "from" else -1]).to_frame()
    each = whole.groupby("target" if direction == "from" else "origin")
    is_plain = ~each["moved"].any() & (each["duration_s"].min() - 90).abs().gt(0.1)
    is_inside = shapely.distance(reach.edges.union_all(), middles) < 1e-8
    assert 5 < is_inside.sum() < 380
    assert (is_inside == (each["duration_s"].min() <= 90))[is_plain].all()

    apart = router.isochrone(
        pd.Series(places, list("xyz")), [1, 1.5], direction=direction, each=True
    ).polygons
    assert apart[["origin", "minutes"]].to_numpy().tolist() == [
        ["x", 1],
        ["x", 1.5],
        ["z", 1],
        ["z", 1.5],
    ]
    assert (
        apart.geometry[3]
        == router.isochrone(places[2], [1, 1.5], direction=direction).polygons.geometry[1]
    )


def test_an_isochrone_towards_a_place_runs_with_the_traffic(tmp_path):
    edges = LINE.router(tmp_path, STEADY_CAR).isochrone(LINE["c"], 0.25, direction="to").edges
    assert edges["way_id"].tolist() == [2, 3]
    assert edges["length_m"].tolist() == pytest.approx([150, 150], abs=0.1)
    assert edges[["minutes_at_start", "minutes_at_end"]].iloc[0].tolist() == pytest.approx(
        [0.25, 0]
    )
    assert edges.geometry[0].coords[-1] == pytest.approx(LINE["c"][::-1])


def test_nearest_takes_many_and_names_the_roads():
    router = Router.sample()
    points = awkward_points(router)
    result, edges = router.nearest(points, 2), router.edges()
    assert result.loc[len(points) - 1, "status"] == "off_network"
    for row, point in enumerate(points[:-1]):
        singly = [
            (each.edge, each.way_id, each.node, each.road, each.lat)
            for each in router.nearest(point, 2)
        ]
        assert (
            list(map(tuple, result.loc[row, ["edge", "way_id", "node", "road", "lat"]].to_numpy()))
            == singly
        )
        edge = edges.loc[singly[0][0]]
        assert singly[0][1] == edge["way_id"]
        assert singly[0][2] in (edge["u"], edge["v"])


def test_betweenness_on_a_graph_without_coordinates():
    graph, rng = nx.gnm_random_graph(120, 400, seed=1, directed=True), random.Random(0)
    for *_, data in graph.edges(data=True):
        data["weight"] = rng.random()
    result = Router.from_networkx(graph).flows([Node(node) for node in graph])
    expected = nx.edge_betweenness_centrality(graph, normalized=False, weight="weight")
    assert result.set_index(["u", "v"])["flow"].to_dict() == expected
