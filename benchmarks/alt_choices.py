"""The variants of ALT that the default was chosen from. Only the search is timed.

python -m benchmarks.alt_choices FILE
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import seconds
from routing import Router
from routing.network.weights import search_graphs, weigh
from routing.search.best_first import Bidirectional, Unidirectional
from routing.search.graph import seeds
from routing.search.landmarks import STRATEGIES, build_landmarks
from routing.search.paths import run_search
from routing.search.workspace import Workspace
from routing.support.jit import pinned

TRIP_COUNT, LANDMARK_COUNT = 500, 16
ACTIVE_COUNT = 4  # how many landmarks a query reads, in the variant that picks the best for it


def main(source: Path) -> None:
    network = Router.from_file(source).network
    weights = weigh(network, "time")
    both_graphs, penalty = search_graphs(network, weights), weights.penalty
    component = both_graphs[0].components(penalty)
    main_states = np.flatnonzero(component == np.bincount(component).argmax())
    trips = np.random.default_rng(0).choice(main_states, (TRIP_COUNT, 2))
    workspace = Workspace.of_size(network.turns.state_count)

    def measure(name, heuristic_for, both_ways):
        """Print the mean time and work. `heuristic_for` gives a trip's heuristic."""
        total_s = settled = 0
        for source, target in [trips[0], *trips]:
            heuristic, ends = heuristic_for(source, target), (seeds([source]), seeds([target]))
            path_finder = pinned(
                Bidirectional(both_graphs, heuristic)
                if both_ways
                else Unidirectional(both_graphs[0], heuristic)
            )
            start = time.perf_counter()
            result = run_search(path_finder, workspace, *ends)
            if settled:  # The first run may compile, so it is not timed.
                total_s += time.perf_counter() - start
            settled += result.settled
        direction = "both ways" if both_ways else "one way"
        mean_time, mean_settled = seconds(total_s / TRIP_COUNT), settled / TRIP_COUNT
        print(f"{name:28}{direction:12}{mean_time:>10}{mean_settled:10,.0f} settled")

    for strategy in STRATEGIES:
        heuristic = build_landmarks(
            both_graphs, LANDMARK_COUNT, strategy, lambda _: None, penalty
        ).heuristic
        rows = heuristic.landmark_rows

        def active_subset(source, target, heuristic=heuristic, rows=rows):
            """The heuristic of only the landmarks that give this trip the best bounds.

            Copying their columns is not timed, which favours this variant.
            """
            bounds = (rows[source] - rows[target]).reshape(2, LANDMARK_COUNT).max(axis=0)
            best = np.argsort(-bounds)[:ACTIVE_COUNT]
            return heuristic._replace(
                landmark_rows=rows.take([*best, *best + LANDMARK_COUNT], axis=1)
            )

        for both_ways in (False, True):
            measure(
                f"{strategy}, all {LANDMARK_COUNT}",
                lambda *_, heuristic=heuristic: heuristic,
                both_ways,
            )
            if strategy == STRATEGIES[0]:
                measure(
                    f"{strategy}, best {ACTIVE_COUNT} of {LANDMARK_COUNT}", active_subset, both_ways
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
