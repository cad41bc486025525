"""Choosing sites beside spopt, with CBC, the solver that PuLP brings.

python -m benchmarks.best_sites FILE

Our time includes snapping and the travel times. spopt is given those times for nothing, and its
time is that of building and solving its model.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pulp
from spopt.locate import MCLP, PMedian

from benchmarks.common import random_points, seconds, show
from routing import Router


def timed(job: Any) -> tuple[Any, float]:
    start_s = time.perf_counter()
    return job(), time.perf_counter() - start_s


def compare(router: Router, counts: tuple[int, int], k: int, minutes: float | None) -> None:
    homes, candidates = random_points(router, counts[0]), random_points(router, counts[1], seed=1)
    people = np.random.default_rng(0).integers(1, 500, len(homes))
    sites, ours_s = timed(
        lambda: router.best_sites(homes, candidates, k, population=people, minutes=minutes)
    )
    times_s = router.matrix(homes, candidates).duration_s
    is_routed = ~np.isnan(times_s).all(axis=1)
    times_s, people = np.nan_to_num(times_s[is_routed], nan=1e6), people[is_routed]

    def solve() -> Any:
        if minutes:
            model = MCLP.from_cost_matrix(times_s, people, 60 * minutes, k)
        else:
            model = PMedian.from_cost_matrix(times_s, people, k)
        return model.solve(pulp.PULP_CBC_CMD(msg=False), results=False)

    def score(columns: Any) -> str:
        least_s = times_s[:, columns].min(axis=1)
        if minutes:
            return f"{people[least_s <= 60 * minutes].sum():,} covered"
        return f"a mean of {people @ least_s / people.sum():.2f} s"

    model, peer_s = timed(solve)
    their_columns = [site.value() > 0.5 for site in model.fac_vars]
    goal = f"within {minutes} min" if minutes else "mean time"
    show(f"{k} of {counts[1]} for {counts[0]:,} homes, {goal}", ours_s, "spopt", peer_s)
    print(f"  ours {score(sites.index)}, proven: {sites.proven}; theirs {score(their_columns)}")


def main(source: Path) -> None:
    router = Router.from_file(source)
    # Without preferences, a matrix has the same times as those that the sites are chosen by.
    router = router.with_changes(cost=router.edges()["duration_s"])
    _, prepare_s = timed(lambda: router.prepare("ch"))
    router.best_sites(random_points(router, 200), random_points(router, 20), 3)
    print(f"{source.name}: preparing took {seconds(prepare_s)}")
    compare(router, (1000, 100), 5, 8)
    compare(router, (4000, 300), 10, 6)
    compare(router, (500, 60), 5, None)
    compare(router, (1000, 100), 10, None)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
