"""How far our car routes agree with the real OSRM's, and the trips that differ most.

python -m benchmarks.osrm_agreement FILE
"""

import sys
from pathlib import Path

import numpy as np
import osrm

from benchmarks.common import osrm_dataset, random_points
from routing import Router

TRIPS, WORST = 2000, 10


def main(source: Path) -> None:
    router = Router.from_file(source)
    peer = osrm.OSRM(storage_config=str(osrm_dataset(source)), use_shared_memory=False)

    def theirs(origin: np.ndarray, target: np.ndarray) -> tuple[float, float]:
        ends = [tuple(point[::-1].tolist()) for point in (origin, target)]
        try:
            route = peer.Route(osrm.RouteParameters(coordinates=ends))["routes"][0]
        except RuntimeError:  # no route
            return np.nan, np.nan
        return route["distance"], route["duration"]

    origins, targets = random_points(router, 2 * TRIPS).reshape(2, -1, 2)
    peer_m, peer_s = np.array(list(map(theirs, origins, targets))).T
    ours = router.route_many(origins, targets)
    ours_m, ours_s = ours["distance_m"].to_numpy(), ours["duration_s"].to_numpy()
    both = np.flatnonzero((peer_m > 0) & (ours_m >= 0))
    ratios = ours_m[both] / peer_m[both]
    print(
        f"{source.name}: answered {len(both) / (peer_m > 0).sum():.1%} of OSRM's trips; "
        f"{(abs(ratios - 1) <= 0.15).mean():.1%} of lengths within 15%; "
        f"median duration {np.median(ours_s[both] / peer_s[both]):.2f} of OSRM's"
    )
    for row in both[np.argsort(-np.abs(np.log(ratios + 1e-9)))[:WORST]]:
        ends = " ".join(f"{lat},{lon}" for lat, lon in (origins[row], targets[row]))
        print(
            f"  {ends:42} ours {ours_m[row]:6.0f} m {ours_s[row]:5.0f} s, "
            f"OSRM {peer_m[row]:6.0f} m {peer_s[row]:5.0f} s"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
