"""Round trips beside the real OSRM's, for cars.

python -m benchmarks.tours FILE [FILE ...]

The two routers give roads different speeds, so their durations cannot be compared. Both orders are
therefore measured by one table: first ours, and then OSRM's, which its order was made for.
The cost of small tours is also set beside the least there is, which an integer program proves.
That leaves out tours with a stop that moved: the table lets one enter and leave it at two places.
"""

import sys
import time
from pathlib import Path

import numpy as np
import osrm
from scipy import optimize, sparse

from benchmarks.common import osrm_dataset, random_points, seconds
from routing import Router

SIZES, TOURS_PER_SIZE = (25, 50, 100), 20
LARGEST_PROVEN = 25  # a proof for 100 stops takes a minute


def main(source: Path) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    dataset = str(osrm_dataset(source))
    peer = osrm.OSRM(storage_config=dataset, use_shared_memory=False, algorithm="CH")
    router.tour(random_points(router, SIZES[0]))  # loads PyVRP and the kernels
    print(f"{source.name}: our tour as a share of OSRM's, mean and worst of {TOURS_PER_SIZE}")
    print(f"{'stops':>5}{'by our table':>16}{'by its table':>16}{'of the optimum':>16}", end="")
    print(f"{'our CPU':>10}{'its CPU':>10}")
    for size in SIZES:
        rows = np.array([compare(router, peer, size, seed) for seed in range(TOURS_PER_SIZE)])
        shares = "".join(mean_and_worst(column[~np.isnan(column)]) for column in rows.T[:3])
        times = "".join(f"{seconds(np.median(column)):>10}" for column in rows.T[3:])
        print(f"{size:5}{shares}{times}")


def mean_and_worst(shares: np.ndarray) -> str:
    return f"{shares.mean():9.4f}{shares.max():7.4f}" if len(shares) else " " * 16


def compare(router: Router, peer: osrm.OSRM, size: int, seed: int) -> list[float]:
    """The three shares that `main` prints, then our CPU seconds and OSRM's, for one tour."""
    stops = joined_stops(router, peer, size, 1000 * size + seed)
    start_s = time.process_time()
    tour = router.tour(stops)
    our_end_s = time.process_time()
    trip = peer.Trip(osrm.TripParameters(coordinates=lon_lat(stops), overview="full"))
    peer_end_s = time.process_time()

    assert sorted(tour.order) == list(range(size))
    peer_order = np.argsort([point["waypoint_index"] for point in trip["waypoints"]])
    matrix = router.matrix(stops)
    shares = [
        round_trip(table_s, tour.order) / round_trip(table_s, peer_order)
        for table_s in (matrix.duration_s, peer_table_s(peer, stops))
    ]
    is_provable = size <= LARGEST_PROVEN and not any(stop.moved for stop in tour.route.waypoints)
    least = least_cost(matrix.cost) if is_provable else np.nan
    shares.append(round_trip(matrix.cost, tour.order) / least)
    return [*shares, our_end_s - start_s, peer_end_s - our_end_s]


def joined_stops(router: Router, peer: osrm.OSRM, size: int, seed: int) -> np.ndarray:
    """Random points that both routers can travel between, since OSRM fails if one is cut off."""
    points = random_points(router, 2 * size, seed)
    has_route = ~np.isnan(router.matrix(points).cost + peer_table_s(peer, points))
    has_route &= has_route.T
    return points[has_route[has_route.sum(axis=1).argmax()]][:size]


def least_cost(cost: np.ndarray) -> float:
    """The cost of the best round trip, by an integer program.

    Each stop is entered and left once. Subtours, which miss some stops, are banned as they appear.
    """
    count = len(cost)
    ones, identity = np.ones((1, count)), sparse.eye(count)
    degrees = sparse.vstack([sparse.kron(identity, ones), sparse.kron(ones, identity)])
    constraints = [optimize.LinearConstraint(degrees, 1, 1)]
    bounds = optimize.Bounds(0, 1 - np.eye(count).ravel())
    while True:
        solution = optimize.milp(
            cost.ravel(),
            constraints=constraints,
            integrality=1,
            bounds=bounds,
            options={"mip_rel_gap": 0},
        )
        loop_count, loop = sparse.csgraph.connected_components(solution.x.reshape(cost.shape) > 0.5)
        if loop_count == 1:
            return solution.fun
        for inside in loop == np.arange(loop_count)[:, None]:
            trips = np.outer(inside, inside).ravel().astype(float)
            constraints.append(optimize.LinearConstraint(trips, 0, inside.sum() - 1))


def peer_table_s(peer: osrm.OSRM, points: np.ndarray) -> np.ndarray:
    table = peer.Table(osrm.TableParameters(coordinates=lon_lat(points)))
    return np.array([list(row) for row in table["durations"]], float)


def lon_lat(points: np.ndarray) -> list[tuple[float, float]]:
    return [(lon, lat) for lat, lon in points.tolist()]


def round_trip(table: np.ndarray, order: np.ndarray | list[int]) -> float:
    return table[order, np.roll(order, -1)].sum()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        main(Path(name))
