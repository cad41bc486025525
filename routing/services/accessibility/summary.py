"""The figures that a study reports of one column, in which each origin counts by its people."""

import math

import numpy as np

from routing.maps.nouns import weighted_quantiles
from routing.support.arrays import Array

_QUANTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}


def summary_of(values: Array, people: Array) -> dict[str, float]:
    """A row of `Accessibility.summary`. Origins whose value is NaN are left out."""
    counts = np.isfinite(values) & (people > 0)
    values, people = values[counts], people[counts]
    total = people.sum()
    if not total:
        names = "mean", *_QUANTILES, "share_with_none", "gini"
        return {"population": 0.0} | dict.fromkeys(names, math.nan)
    quantiles = weighted_quantiles(values, people, list(_QUANTILES.values()))
    return {
        "population": total,
        "mean": people @ values / total,
        **dict(zip(_QUANTILES, quantiles, strict=True)),
        "share_with_none": people[values == 0].sum() / total,
        "gini": _gini(values, people),
    }


def _gini(values: Array, people: Array) -> float:
    """One less twice the area under the Lorenz curve, or NaN if there is no such curve."""
    if (values < 0).any() or not values.any():
        return math.nan
    order = np.argsort(values)
    people, holdings = people[order], (people * values)[order]
    area = people @ (holdings.cumsum() - holdings / 2) / (people.sum() * holdings.sum())
    return max(0.0, float(1 - 2 * area))
