"""User equilibrium, against Wardrop's conditions by NetworkX, SciPy and published solutions."""

import json
import pickle
import random
from concurrent.futures import CancelledError
from threading import Event

import geopandas
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.optimize import minimize

from routing import InputError, Node, Router
from routing.services.assignment import equilibrium, pairs, shortest_paths
from routing.support.cancellation import run_cancellable
from tests.support.drawings import STEADY_CAR, Drawing
from tests.support.graph_files import networkx_costs, write_dimacs, write_tntp
from tests.support.points import awkward_points
from tests.support.street_lines import at, block


def link(tail, head, time, capacity=1, b=0, power=0, length=1, toll=0):
    return tail, head, capacity, length, time, b, power, 0, toll, 1


def tntp_router(folder, links, zone_count=0, **options):
    node_count = max(max(row[:2]) for row in links)
    path = write_tntp(folder / "Town_net.tntp", node_count, links, zone_count)
    return Router.from_file(path, **options)


def by_ends(result, column="flow"):
    return result.groupby(["u", "v"])[column].sum().to_dict()


def gap_by_matrix(result, points, demand):
    """The relative gap, by the routes of the congested router, without their penalties."""
    costs = result.router.matrix(points).cost % 36_000
    return 1 - np.nansum(costs * demand) / result.totals["cost"]


# The times are 10x, 50 + x, 50 + x, 10x and 10 + x, for a flow x.
BRAESS = [
    link(1, 3, 1e-9, b=1e10, power=1),
    link(1, 4, 50, b=0.02, power=1),
    link(3, 2, 50, b=0.02, power=1),
    link(4, 2, 1e-9, b=1e10, power=1),
    link(3, 4, 10, b=0.1, power=1),
]
ONE_TRIP = [Node(1)], [Node(2)]


@pytest.fixture(scope="module")
def city():
    return Router.sample()


@pytest.fixture(scope="module")
def points(city):
    return awkward_points(city)


def test_closing_the_middle_of_braess_network_helps_everyone(tmp_path):
    router = tntp_router(tmp_path, BRAESS)
    before = router.assign(*ONE_TRIP, 6, gap=1e-10)
    assert by_ends(before) == pytest.approx({(1, 3): 4, (1, 4): 2, (3, 2): 2, (4, 2): 4, (3, 4): 2})
    assert before.totals["cost"] == pytest.approx(6 * 92)
    assert before.router.route(Node(1), Node(2)).cost == pytest.approx(92)
    after = router.assign(*ONE_TRIP, 6, gap=1e-10, close=before.query("v - u == 1"), start=before)
    assert after.totals["cost"] == pytest.approx(6 * 83)


def test_parallel_links_equal_scipys_optimum(tmp_path):
    times, capacity = np.array([10, 12, 15, 9.0]), np.array([50, 80, 200, 30])
    b, power = np.array([0.15, 0.6, 1, 2]), np.array([4, 0.5, 2.7, 1])
    links = [link(1, 2, *values) for values in zip(times, capacity, b, power, strict=True)]

    def objective(flows):
        return (times * flows * (1 + b / (power + 1) * (flows / capacity) ** power)).sum()

    best = minimize(
        objective,
        np.full(4, 75.0),
        bounds=[(0, None)] * 4,
        constraints={"type": "eq", "fun": lambda flows: flows.sum() - 300},
        tol=1e-13,
    )
    result = tntp_router(tmp_path, links).assign(*ONE_TRIP, 300, gap=1e-12)
    assert result.set_index("capacity")["flow"][capacity].to_numpy() == pytest.approx(best.x, 1e-4)
    assert result.totals["objective"] == pytest.approx(best.fun)


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(40))
def test_random_networks_meet_wardrops_conditions(tmp_path, monkeypatch, seed):
    """They have zero times, b and power, loops, parallel links, zones and pairs without a route."""
    monkeypatch.setattr(pairs, "_PAIRS_PER_BLOCK", 16)
    monkeypatch.setattr(pairs, "_TARGETS_PER_GROUP", 5)
    monkeypatch.setattr(shortest_paths, "_EDGES_PER_PATH", 1)
    monkeypatch.setattr(shortest_paths, "_ENTRIES_PER_SPACE", 0)
    rng, nodes, zone_count = random.Random(seed), range(1, 15), seed % 4
    ends = [(node, rng.choice(nodes)) for node in nodes]
    ends += [rng.choices(nodes, k=2) for _ in range(35)]
    choices = (
        [0, 1, 2.5, 7],
        [20, 90, 400],
        [0, 0.15, 1],
        [0, 0.5, 1, 4, 4, 6.3],
        [0, 3],
        [0, 0, 50],
    )
    links = [link(*pair, *map(rng.choice, choices)) for pair in ends]
    demand = np.random.default_rng(seed).choice([0, 0.01, 3, 25], (14, 14))
    factors = {"distance_factor": 0.2, "toll_factor": 0.02} if seed % 3 else {}
    router = tntp_router(tmp_path, links, zone_count)
    result = router.assign(list(map(Node, nodes)), demand=demand, gap=1e-8, **factors)

    times = result.eval("free_flow_time * (1 + b * (flow / capacity) ** power)")
    costs = times + (result.eval("0.2 * length + 0.02 * toll") if factors else 0)
    assert result["congested_time"].to_numpy() == pytest.approx(times)
    assert result["cost"].to_numpy() == pytest.approx(costs)
    least = networkx_costs(nodes, list(zip(result.u, result.v, costs, strict=True)), zone_count)
    routed = np.where(np.isfinite(least), demand, 0)
    gap = 1 - (routed * np.nan_to_num(least, posinf=0)).sum() / (result["flow"] @ costs)
    assert result.converged
    assert gap == pytest.approx(result.gap, abs=1e-10)
    assert result.unrouted["demand"].sum() == pytest.approx((demand - routed).sum())
    leaving, arriving = (np.bincount(result[end], result["flow"], 15)[1:] for end in "uv")
    assert leaving - arriving == pytest.approx(routed.sum(axis=1) - routed.sum(axis=0), abs=1e-8)
    own_trips = routed.sum(axis=1) - routed.diagonal()
    assert leaving[:zone_count] == pytest.approx(own_trips[:zone_count])


