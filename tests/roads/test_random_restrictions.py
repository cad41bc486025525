"""Random grids with overlapping restrictions, against a search that remembers its last nodes."""

import random

import pytest

from routing import Node, NoRouteError
from tests.support.drawings import EXACT_ALGORITHMS
from tests.support.random_towns import BLOCK_M, Town


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(25))
def test_routes_are_the_shortest_legal_ones(seed, tmp_path):
    town = Town(random.Random(seed))
    router = town.drawing.router(tmp_path, metric="distance")
    assert router.skipped == {}
    for number, start in enumerate(town.nodes):
        reached = town.costs_from([(0, start)], lambda _: BLOCK_M)
        for end in town.nodes:
            trip = (
                Node(ord(start)),
                Node(ord(end)),
                EXACT_ALGORITHMS[number % len(EXACT_ALGORITHMS)],
            )
            lengths_m = [cost for recent, cost in reached.items() if recent[-1] == end]
            if not lengths_m:
                with pytest.raises(NoRouteError):
                    router.route(*trip)
                continue
            route = router.route(*trip)
            assert route.distance_m == pytest.approx(min(lengths_m), abs=0.5)
            path = "".join(map(chr, route.nodes))
            assert all(town.is_legal(path[:n]) for n in range(2, len(path) + 1))
