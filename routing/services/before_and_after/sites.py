"""A result of `best_sites` as a figure for each origin, though its rows are the sites."""

import math
from typing import Any

import numpy as np

from routing.errors import InputError, one_of
from routing.services.best_sites.result import BestSites
from routing.services.origin_figures import OriginFigures, time_measure


def site_figures(sites: BestSites, column: Any, *, with_sites: bool = True) -> OriginFigures:
    """The time to the nearest place, with or without the new sites."""
    plan, origins, candidates, chosen, existing = sites._subject()
    one_of("column", column or "duration_s", ("duration_s",))
    if not (with_sites or existing):
        raise InputError(
            "These sites have no existing places to be compared with.",
            "Give those as existing, or compare two results.",
        )
    places = [(existing, np.arange(len(existing.points)))] if existing else []
    if with_sites:
        places.append((candidates, chosen))
    measure = time_measure(f"Time to the nearest {places[0][0].noun.one}")
    if plan.limit_s < math.inf:
        measure = measure._replace(settings=(f"to cover {plan.limit_s / 60:g} min",))
    times_s = plan.after_s if with_sites else plan.before_s
    times_s = np.where(np.isinf(times_s), np.nan, times_s)
    rows = np.arange(len(times_s))
    return OriginFigures(origins, rows, times_s, {}, measure, places, plan.limit_s)