@pytest.mark.parametrize(
    ("name", "factors"),
    [
        ("SiouxFalls", {}),
        ("Anaheim", {}),
        ("ChicagoSketch", {"distance_factor": 0.04, "toll_factor": 0.02}),
    ],
)
def test_published_solutions_are_reached(shared, name, factors):
    """They are those of Transportation Networks for Research."""
    files = f"{shared}/networks/{name}_{{}}.tntp"
    router = Router.from_file(files.format("net"))
    rough = router.assign(files.format("trips"), gap=1e-5, **factors)
    exact = router.assign(files.format("trips"), gap=1e-10, start=rough, **factors)
    published = pd.read_csv(files.format("flow"), sep=r"\s+", index_col=[0, 1])["Volume"]
    links = exact.to_frame().join(published, on=["u", "v"])
    mean_costs = links.eval("free_flow_time * (1 + b / (power + 1) * (Volume / capacity) ** power)")
    mean_costs += links.eval("0.04 * length + 0.02 * toll") if factors else 0
    assert rough.totals["objective"] == pytest.approx(mean_costs @ links["Volume"], rel=2e-5)
    assert links["flow"].to_numpy() == pytest.approx(links["Volume"], abs=0.5)


@pytest.mark.parametrize("options", [{}, {"connectors": True, "avoid": "Mannerheimintie"}])
def test_without_delays_it_equals_flows_and_the_matrix(city, points, options):
    demand = np.random.default_rng(0).integers(0, 9, (len(points),) * 2)
    result = city.assign(points, demand=demand, b=0, **options)
    flows, matrix = city.flows(points, demand=demand, **options), city.matrix(points, **options)
    assert result["flow"].to_numpy() == pytest.approx(flows["flow"].to_numpy())
    assert result.unrouted.equals(flows.unrouted)
    hours, km = (
        np.nansum(demand * cells) for cells in (matrix.duration_s / 3600, matrix.distance_m)
    )
    assert result.totals["vehicle_hours"] == pytest.approx(hours, rel=1e-4)
    assert options or result.totals["vehicle_km"] == pytest.approx(km / 1000)
    assert (result.iterations, result.totals["delay_hours"]) == (1, 0)


def test_on_roads_with_turns_no_trip_has_a_cheaper_route(city, points):
    result = city.assign(points, demand=6, gap=1e-7)
    assert result["saturation"].max() > 1.5
    assert result.converged
    assert abs(gap_by_matrix(result, points, 6)) < 2e-5  # A router rounds to milliseconds.
    assert result.attrs == city.edges().attrs
    congested = result.router.edges()
    assert congested["duration_s"].to_numpy() == pytest.approx(result["duration_s"], abs=1e-6)


