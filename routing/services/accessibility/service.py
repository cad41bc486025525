"""How many opportunities each origin has within some times."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError, one_of, quoted
from routing.network.changes.selection import named_rows
from routing.services.isochrone.result import checked_minutes
from routing.services.result_tables import Accessibility
from routing.snapping.snapped_points import Located, both_rows, locate
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.trips.batches import MAX_LANES
from routing.trips.tallies import DECAYS, EXPONENTIAL, STEP, Sums
from routing.trips.within import collect_within


class _Opportunities(NamedTuple):
    """Collects the sums of the origins' snaps."""

    weights: Array
    """A column for each snap of the places."""
    limits_s: Array
    decay: int
    rates: Array
    lists_trips: bool = False

    def new_tally(self, side: int, origins: Array, targets: Array, most_trips: int) -> Sums:
        weights = self.weights.take(targets, axis=1)
        totals = np.zeros((len(weights), len(self.limits_s), len(origins)))
        return Sums(
            side, weights, self.limits_s, self.decay, self.rates, np.empty(MAX_LANES), totals
        )

    def take(self, tally: Sums, origins: Array) -> tuple[Array, Array]:
        """Some snaps, and their sums by weight, limit and snap."""
        met = np.flatnonzero(tally.totals.any(axis=(0, 1)))
        return origins[met], tally.totals.take(met, axis=2)


def accessibility(
    context: QueryContext,
    origins: Any,
    places: Any,
    weights: Any,
    minutes: Any,
    decay: str,
    half_life_minutes: float | None,
    workers: ThreadExecutor,
) -> Accessibility:
    limits, rows = checked_minutes(minutes), both_rows(origins, places)
    kind = DECAYS.index(one_of("decay", decay, DECAYS))
    columns = _weight_columns(places, len(rows[1]), weights)
    limits_s = 60 * np.array(limits)
    rates = 1 / limits_s
    if half_life_minutes is not None:
        if kind != EXPONENTIAL or not (
            isinstance(half_life_minutes, Real) and float(half_life_minutes) > 0
        ):
            raise InputError(
                "half_life_minutes must be above 0, and goes with decay='exponential'."
            )
        rates[:] = math.log(2) / (60 * half_life_minutes)

    starts, ends = locate(context, origins, places, rows)
    _report_lost_places(ends)
    of_snaps, snap_count = columns.to_numpy()[ends.ends.rows].T.copy(), len(starts.ends.rows)
    collector = _Opportunities(of_snaps, limits_s, kind, rates)
    totals = np.zeros((len(of_snaps), len(limits), snap_count))
    for snaps, own in collect_within(context, starts, ends, limits_s[-1], collector, workers):
        totals[:, :, snaps] += own
    totals[:, :, starts.ends.rows[len(starts) :]] += totals[:, :, len(starts) :]  # where they moved
    names = [int(limit) if limit.is_integer() else limit for limit in limits]
    labels: list[Any] = (
        names
        if len(columns.columns) == 1
        else [f"{name}_{limit}" for name in columns for limit in names]
    )
    fading = "" if kind == STEP else f", with {DECAYS[kind]} decay"
    titles = [
        (f"{str(name)[:1].upper()}{str(name)[1:]} within {limit} min{fading}", str(name))
        for name in columns
        for limit in names
    ]
    sums = dict(zip(labels, totals.reshape(len(labels), -1)[:, : len(starts)], strict=True))
    return Accessibility.of(sums, titles, starts.ends, starts.side.moved, ends.ends, origins)


def _report_lost_places(places: Located) -> None:
    """The result has no row that could tell of them."""
    if not (errors := places.ends.errors):
        return
    first = errors[min(errors)]
    if len(errors) == len(places):  # zeros would pass for an answer
        raise type(first)(f"None of the places is on the network. The first: {first}")
    notice(
        f"Places that are not on the network, and count for nobody: {len(errors):,} of "
        f"{len(places):,}. The first: {first}"
    )


def _weight_columns(places: Any, count: int, weights: Any) -> pd.DataFrame:
    """With no weights, each place counts once."""
    if weights is None:
        return pd.DataFrame({"places": np.ones(count)})
    names = [weights] if isinstance(weights, str) else weights
    names = names.tolist() if isinstance(names, pd.Index) else names
    if isinstance(names, list | tuple) and names and all(isinstance(name, str) for name in names):
        known = list(getattr(places, "columns", []))
        if missing := [name for name in names if known.count(name) != 1]:
            raise InputError(
                f"The places need one column {quoted(missing[0])}. They have {quoted(known)}."
            )
        table = pd.DataFrame(places[list(dict.fromkeys(names))])
    elif hasattr(weights, "iloc"):
        table = weights.to_frame(weights.name or "weight") if weights.ndim == 1 else weights
        if hasattr(places, "iloc") and not table.index.equals(places.index):
            if not (table.index.is_unique and places.index.isin(table.index).all()):
                raise InputError(
                    "The index of weights does not name each place once. Give it the places' "
                    "index, or give a list in their order."
                )
            table = table.reindex(places.index)
    else:
        table = pd.DataFrame({"weight": list(weights) if np.ndim(weights) == 1 else []})
    if len(table) != count or table.columns.empty:
        raise InputError(
            f"weights is {quoted(weights)}. Give a column's name, "
            f"or a number for each of the {count:,} places. Time limits go in minutes=."
        )
    table = table.apply(pd.to_numeric, errors="coerce").astype(float)
    if (is_bad := ~np.isfinite(table.to_numpy()).all(axis=1)).any():
        raise InputError(
            f"The places {named_rows(table.index, is_bad)} have a weight that is missing or no "
            "number. Give 0 for none."
        )
    return table
