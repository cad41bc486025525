"""Real data. Routes are checked against the raw tags by code that is not the router's."""

import subprocess
import sys
from collections import defaultdict
from itertools import groupby, pairwise

import numpy as np
import osmium
import pytest

from routing import Node, NoRouteError, Router
from routing.support import sphere
from tests.support.drawings import EXACT_ALGORITHMS
from tests.support.searchers import force_searchers


def random_trips(router, count):
    """Pairs of lat, lon, each some 20 m from a random junction."""
    rng = np.random.default_rng(0)
    points = router.network.junctions.points_e7 / 1e7
    chosen = points[rng.integers(len(points), size=(count, 2))] + rng.normal(0, 2e-4, (count, 2, 2))
    chosen[..., 1] = sphere.signed_deg(chosen[..., 1])
    return chosen


def routes(router, trips, algorithm):
    """The route of each trip, or None where there is none."""
    for origin, target in trips:
        try:
            yield router.route(origin, target, algorithm)
        except NoRouteError:
            yield None


@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
def test_every_extract_routes_and_all_algorithms_agree(shared, profile):
    for file in sorted((shared / "data").glob("*.osm.*")):
        router = Router.from_file(file, profile)
        trips = random_trips(router, 20)
        routes_by_algorithm = {name: list(routes(router, trips, name)) for name in EXACT_ALGORITHMS}
        costs = {
            tuple(route and route.cost for route in column)
            for column in routes_by_algorithm.values()
        }
        assert len(costs) == 1, file
        answered = [route for route in routes_by_algorithm["ch"] if route]
        assert len(answered) >= 10, file
        for route in answered:
            drawn_m = sphere.distance_m(route.coordinates[:-1], route.coordinates[1:]).sum()
            assert drawn_m == pytest.approx(route.distance_m, rel=1e-4, abs=0.2), file
            assert route.steps[-1].action == "arrive"


def test_the_hierarchy_agrees_with_dijkstra_on_10000_trips_in_porto(shared, monkeypatch):
    router = Router.from_file(shared / "data/porto.osm.pbf")
    origins, targets = random_trips(router, 100).transpose(1, 0, 2)
    with monkeypatch.context() as patch:  # so that it runs Dijkstra from each origin
        force_searchers(patch, "trees")
        expected = router.matrix(origins, targets).cost
    trips = [(origin, target) for origin in origins for target in targets]
    costs = [route.cost if route else np.nan for route in routes(router, trips, "ch")]
    np.testing.assert_array_equal(costs, expected.ravel())
    np.testing.assert_array_equal(router.matrix(origins, targets).cost, expected)


def read_rules(file):
    """Read a file with osmium alone.

    Returns each node's position, the ids of the ways that may be driven from one position to the
    next, and each restriction's kind with its members, under keys such as "fromw" and "vian".
    """
    positions, ways, restrictions = {}, {}, []
    for item in osmium.FileProcessor(file):
        tags = dict(item.tags)
        if item.is_node():
            positions[item.id] = item.location.y, item.location.x
        elif item.is_way():
            ways[item.id] = [node.ref for node in item.nodes], tags
        elif "restriction" in tags and "motorcar" not in tags.get("except", ""):
            roles = defaultdict(list)
            for member in item.members:
                roles[member.role + member.type].append(member.ref)
            restrictions.append((tags["restriction"], roles))

    drivable = defaultdict(set)
    for way_id, (nodes, tags) in ways.items():
        implied = tags.get("junction") == "roundabout" or tags.get("highway") == "motorway"
        oneway = tags.get("oneway", "yes" if implied else "no")
        for a, b in pairwise(positions.get(node) for node in nodes):
            if oneway != "-1":
                drivable[a, b].add(way_id)
            if oneway not in ("yes", "true", "1"):
                drivable[b, a].add(way_id)
    return positions, drivable, restrictions


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [("portland", "ch"), ("porto", "ch"), ("singapore", "ch"), ("portland", "cch")],
)
def test_1000_car_routes_break_no_one_way_or_turn_rule(shared, name, algorithm):
    file = shared / f"data/{name}.osm.pbf"
    router = Router.from_file(file)
    if algorithm == "cch":
        router = router.with_changes(
            cost=np.random.default_rng(0).exponential(9, len(router.edges()))
        )
    positions, drivable, restrictions = read_rules(file)
    usable = set(router.network.ways.ids.tolist())
    enterable = {(a, way) for (a, _), ways in drivable.items() for way in ways & usable}
    banned, only = set(), defaultdict(set)
    for kind, roles in restrictions:
        if not roles["vian"] + roles["viaw"]:
            continue
        via = (positions.get(roles["vian"][0]),) if roles["vian"] else frozenset(roles["viaw"])
        for source in roles["fromw"]:
            for target in roles["tow"]:
                if kind.startswith("no_") and not kind.endswith("on_red"):
                    banned.add((source, via, target))
                elif kind.startswith("only_") and (roles["viaw"] or (via[0], target) in enterable):
                    only[source, via].add(target)

    restricted = only.keys() | {(source, via) for source, via, _ in banned}
    nodes, rng = router.network.junctions.ids, np.random.default_rng(1)
    trips = ([Node(node) for node in pair] for pair in rng.choice(nodes, (20_000, 2)).tolist())
    checked = turns_at_rules = 0
    for route in filter(None, routes(router, trips, algorithm)):
        if not route.way_ids:
            continue
        points = [tuple(point) for point in np.rint(route.coordinates * 1e7).astype(int).tolist()]
        segments = [(a, drivable[a, b] & set(route.way_ids)) for a, b in pairwise(points) if a != b]
        assert all(ways for _, ways in segments), "against a one-way street"
        # For each way in turn: its id, and the position at which the route enters it.
        runs = [(min(ways), next(run)[0]) for ways, run in groupby(segments, lambda s: s[1])]
        for index, (source, _) in enumerate(runs):
            for last in range(index + 1, min(index + 6, len(runs))):
                target, entry = runs[last]
                via = frozenset(way for way, _ in runs[index + 1 : last]) or (entry,)
                assert (source, via, target) not in banned
                assert target in only.get((source, via), {target})
                turns_at_rules += (source, via) in restricted
        checked += 1
        if checked == 1000:
            break
    assert checked == 1000
    assert turns_at_rules > 0


@pytest.mark.parametrize("name", ["liechtenstein", "sample"])
def test_the_reference_address_check(shared, name, pytestconfig):
    sample = pytestconfig.rootpath / "data/Helsinki.osm.pbf"
    file = sample if name == "sample" else shared / f"data/{name}.osm.pbf"
    command = [sys.executable, shared / "tools/check_addresses.py", file]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
