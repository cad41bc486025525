"""Saved networks from earlier releases open whole.

The files beside this one stand for those that users have saved, so they are never written anew. The
release that wrote them also wrote the answers in `version-*-costs.json`.

The files of format version 2 for a car and for a walker are of this made-up town. Each letter is a
node, whose id is its character code.

    a---b---c---d     abcd is High Street, with house 1 at p. ijkl is Low Road, with house 9 at q.
    | p | wx|   |     wxyz is Mill Pond, and v is the village Milltown.
    |   | zy| v |     Cars may not turn from ab into bf, nor drive e-f-j-i.
    e---f---g---h     fg is closed to them from 7 to 19, and fj is one-way.
    |   |   | q |     cg is private, jm is for destinations only, and gk is a footway.
    i---j---k---l
        |             The car's file has a user's changes: a speed for aei, a cost for gh, ij
        m---n         slowed, d to h closed, and a New Link from kl to hd.

The third file is a NetworkX graph whose nodes are strings, and have no coordinates.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from routing import Node, NoRouteError, Router
from routing.storage import container
from tests.support.drawings import EXACT_ALGORITHMS

FOLDER = Path(__file__).parent


def released_answers(version, name):
    return json.loads((FOLDER / f"version-{version}-costs.json").read_text())[name]


def as_array(rows):
    """A table from JSON, with NaN where there is no route."""
    return np.array(rows, float)


@pytest.fixture(params=["as released", "saved again"])
def open_file(request, tmp_path, monkeypatch):
    """A function that opens one of the files, and that may first pass it through this release."""
    # No other test's preprocessing may be found in the cache.
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))

    def open_router(name):
        router = Router.from_file(FOLDER / f"{name}.routing")
        if request.param == "as released":
            return router
        router.save(tmp_path / "again.routing")
        return Router.from_file(tmp_path / "again.routing")

    return open_router


def test_version_1_has_its_addresses_and_street_names(open_file):
    router, trip = open_file("version-1"), ["High Street 1", "Low Road 9"]
    assert set(router.prepared) == {"alt", "ch"}
    for algorithm in EXACT_ALGORITHMS:
        assert router.route(*trip, algorithm).distance_m == pytest.approx(500, abs=0.5)
    names = [step.name for step in router.route(*trip).steps]
    assert names == ["High Street", "", "Low Road", "Low Road"]
    assert router.matrix(trip).distance_m[0, 1] == pytest.approx(500, abs=0.5)


@pytest.mark.parametrize("name", ["car", "foot", "graph"])
def test_version_1_gives_the_costs_that_it_gave(name, open_file):
    router, expected = open_file(f"version-1-{name}"), released_answers(1, name)
    nodes, costs = [Node(key) for key in expected["nodes"]], as_array(expected["cost"])
    assert [preparation.name for preparation in router.prepared.values()] == [
        "ch",
        "alt-2-farthest",
    ]
    matrix = router.matrix(nodes)
    np.testing.assert_array_equal(matrix.cost, costs)
    assert matrix.restricted.any() == (name == "car")
    for origin, target in np.argwhere(~np.isnan(costs)):
        algorithm = EXACT_ALGORITHMS[target % len(EXACT_ALGORITHMS)]
        route = router.route(nodes[origin], nodes[target], algorithm)
        assert route.cost == costs[origin, target]
        assert bool(route.notices) == matrix.restricted[origin, target]


@pytest.mark.parametrize("name", ["car", "foot", "graph"])
def test_version_2_keeps_its_profile_metric_and_preprocessing(name, open_file):
    assert container.read(FOLDER / f"version-2-{name}.routing").format_version == 2
    router, expected = open_file(f"version-2-{name}"), released_answers(2, name)
    assert (router.profile, router.metric) == (expected["profile"], expected["metric"])
    # Preprocessing that had been built from scratch again would have taken another time.
    assert router.prepared.keys() == expected["prepared"].keys()
    for algorithm, preparation in router.prepared.items():
        assert [preparation.name, preparation.time_s] == expected["prepared"][algorithm]


@pytest.mark.parametrize("name", ["car", "foot", "graph"])
def test_version_2_gives_the_costs_that_it_gave(name, open_file):
    router, expected = open_file(f"version-2-{name}"), released_answers(2, name)
    nodes, costs = [Node(key) for key in expected["nodes"]], as_array(expected["cost"])
    np.testing.assert_array_equal(router.matrix(nodes).cost, costs)
    for algorithm in EXACT_ALGORITHMS:
        for (origin, target), cost in np.ndenumerate(costs):
            if np.isnan(cost):
                with pytest.raises(NoRouteError):
                    router.route(nodes[origin], nodes[target], algorithm)
            else:
                assert router.route(nodes[origin], nodes[target], algorithm).cost == cost


@pytest.mark.parametrize("name", ["car", "foot"])
def test_version_2_gives_the_durations_and_distances_that_it_gave(name, open_file):
    router, expected = open_file(f"version-2-{name}"), released_answers(2, name)
    matrix = router.matrix([Node(key) for key in expected["nodes"]])
    # Of two routes that cost the same, either may be taken, and they differ by millimetres.
    np.testing.assert_allclose(matrix.duration_s, as_array(expected["duration_s"]), atol=0.01)
    np.testing.assert_allclose(matrix.distance_m, as_array(expected["distance_m"]), atol=0.01)


@pytest.mark.parametrize("name", ["car", "foot"])
def test_version_2_finds_addresses_and_draws_its_scenery(name, open_file):
    router, expected = open_file(f"version-2-{name}"), released_answers(2, name)
    for address, point in expected["addresses"].items():
        place = router.geocode(address)
        assert [place.lat, place.lon] == point
    route = router.route(*expected["addresses"])
    assert route.cost == expected["address_cost"]
    page = route.map().get_root().render()
    assert "Mill Pond" in page
    assert "Milltown" in page


def test_version_2_keeps_its_timed_rules(open_file):
    router, expected = open_file("version-2-car"), released_answers(2, "car")
    nodes = [Node(key) for key in expected["nodes"]]
    by_day, by_night = expected["cost_at"].values()
    assert by_day != by_night
    for depart_at, costs in expected["cost_at"].items():
        matrix = router.matrix(nodes, depart_at=depart_at)
        np.testing.assert_array_equal(matrix.cost, as_array(costs))


def test_version_2_keeps_its_tags_its_changes_and_its_turn_restrictions(open_file):
    router = open_file("version-2-car")
    edges = router.edges(tags=["lit"])
    assert set(edges.loc[edges["lit"] == "yes", "name"]) == {"High Street"}
    assert edges.loc[edges["name"] == "West Road", "speed_kph"].round().unique().tolist() == [12]
    assert "New Link" in set(edges["name"])
    assert router.network.ways.added_count == 1

    # Adding a link builds the turns again, from the restrictions that were saved.
    link = edges.geometry[edges["name"] == "The Close"].iloc[0]
    for variant in (router, router.with_changes(add=link)):
        route = variant.route(Node(ord("a")), Node(ord("f")))
        assert "".join(map(chr, route.nodes)) == "aef"
