"""How building, reopening and routing grow from a small extract to a large one, and on grids.

python -m benchmarks.scale SMALL LARGE
"""

import sys
from pathlib import Path

import networkx as nx

from benchmarks.common import median_s, random_trips, run_python, seconds, side_by_side
from routing import Router

TRIPS, GRID_SIDES = 2000, (125, 250, 500)


def measure(source: Path, profile: str) -> tuple[list[float], float]:
    """Seconds to build, to reopen and to route, and the peak megabytes of building."""
    build = f"import routing; routing.Router.from_file({str(source)!r}, {profile!r}).prepare('ch')"
    build_s, peak_mb = run_python(build, cold=True)
    router = Router.from_file(source, profile)
    router.prepare("ch")
    reopen_s = median_s(lambda: Router.from_file(source, profile).prepare("ch"), runs=21)
    jobs = {"route": lambda *trip: router.route(*trip).coordinates}
    trips = random_trips(router, TRIPS)
    return [build_s, reopen_s, side_by_side(jobs, trips)["route"]], peak_mb


def main(small: Path, large: Path) -> None:
    for profile in ("car", "bike", "foot"):
        (before, before_mb), (after, after_mb) = measure(small, profile), measure(large, profile)
        for job, small_s, large_s in zip(("build", "reopen", "route"), before, after, strict=True):
            times = f"{seconds(small_s):>10}{seconds(large_s):>10}"
            print(f"{profile:5}{job:8}{times}{large_s / small_s:7.1f}x")
        print(f"{profile:5}{'memory':8}{before_mb:7.0f} MB{after_mb:7.0f} MB", flush=True)

    for side in GRID_SIDES:
        router = Router.from_networkx(
            nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
        )
        cost = router.prepare("ch")
        print(f"grid {side} x {side}: {seconds(cost.time_s)}, {cost.size_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
