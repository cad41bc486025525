"""Sorting values into the classes that a thematic map colours, and their captions."""

from collections.abc import Callable
from itertools import pairwise
from math import isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from routing.maps.location_shapes import nearest_neighbours
from routing.support.arrays import Array

NO_CLASS = -1
HUE_COUNT = 10
"""The length of `HUES` in static/choropleth.js."""

_MAX_CLASSES = 7
_NEIGHBOUR_COUNT = 6  # two groups touch if one has a point among this many nearest to the other's


class ColourClasses(NamedTuple):
    """The classes of a map, each of which gets a colour."""

    class_by_row: Array
    """The class of each value, or NO_CLASS."""
    captions: list[str]
    """What the legend calls each class."""
    is_ordered: bool
    """Whether they are shades of one scale, or else hues."""


def format_figure(value: float) -> str:
    """A number with three significant digits, but with all that come before the point."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def format_difference(value: float) -> str:
    """As `format_figure`, with a sign unless it is 0."""
    sign = "+" if value > 0 else "−" if value < 0 else ""
    return sign + format_figure(abs(value))


def value_texts(values: Array, text_of: Callable[[float], str], missing: str) -> Array:
    """A text for each value, or `missing` where it is not finite. Equal values share one call."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [text_of(value) if np.isfinite(value) else missing for value in distinct]
    return np.asarray(np.array(texts, object)[codes])


def travel_texts(durations_s: Array, distances_m: Array) -> list[str]:
    """Each trip as a text such as "4.5 min · 380 m", without the figures that are NaN."""
    minutes = ("" if isnan(time_s) else f"{time_s / 60:.1f} min" for time_s in durations_s.tolist())
    metres = ("" if isnan(length_m) else f"{length_m:,.0f} m" for length_m in distances_m.tolist())
    return [" · ".join(filter(None, both)) for both in zip(minutes, metres, strict=True)]


def quantile_classes(values: Array) -> ColourClasses:
    """Classes that hold about equally many values each, between round numbers.

    If there are few distinct values, each gets a class. If the least is zero, it gets its own.
    """
    is_known = np.isfinite(values)
    finite_values = values[is_known]
    lower_bounds = np.unique(finite_values)
    captions = list(map(format_figure, lower_bounds[: _MAX_CLASSES + 1]))
    if len(lower_bounds) > _MAX_CLASSES or len(set(captions)) < len(captions):
        are_whole = bool((finite_values % 1 == 0).all())
        if lower_bounds[0] == 0:
            bounds = _round_quantiles(finite_values[finite_values > 0], _MAX_CLASSES - 1)
            lower_bounds = np.array([0, *bounds[:-1]])
            captions = ["0", *_range_captions(bounds, are_whole)]
        else:
            bounds = _round_quantiles(finite_values, _MAX_CLASSES)
            lower_bounds = np.array(bounds[:-1])
            captions = _range_captions(bounds, are_whole)
    class_by_row = np.where(is_known, lower_bounds.searchsorted(values, "right") - 1, NO_CLASS)
    return ColourClasses(class_by_row, captions, is_ordered=True)


def distinct_hues(points_deg: Array, groups: Array, group_count: int) -> Array:
    """A hue for each group of points, which differs from its neighbours' as far as hues last.

    `groups` has each point's group, from 0 up to `group_count`.
    """
    if group_count <= HUE_COUNT:
        return np.arange(group_count)
    # Colour greedily: each group takes the hue that its earlier neighbours use least.
    earlier_neighbours: list[list[int]] = [[] for _ in range(group_count)]
    others = groups[nearest_neighbours(points_deg, _NEIGHBOUR_COUNT)[1]]
    for pair in np.unique(groups[:, None] * group_count + others).tolist():
        group, other = sorted(divmod(pair, group_count), reverse=True)
        if other < group:
            earlier_neighbours[group].append(other)
    hues: list[int] = []
    for group, earlier in enumerate(earlier_neighbours):
        taken = [hues[other] for other in earlier]
        candidates = ((group + shift) % HUE_COUNT for shift in range(HUE_COUNT))
        hues.append(min(candidates, key=taken.count))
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


def _range_captions(bounds: list[float], are_whole: bool) -> list[str]:
    """Captions such as "10 – 19". Only the last class includes its upper bound."""
    captions = []
    for index, (low, high) in enumerate(pairwise(bounds)):
        is_last_class = index == len(bounds) - 2
        last = high - 1 if are_whole and not is_last_class else high
        captions.append(" – ".join(dict.fromkeys(map(format_figure, (low, last)))))
    return captions
