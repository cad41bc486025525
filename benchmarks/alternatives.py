"""Alternative routes beside the real OSRM's, for cars.

python -m benchmarks.alternatives FILE
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import osrm

from benchmarks.common import osrm_dataset, random_trips, show, side_by_side
from routing import Router
from routing.support.sphere import distance_m

TRIPS, ROUTES = 1000, 3


def has_good_alternative(routes: list[tuple[float, np.ndarray]]) -> bool:
    """Of costs and lines: whether one is at most 25% dearer and 80% shared, and has no loop."""
    (least, best), *others = routes
    lengths_m = dict(zip(pairwise(map(tuple, best)), distance_m(best[:-1], best[1:]), strict=True))
    for cost, line in others:
        segments = list(pairwise(map(tuple, line)))
        shared_m = sum(lengths_m.get(segment, 0) for segment in set(segments))
        fresh = [b for a, b in segments if a != b and (a, b) not in lengths_m]
        if (
            cost <= 1.25 * least
            and shared_m <= 0.8 * sum(lengths_m.values())
            and len(set(fresh)) == len(fresh)
        ):
            return True
    return False


def main(source: Path) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    peer = osrm.OSRM(storage_config=str(osrm_dataset(source)), use_shared_memory=False)

    def ours(origin, target):
        return [
            (route.cost, route.coordinates) for route in router.alternatives(origin, target, ROUTES)
        ]

    def theirs(origin, target, geometries="polyline"):
        asked = osrm.RouteParameters(
            coordinates=[origin[::-1], target[::-1]],
            overview="full",
            geometries=geometries,
            number_of_alternatives=ROUTES - 1,
        )
        try:
            return [(route["weight"], route["geometry"]) for route in peer.Route(asked)["routes"]]
        except RuntimeError:  # no route
            return []

    def their_lines(*trip):
        found = theirs(*trip, "geojson")
        return [
            (cost, np.array([list(point) for point in line["coordinates"]])[:, ::-1])
            for cost, line in found
        ]

    trips = random_trips(router, TRIPS)
    for name, find in (("ours", ours), ("OSRM", their_lines)):
        found = [routes for trip in trips if (routes := find(*trip))]
        share, mean = (
            np.mean(list(map(has_good_alternative, found))),
            np.mean(list(map(len, found))),
        )
        print(f"{name}: a good alternative for {share:.0%} of trips; {mean:.2f} routes a trip")
    times = side_by_side({"ours": ours, "osrm": theirs}, trips)
    show(f"Up to {ROUTES} routes with full geometry", times["ours"], "OSRM Route", times["osrm"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
