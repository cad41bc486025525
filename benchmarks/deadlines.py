"""Queries with a time limit and `arrive_by`, before a ban begins and at some times after it.

python -m benchmarks.deadlines FILE [HH:MM]

The ban is one of the map's own, which begins at that time on a Monday. Without a time, the busiest
street is closed from noon on. All figures are CPU time.
"""

import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import random_points, seconds
from routing import Router

HOMES, PLACES, ISOCHRONES, MINUTES = 2000, 50, 10, 10
MINUTES_AFTER_BAN = -1, 5, 15, 45, 110


def with_busiest_street_closed(router: Router) -> Router:
    flows = router.flows(random_points(router, 100))
    way_id = flows["way_id"].iloc[np.argmax(flows["flow"].to_numpy())]
    closure = {"way_id": [way_id], "from": "12:00", "until": "20:00", "speed_kph": 0}
    return router.with_changes(speed_kph=pd.DataFrame(closure))


def cpu_s(job, deadline: datetime) -> float:
    """The least of two runs, since the first prepares the periods."""
    times_s = []
    for _ in range(2):
        start_s = time.process_time()
        job(arrive_by=deadline)
        times_s.append(time.process_time() - start_s)
    return min(times_s)


def main(source: Path, ban_time: str | None = None) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    if ban_time is None:
        router = with_busiest_street_closed(router)
    ban = datetime.fromisoformat(f"2027-03-01 {ban_time or '12:00'}")
    homes, places = random_points(router, HOMES, 1), random_points(router, PLACES, 2)

    def isochrones(direction: str, **when) -> list:
        origins = map(tuple, places[:ISOCHRONES])
        return [
            router.isochrone(at, MINUTES, direction=direction, **when).polygons for at in origins
        ]

    jobs = {
        "accessibility": lambda **when: router.accessibility(
            homes, places, minutes=MINUTES, **when
        ),
        "max_minutes": lambda **when: router.matrix(homes, places, max_minutes=MINUTES, **when),
        "nearest_of": lambda **when: router.nearest_of(homes, places, **when),
        "isochrones to": lambda **when: isochrones("to", **when),
        "isochrones from": lambda **when: isochrones("from", **when),
    }
    print(f"{'Minutes after the ban':24}", *(f"{minutes:>9}" for minutes in MINUTES_AFTER_BAN))
    for name, job in jobs.items():
        times_s = (cpu_s(job, ban + timedelta(minutes=minutes)) for minutes in MINUTES_AFTER_BAN)
        print(f"{name:24}", *(f"{seconds(time_s):>9}" for time_s in times_s), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
