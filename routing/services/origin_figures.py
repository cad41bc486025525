"""A result's figure for each origin, in the form in which two results are compared."""

import math
from typing import Any, NamedTuple

from routing.services.mapped_points import MappedPoints
from routing.support.arrays import Array

ROUNDING_S_OR_M = 0.02
"""A trip's time or length may differ by this much only because a new link has cut its edges."""


class Measure(NamedTuple):
    """What a figure measures. Two results must have the same `name` and `settings`."""

    name: str
    """Its column, such as `duration_s` or `jobs_15`."""
    title: str
    unit: str
    """The unit of maps and sentences, such as "minutes"."""
    per_unit: float = 1
    """How many of the column's own units that is."""
    is_more_better: bool = False
    precision: float = 0
    """A difference of up to this may come from rounding alone."""
    settings: tuple[str, ...] = ()
    """Whatever else the figure's meaning depends on, such as "with competition"."""


def time_measure(title: str) -> Measure:
    return Measure("duration_s", title, "minutes", 60, precision=ROUNDING_S_OR_M)


class OriginFigures(NamedTuple):
    origins: MappedPoints
    rows: Array
    """The positions of the origins that are left in the table. The next two go by these."""
    values: Array
    """NaN where there is no answer."""
    other_columns: dict[str, Any]
    measure: Measure
    places: list[tuple[MappedPoints, Array]]
    """Each group of places, with the positions of those that count."""
    limit: float = math.inf
    """The value up to which an origin counts as covered."""
    depends_on_others: bool = False
    """Whether an origin can gain by the loss of others, as when they compete for places."""
