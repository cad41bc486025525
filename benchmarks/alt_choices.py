"""The variants of ALT that the default was chosen from. Only the search is timed.

python -m benchmarks.alt_choices FILE
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import seconds
from routing import Router
from routing.network.weights import graphs, weigh
from routing.search.best_first import Bidirectional, Unidirectional
from routing.search.graph import seeds
from routing.search.landmarks import STRATEGIES, build_landmarks
from routing.search.paths import run
from routing.search.workspace import Workspace
from routing.support.jit import pinned

TRIPS, COUNT, ACTIVE = 500, 16, 4


def main(source: Path) -> None:
    network = Router.from_file(source).network
    weights = weigh(network, "time")
    both, penalty = graphs(network, weights), weights.penalty
    component = both[0].components(penalty)
    main_states = np.flatnonzero(component == np.bincount(component).argmax())
    trips = np.random.default_rng(0).choice(main_states, (TRIPS, 2))
    space = Workspace.of_size(network.turns.state_count)

    def measure(name, bound_for, both_ways):
        total_s = settled = 0
        for source, target in [trips[0], *trips]:
            bound, ends = bound_for(source, target), (seeds([source]), seeds([target]))
            searcher = pinned(
                Bidirectional(both, bound) if both_ways else Unidirectional(both[0], bound)
            )
            start = time.perf_counter()
            found = run(searcher, space, *ends)
            if settled:  # the first run may compile
                total_s += time.perf_counter() - start
            settled += found.settled
        direction = "both ways" if both_ways else "one way"
        print(
            f"{name:28}{direction:12}{seconds(total_s / TRIPS):>10}{settled / TRIPS:10,.0f} settled"
        )

    for strategy in STRATEGIES:
        bound = build_landmarks(both, COUNT, strategy, lambda _: None, penalty).heuristic
        rows = bound.landmark_rows

        def best_few(source, target, bound=bound, rows=rows):
            """A narrow copy of the table, made off the clock: that flatters active subsets."""
            gains = (rows[source] - rows[target]).reshape(2, COUNT).max(axis=0)
            best = np.argsort(-gains)[:ACTIVE]
            return bound._replace(landmark_rows=rows.take([*best, *best + COUNT], axis=1))

        for both_ways in (False, True):
            measure(f"{strategy}, all {COUNT}", lambda *_, bound=bound: bound, both_ways)
            if strategy == STRATEGIES[0]:
                measure(f"{strategy}, best {ACTIVE} of {COUNT}", best_few, both_ways)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