@pytest.mark.parametrize("change", ["nothing", "demand", "closure", "area", "link", "order"])
def test_starting_from_an_earlier_solution_gives_the_same_equilibrium(city, points, change):
    earlier = city.assign(points, demand=6, gap=1e-8)
    busiest = earlier.nlargest(1, "flow")
    shortcut = shapely.LineString([(24.9385, 60.1665), (24.9505, 60.1705)])
    changes = {
        "closure": {"close": busiest},
        "area": {"close": busiest.geometry.iloc[0].centroid.buffer(3e-5)},
        "link": {"add": shortcut},
    }
    router = city.with_changes(**changes.get(change, {}))
    trips = points[::-1] if change == "order" else points, None, 7 if change == "demand" else 6
    warm, cold = (router.assign(*trips, gap=1e-8, start=start) for start in (earlier, None))
    assert warm.totals == pytest.approx(cold.totals, rel=1e-4)
    assert abs(gap_by_matrix(warm, trips[0], trips[2])) < 2e-5
    assert change != "nothing" or warm.iterations == 1


def test_congestion_drives_no_trip_through_a_private_road(tmp_path):
    ways = {"ab": "", "bc": "", "cd": "", "befc": "access=private"}
    drawing = Drawing("a-b-c-d\n  | |\n  e-f", ways)
    result = drawing.router(tmp_path).assign([drawing["a"]], [drawing["d"]], 100_000)
    assert set(result.loc[result["flow"] > 0, "way_id"]) == {1, 2, 3}


def test_default_capacities_follow_class_and_lanes(tmp_path):
    ways = {
        "ab": "highway=primary lanes=4",
        "bc": "highway=secondary lanes=3 lanes:forward=2",
        "cd": "highway=motorway oneway=yes",
        "de": "highway=tertiary oneway=yes lanes=3",
        "ef": "lanes=many",
    }
    drawing = Drawing("a-b-c-d-e-f", ways)
    router, trip = drawing.router(tmp_path), ([drawing["a"]], [drawing["f"]], 900)
    result = router.assign(*trip)
    by_name = {chr(u) + chr(v): value for (u, v), value in by_ends(result, "capacity").items()}
    assert by_name == {
        "ab": 2400, "ba": 2400, "bc": 2000, "cb": 1000, "cd": 4000, "de": 2400,
        "ef": 600, "fe": 600,
    }  # fmt: skip
    assert "by road class and lanes" in result.notices[-1]
    mixed = router.assign(*trip, capacity={5: 450})
    assert mixed.query("capacity_source == 'user'")["saturation"].tolist() == [2, 0]
    assert "given for 2 edges and assumed by road class and lanes for 6 edges" in mixed.notices[-1]


def test_a_toll_shifts_traffic_until_the_costs_are_equal(tmp_path):
    drawing = Drawing("a-b-c-d\n  | |\n  e-f", {"ab": "", "bc": "", "cd": "", "befc": ""})
    router, trip = drawing.router(tmp_path, STEADY_CAR), ([drawing["b"]], [drawing["c"]], 1000)
    options = {"capacity": 100, "b": 1, "power": 1, "gap": 1e-9}
    result = router.assign(*trip, toll={2: 2}, toll_factor=25, distance_factor=0.1, **options)
    # The direct road costs 10 + x / 10 + 50 + 10, and the other 30 + 3 (1000 - x) / 10 + 30.
    assert result.query("way_id == 2")["flow"].max() == pytest.approx(725, abs=0.2)
    assert result.totals["vehicle_km"] == pytest.approx(72.5 + 82.5, abs=0.1)
    assert result.totals["vehicle_hours"] == pytest.approx((725 * 82.5 + 275 * 112.5) / 3600, 1e-3)


def test_capacities_of_graphs_and_lines_are_used():
    graph = nx.MultiDiGraph()
    graph.add_edge(1, 2, travel_time=60, capacity=100, b=1, power=1)
    graph.add_edge(1, 2, travel_time=120, capacity=5, b=0)
    result = Router.from_networkx(graph).assign(*ONE_TRIP, 250, gap=1e-9).sort_values("flow")
    assert result[["flow", "duration_s"]].to_numpy() == pytest.approx(
        np.array([[100, 120], [150, 120]])
    )
    assert result.notices == ["Capacities are from the network's data."]

    router = Router.from_lines(block(CAPACITY=[900, None, 700, 700], PEAK=[1, 2, 3, 4], lanes=4))
    trip = [at(0, 0)], [at(300, 200)], 1
    assert set(router.assign(*trip)["capacity"]) == {900, 1200, 700}
    assert set(router.assign(*trip, capacity="PEAK")["capacity"]) == {1, 2, 3, 4}


