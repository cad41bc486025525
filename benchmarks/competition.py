"""Accessibility with competition (2SFCA) beside PySAL's `access`, on foot.

python -m benchmarks.competition FILE

Our time includes snapping and the travel times. `access` cannot work those out, so it is given our
table of just the trips that are within the limit. Its time is shown with and without that of making
the table. The script ends with an error if any figure differs.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from access import fca, weights

from benchmarks.common import median_s, random_points, show
from routing import Router

MINUTES = 30
SIZES = (2000, 200), (10_000, 1000)
BANDS = {10: 1, 20: 0.68, 30: 0.22}

# Each has our keywords, and their function of the minutes.
DECAYS: dict[str, tuple[dict[str, Any], Any]] = {
    "no decay": ({}, None),
    "Gaussian": ({"decay": "gaussian", "sigma_minutes": 10}, weights.gaussian(10)),
    "power": ({"decay": "power", "exponent": 1.5}, weights.gravity(1, -1.5, min_dist=1)),
    "bands": ({"decay": BANDS}, weights.step_fn(BANDS)),
}


def compare(router: Router, home_count: int, clinic_count: int) -> None:
    rng = np.random.default_rng(0)
    homes = pd.DataFrame(random_points(router, home_count), columns=["lat", "lon"])
    clinics = pd.DataFrame(random_points(router, clinic_count, seed=1), columns=["lat", "lon"])
    homes["people"] = rng.uniform(1, 500, home_count)
    clinics["doctors"] = rng.uniform(1, 9, clinic_count)
    trips = router.matrix(homes, clinics, max_minutes=MINUTES)
    table_s = median_s(lambda: router.matrix(homes, clinics, max_minutes=MINUTES), runs=3)
    costs = pd.DataFrame(
        {"origin": trips["origin"], "dest": trips["target"], "cost": trips["duration_s"] / 60}
    )
    print(f"{home_count:,} homes and {clinic_count:,} clinics: {len(costs):,} trips in time")
    demand, supply = (table.rename_axis("geoid") for table in (homes, clinics))

    for name, (keywords, function) in DECAYS.items():

        def ours(keywords: dict[str, Any] = keywords) -> pd.Series:
            return router.accessibility(
                homes,
                clinics,
                "doctors",
                MINUTES,
                population="people",
                competition=True,
                **keywords,
            )[MINUTES]

        def theirs(function: Any = function) -> pd.Series:
            names = {"demand_name": "people", "supply_name": "doctors"}
            return fca.two_stage_fca(
                demand, supply, costs, MINUTES, demand_index=True, weight_fn=function, **names
            )

        expected = theirs().reindex(homes.index, fill_value=0)
        np.testing.assert_allclose(ours().fillna(0), expected, rtol=1e-9)
        ours_s, peer_s = median_s(ours), median_s(theirs, runs=3)
        show(f"2SFCA, {name}", ours_s, "access and our table", peer_s + table_s)
        show("", ours_s, "access alone", peer_s)


def main(source: Path) -> None:
    router = Router.from_file(source, "foot")
    # Without preferences, a matrix has the same times as accessibility.
    router = router.with_changes(cost=router.edges()["duration_s"])
    for sizes in SIZES:
        compare(router, *sizes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
