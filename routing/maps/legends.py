"""Sorting values into the classes that a map colours, and wording those."""

from itertools import pairwise
from math import isnan
from typing import NamedTuple

import numpy as np

from routing.maps.cells import neighbours
from routing.support.arrays import Array

NO_CLASS = -1
HUE_COUNT = 10
"""As many as `HUES` in static/studies.js."""

_MOST_CLASSES = 7
_NEIGHBOURS = 6


class Classes(NamedTuple):
    of_rows: Array
    captions: list[str]
    is_ordered: bool
    """Whether they are shades of one scale, or else hues."""


def figure(value: float) -> str:
    """With three digits, but with all that come before the point."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def travel_texts(durations_s: Array, distances_m: Array) -> list[str]:
    """Each as "4.5 min · 380 m", as far as it is known."""
    minutes = ("" if isnan(own) else f"{own / 60:.1f} min" for own in durations_s.tolist())
    metres = ("" if isnan(own) else f"{own:,.0f} m" for own in distances_m.tolist())
    return [" · ".join(filter(None, both)) for both in zip(minutes, metres, strict=True)]


def graded(values: Array) -> Classes:
    """About equally many in each class, between round numbers. Zero stands apart from more."""
    is_known = np.isfinite(values)
    known = values[is_known]
    lows = np.unique(known)
    captions = list(map(figure, lows[: _MOST_CLASSES + 1]))
    if len(lows) > _MOST_CLASSES or len(set(captions)) < len(captions):
        has_zero = bool(lows[0] == 0)
        bounds = _round_quantiles(known[known > 0] if has_zero else known, _MOST_CLASSES - has_zero)
        captions = ["0"] * has_zero + _ranges(bounds, bool((known % 1 == 0).all()))
        lows = np.append([0] * has_zero, bounds[:-1])
    return Classes(
        np.where(is_known, lows.searchsorted(values, "right") - 1, NO_CLASS), captions, True
    )


def hues_apart(points_deg: Array, groups: Array, group_count: int) -> Array:
    """By group of points, a hue that the groups beside it do not have, as far as there are hues."""
    if group_count <= HUE_COUNT:
        return np.arange(group_count)
    beside: list[list[int]] = [[] for _ in range(group_count)]
    others = groups[neighbours(points_deg, _NEIGHBOURS)[1]]
    for pair in np.unique(groups[:, None] * group_count + others).tolist():
        group, other = sorted(divmod(pair, group_count), reverse=True)
        if other < group:
            beside[group].append(other)
    hues: list[int] = []
    for group, earlier in enumerate(beside):
        taken = [hues[other] for other in earlier]
        in_turn = ((group + shift) % HUE_COUNT for shift in range(HUE_COUNT))
        hues.append(min(in_turn, key=taken.count))
    return np.array(hues)


def _round_quantiles(values: Array, count: int) -> list[float]:
    """The least value, some round ones that part the values evenly, and the greatest."""
    low, *inner, high = np.quantile(values, np.linspace(0, 1, count + 1), method="nearest").tolist()
    for digits in (2, 3):
        rounded = sorted({float(f"{value:.{digits}g}") for value in inner})
        rounded = [value for value in rounded if low < value <= high]
        if 2 * len(rounded) >= len(inner):
            break
    return [low, *rounded, high]


def _ranges(bounds: list[float], are_whole: bool) -> list[str]:
    """A class holds its lower bound, and only the last its upper one."""
    captions = []
    for position, (low, high) in enumerate(pairwise(bounds), 2):
        last = high - 1 if are_whole and position < len(bounds) else high
        captions.append(" – ".join(dict.fromkeys(map(figure, (low, last)))))
    return captions