def test_the_toll_of_a_line_is_paid_once_however_often_it_is_cut():
    ends = [(9, 47), (9.01, 47), (9.02, 47)], [(9.01, 47), (9.01, 47.01)]
    lines = geopandas.GeoDataFrame(
        {"PRICE": [3, 0]}, geometry=list(map(shapely.LineString, ends)), crs=4326
    )
    router, trip = Router.from_lines(lines), ([(47, 9)], [(47, 9.02)], 1)
    priced = router.assign(*trip, toll="PRICE", toll_factor=100)
    assert priced.totals["cost"] - router.assign(*trip).totals["cost"] == pytest.approx(300)


def test_stopping_early_is_reported_and_survives_pickling(city, points):
    result = city.assign(points, demand=6, gap=1e-9, max_iterations=2)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.converged, copy.iterations, copy.gap) == (False, 2, result.gap)
    assert any("not yet the equilibrium" in notice for notice in copy.notices)
    assert result.nlargest(3, "flow").totals == copy.totals
    with pytest.raises(InputError, match="pickled"):
        city.assign(points, start=copy)


def test_no_demand_leaves_the_roads_empty(city, points):
    result = city.assign(points, demand=0)
    assert (result.gap, result["flow"].max(), result.totals["cost"]) == (0, 0, 0)


def test_it_can_be_cancelled_between_iterations(city, points, monkeypatch):
    abandoned = Event()
    monkeypatch.setattr(equilibrium._Solver, "shift", lambda *_: abandoned.set())
    with pytest.raises(CancelledError):
        run_cancellable(abandoned, lambda: city.assign(points, demand=6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gap": 0}, "gap is 0"),
        ({"gap": float("nan")}, "gap is"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"capacity": 0}, "capacity is 0"),
        ({"capacity": [1, 2]}, "a number for each"),
        ({"capacity": "CAP"}, "CAP"),
        ({"power": -1}, "power is -1"),
        ({"distance_factor": -1}, "distance_factor"),
        ({"toll": 2}, "need a toll_factor"),
        ({"toll_factor": 2}, "no prices"),
        ({"start": "yesterday"}, "earlier assign"),
        ({"capacity": 1e-8, "power": 50}, "too large"),
    ],
)
def test_bad_options_are_refused(city, points, options, message):
    with pytest.raises(InputError, match=message):
        city.assign(points[:4], **options)


def test_networks_that_cannot_be_congested_are_refused(tmp_path):
    with pytest.raises(InputError, match="minimises distance"):
        tntp_router(tmp_path, BRAESS, metric="distance").assign(*ONE_TRIP)
    with pytest.raises(InputError, match="not above 0 on the edges '1 to 2'"):
        tntp_router(tmp_path, [link(1, 2, 5, capacity=0, b=1, power=4)]).assign(*ONE_TRIP)
    router = Router.from_file(write_dimacs(tmp_path / "town.gr", 2, [(1, 2, 10)]))
    with pytest.raises(InputError, match="have no capacity"):
        router.assign(*ONE_TRIP)
    assert router.assign(*ONE_TRIP, capacity=1)["cost"].tolist() == pytest.approx([11.5])


def test_too_much_demand_is_refused(city, points, monkeypatch):
    with pytest.raises(InputError, match="16,000,000 pairs"):
        city.assign(np.tile(points[0], (4000, 1)))
    monkeypatch.setattr(equilibrium, "_EDGES_FOR_ESTIMATE", 100)
    monkeypatch.setattr(equilibrium, "MAX_PATH_EDGES", 1000)
    with pytest.raises(InputError, match="1,000 in all is the most"):
        city.assign(points)


def test_the_command_gives_the_same_figures(run, tmp_path):
    write_tntp(tmp_path / "Town_net.tntp", 4, BRAESS)
    (tmp_path / "Town_trips.tntp").write_text("Origin 1\n2 : 6;\nOrigin 2\n1 : 5;\n")
    (tmp_path / "tolls.csv").write_text("u;v;toll\n3;4;1000,5\n")
    command = "assign", "Town_trips.tntp", "--network", "Town_net.tntp", "--gap", "1e-9"
    answer = json.loads(run(*command, "--json").out)
    assert answer["totals"]["cost"] == pytest.approx(552)
    assert (answer["converged"], answer["totals"]["vehicle_hours"]) == (True, None)
    assert answer["convergence"][-1]["gap"] == answer["gap"] <= 1e-9
    assert [row["demand"] for row in answer["unrouted"]] == [5]
    tolled = run(*command, "--toll", "tolls.csv", "--toll-factor", "1")
    assert sorted(map(float, tolled.column("flow"))) == pytest.approx([0, 3, 3, 3, 3])
    assert "Cost: 498." in tolled.err
    assert "without commas" in run(*command, "--capacity", "1,800").refusal
