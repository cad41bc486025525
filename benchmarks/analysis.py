"""Accessibility and the nearest places beside pandana, on foot, and flows by car.

python -m benchmarks.analysis FILE [on_foot | by_car | memory]...
"""

import contextlib
import sys
from pathlib import Path

import numpy as np
import pandana
import pandas as pd

from benchmarks.common import median_s, random_points, run_python, show
from routing import Router

LIMIT_S, PLACE_COUNTS, NEAREST_AMONG, RANKS, FLOW_SIDE = 900, (1000, 5000, 20_000), 200, 3, 1000

_STUDY = """
import numpy as np, routing
from benchmarks.common import random_points
router = routing.Router.from_file({source!r}, "foot")
origins, places = (random_points(router, {scale} * count, count) for count in (20_000, 1000))
router.accessibility(origins, places), router.nearest_of(origins, places, 3)
"""


def on_foot(source: Path) -> None:
    """From every junction. Our times include snapping them, which pandana has no need of."""
    router = Router.from_file(source, "foot")
    nodes, edges = router.to_geodataframes()
    edges = edges.reset_index().query("u < v")
    with contextlib.redirect_stdout(None):
        peer = pandana.Network(nodes.x, nodes.y, edges.u, edges.v, edges[["travel_time"]])
    origins = nodes[["y", "x"]].to_numpy()
    print(f"{source.name}: {len(origins):,} junctions")

    def theirs(places: np.ndarray, jobs: np.ndarray) -> pd.Series:
        peer.set(peer.get_node_ids(*places.T[::-1]), pd.Series(jobs))
        return peer.aggregate(LIMIT_S, type="sum", decay="flat")

    for count in PLACE_COUNTS:
        study = random_points(router, count), np.random.default_rng(0).uniform(1, 100, count)
        ours_s = median_s(lambda study=study: router.accessibility(origins, *study, LIMIT_S / 60))
        peer_s = median_s(lambda study=study: theirs(*study))
        show(f"Jobs at {count:,} places within 15 minutes", ours_s, "pandana aggregate", peer_s)

    places = random_points(router, NEAREST_AMONG)

    def nearest_pois() -> pd.DataFrame:
        far_s = 4 * 3600
        peer.set_pois("place", far_s, RANKS, *map(pd.Series, places.T[::-1]))
        return peer.nearest_pois(far_s, "place", RANKS, include_poi_ids=True)

    ours_s = median_s(lambda: router.nearest_of(origins, places, RANKS))
    job = f"The {RANKS} nearest of {NEAREST_AMONG} places"
    show(job, ours_s, "pandana nearest_pois", median_s(nearest_pois))


def by_car(source: Path) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    sides = random_points(router, 2 * FLOW_SIDE).reshape(2, -1, 2)
    demand = np.random.default_rng(0).uniform(0, 5, (FLOW_SIDE, FLOW_SIDE))
    flows_s = median_s(lambda: router.flows(*sides, demand))
    matrix_s = median_s(lambda: router.matrix(*sides))
    show(f"Their matrix, {FLOW_SIDE} x {FLOW_SIDE}", matrix_s, "our flows", flows_s)


def memory(source: Path) -> None:
    for scale in (1, 10):
        peak_mb = run_python(_STUDY.format(source=str(source), scale=scale))[1]
        print(
            f"Peak memory, {20_000 * scale:,} origins and {1000 * scale:,} places: {peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (on_foot, by_car, memory)}
    for name in sys.argv[2:] or measures:
        measures[name](Path(sys.argv[1]))
