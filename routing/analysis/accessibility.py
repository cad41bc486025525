"""How many opportunities each origin has within some times."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.analysis.within import TripTable, collect_within
from routing.arrays import Array
from routing.changes.selection import named_rows
from routing.errors import InputError, one_of, quoted
from routing.jit import inline, kernel, pinned, unsigned
from routing.progress import notice
from routing.query.job import Job
from routing.query.located import Located, both_rows, locate
from routing.query.workers import Threads
from routing.results.isochrone import checked_minutes
from routing.results.studies import Accessibility
from routing.search.bounds import FORWARD

DECAYS = ("step", "linear", "exponential")

_STEP, _LINEAR = range(2)


class _Sums(NamedTuple):
    origin_of_snap: Array
    weights: Array
    """A row for each snap of the places."""
    limits_s: Array
    decay: int
    rates: Array
    """By limit, per second, for a decay."""
    needs_lengths: bool = False

    def __call__(self, tables: Iterator[TripTable]) -> tuple[Array, Array]:
        """Some origins, and their sums by weight and limit."""
        shape = len(self.origin_of_snap), self.weights.shape[1], len(self.limits_s)
        totals, is_met, sums = np.zeros(shape), np.zeros(shape[0], bool), pinned(self)
        for side, lanes, rows, ways in tables:
            _add_up(sums, side, lanes, rows, ways.duration, np.empty((2, len(lanes))), totals)
            is_met[self.origin_of_snap[lanes if side == FORWARD else rows]] = True
        return np.flatnonzero(is_met), totals[is_met]


def accessibility(
    job: Job,
    origins: Any,
    places: Any,
    weights: Any,
    minutes: Any,
    decay: str,
    half_life_minutes: float | None,
    workers: Threads,
) -> Accessibility:
    limits, rows = checked_minutes(minutes), both_rows(origins, places)
    kind = DECAYS.index(one_of("decay", decay, DECAYS))
    columns = _weight_columns(places, len(rows[1]), weights)
    limits_s = 60 * np.array(limits)
    rates = 1 / limits_s
    if half_life_minutes is not None:
        if kind in (_STEP, _LINEAR) or not (
            isinstance(half_life_minutes, Real) and float(half_life_minutes) > 0
        ):
            raise InputError(
                "half_life_minutes must be above 0, and goes with decay='exponential'."
            )
        rates[:] = math.log(2) / (60 * half_life_minutes)

    starts, ends = locate(job, origins, places, rows)
    _report_lost_places(ends)
    sums = _Sums(starts.ends.rows, columns.to_numpy()[ends.ends.rows].copy(), limits_s, kind, rates)
    totals = np.zeros((len(starts), len(columns.columns), len(limits)))
    for met, own in collect_within(job, starts, ends, limits_s[-1], sums, workers):
        totals[met] += own
    names = [int(limit) if limit.is_integer() else limit for limit in limits]
    labels: list[Any] = (
        names
        if len(columns.columns) == 1
        else [f"{name}_{limit}" for name in columns for limit in names]
    )
    fading = "" if kind == _STEP else f", with {DECAYS[kind]} decay"
    titles = [
        (f"{str(name)[:1].upper()}{str(name)[1:]} within {limit} min{fading}", str(name))
        for name in columns
        for limit in names
    ]
    table = pd.DataFrame(totals.reshape(len(starts), len(labels)), columns=labels)
    return Accessibility.of(table, titles, starts.ends, starts.side.moved, ends.ends, origins)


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


@kernel
def _add_up(
    sums: _Sums,
    side: int,
    lanes: Array,
    rows: Array,
    durations_s: Array,
    spare: Array,
    totals: Array,
) -> None:
    """`spare` has two rows of lanes. Every loop along lanes is simple enough to be vectorized."""
    width, shares, by_lane = unsigned(len(lanes)), spare[0], spare[1]
    for limit in range(len(sums.limits_s)):
        for column in range(sums.weights.shape[1]):
            for lane in range(width):
                by_lane[lane] = 0 if side == FORWARD else sums.weights[lanes[lane], column]
            for row in range(len(rows)):
                _fade(sums, limit, durations_s[row * len(lanes) :], shares)
                if side == FORWARD:
                    weight = sums.weights[rows[row], column]
                    for lane in range(width):
                        by_lane[lane] += shares[lane] * weight
                else:
                    total = 0.0
                    for lane in range(width):
                        total += shares[lane] * by_lane[lane]
                    totals[sums.origin_of_snap[rows[row]], column, limit] += total
            for lane in range(width if side == FORWARD else unsigned(0)):
                totals[sums.origin_of_snap[lanes[lane]], column, limit] += by_lane[lane]


@inline
def _fade(sums: _Sums, limit: int, durations_s: Array, shares: Array) -> None:
    """How much of a place counts after each of these times."""
    limit_s, rate = sums.limits_s[limit], sums.rates[limit]
    if sums.decay in (_STEP, _LINEAR):
        slope = rate * (sums.decay == _LINEAR)
        for lane in range(unsigned(len(shares))):
            shares[lane] = 1 - slope * durations_s[lane] if durations_s[lane] <= limit_s else 0.0
    else:
        for lane in range(unsigned(len(shares))):
            shares[lane] = (
                math.exp(-rate * durations_s[lane]) if durations_s[lane] <= limit_s else 0.0
            )
