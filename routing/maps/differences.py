"""A page of before and after: two maps that share their classes, and a map of the difference.

`static/differences.js` draws the third.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

from routing.maps.changes import Mark
from routing.maps.content import thematic_content
from routing.maps.extents import outer_corners
from routing.maps.legends import (
    NO_CLASS,
    ColourClasses,
    format_difference,
    format_figure,
    quantile_classes,
    value_texts,
)
from routing.maps.location_shapes import MapLocations
from routing.maps.packing import pack, pack_shapes, pack_texts
from routing.maps.page import Page
from routing.maps.scenes import Scene, shape_bounds
from routing.maps.thematic import MapContext, Texts, cells_scene, flows_scene
from routing.network.model import Network
from routing.support.arrays import Array

_TITLES = ("Before", "After", "Difference")
_RAMP_OF_OUTCOME = {"gains": "better", "less": "better", "loses": "worse", "more": "worse"}
_STEP_COUNT = 3  # the shades of each ramp in differences.js
_EVEN_QUANTILES = (1 / 3, 2 / 3)
_FLOW_QUANTILES = (0.6, 0.9)  # Most roads change by little, and the few others matter.
_MIN_MARGIN_DEG = 0.01


class Figures(NamedTuple):
    """The columns of a comparison, in the unit of the map."""

    before: Array
    after: Array
    difference: Array
    outcomes: Array
    unit: str
    tolerance: float
    """What the legend gives as the width of the class of no change, unless it is 0."""

    @classmethod
    def of(cls, table: pd.DataFrame, unit: str, per_unit: float, tolerance: float) -> "Figures":
        before, after, difference = table[["before", "after", "difference"]].to_numpy(float).T
        in_unit = before / per_unit, after / per_unit, difference / per_unit
        return cls(*in_unit, table["outcome"].to_numpy(object), unit, tolerance / per_unit)


def cell_scenes(
    origins: MapLocations,
    figures: Figures,
    leads: Sequence[Sequence[str]],
    places: tuple[MapLocations, MapLocations],
) -> list[Scene]:
    """The three scenes for origins. `places` are those before and those after."""
    shared = quantile_classes(np.append(figures.before, figures.after))
    before, after = (
        shared._replace(class_by_row=half) for half in np.split(shared.class_by_row, 2)
    )
    differences, shades = difference_classes(figures, _EVEN_QUANTILES)
    tips = _cell_tips(figures)
    old_places, new_places = places
    scenes = [
        cells_scene(origins, before, tips, old_places),
        cells_scene(origins, after, tips, new_places),
        cells_scene(origins, differences, tips, new_places),
    ]
    for scene, title, lead in zip(scenes, _TITLES, leads, strict=True):
        scene |= {"title": title, "lead": lead, "unit": figures.unit, "missing": "No value"}
    unit = f"Difference in {figures.unit}, where blue is better"
    scenes[2] |= {"kind": "cell differences", "unit": unit, "shades": shades}
    return scenes


def flow_scenes(
    edges: Any, figures: Figures, leads: Sequence[Sequence[str]], saturations: Array | None
) -> list[Scene]:
    """The three scenes for edges. `saturations` has a row for before and one for after."""
    sides = figures.before, figures.after
    scenes = [
        flows_scene(edges, amounts, figures.unit, figures.unit, saturation)[0]
        for amounts, saturation in zip(
            sides, (None, None) if saturations is None else saturations, strict=True
        )
    ]
    max_amount = float(np.abs(sides).max(initial=0))
    scenes = [scene | {"max_amount": max_amount} for scene in scenes]

    classes, shades = difference_classes(figures, _FLOW_QUANTILES)
    amounts = np.where(figures.outcomes == "unchanged", 0, figures.difference)
    is_used = (figures.before != 0) | (figures.after != 0)
    scene, drawn = flows_scene(edges, amounts, figures.unit, figures.unit, is_shown=is_used)
    rows = zip(figures.difference[drawn], figures.before[drawn], figures.after[drawn], strict=True)
    scene |= {
        "kind": "flow differences",
        "unit": f"Difference in {figures.unit}",
        "class": pack(classes.class_by_row[drawn]),
        "captions": classes.captions,
        "shades": shades,
        "tips": pack_texts(
            f"{format_difference(difference)} ({format_figure(before)} → {format_figure(after)})"
            for difference, before, after in rows
        ),
    }
    headings = zip([*scenes, scene], _TITLES, leads, strict=True)
    return [scene | {"title": title, "lead": lead} for scene, title, lead in headings]


def before_and_after_page(
    scenes: list[Scene], marks: list[Mark], title: str, context: MapContext, earlier: Network
) -> Page:
    """The scenes side by side, each with the marks. `earlier` is the network before the change."""
    lines = np.fromiter((_as_line(mark.shape) for mark in marks), object, len(marks))
    low, high = outer_corners([scene["bounds"] for scene in scenes])
    # The view takes in a change nearby, but is not given up for one that lies far away.
    margin_deg = max(_MIN_MARGIN_DEG, (high - low).max())
    surroundings = shapely.box(*(low - margin_deg)[::-1], *(high + margin_deg)[::-1])
    if (is_near := shapely.within(lines, surroundings)).any():
        south, west, north, east = shape_bounds(lines[is_near])
        low, high = np.minimum(low, (south, west)), np.maximum(high, (north, east))
    shared: Scene = {"bounds": [*low.tolist(), *high.tolist()]}
    if marks:
        codes, changes = pd.factorize(np.array([mark.change for mark in marks]))
        shared["changes"] = {
            "lines": pack_shapes(lines, [mark.name for mark in marks], (low[1] + high[1]) / 2),
            "change": pack(codes),
            "changes": changes.tolist(),
            "is_thematic": True,
        }
    scenes = [scene | shared for scene in scenes]
    assert context.network is not None
    is_one_profile = earlier.about.profile == context.network.about.profile
    users_title = context.title or (None if is_one_profile else title)
    content = thematic_content(scenes[0], context.network, title, users_title)
    return Page(content._replace(scenes=scenes, notices=context.notices), context.tiles)


def difference_classes(
    figures: Figures, quantiles: Sequence[float]
) -> tuple[ColourClasses, list[tuple[str, int]]]:
    """Classes from the greatest fall to the greatest rise, and the ramp and the step of each.

    Gains and losses of one size get the same step. No change is always a class of its own.
    """
    difference, outcomes = figures.difference, figures.outcomes
    has_changed = np.isin(outcomes, list(_RAMP_OF_OUTCOME))
    sizes = np.abs(difference[has_changed])
    bounds = np.unique(np.quantile(sizes, quantiles, method="lower")) if len(sizes) else sizes
    bounds = bounds[bounds < sizes.max(initial=0)]
    # With fewer bounds than usual the palest shades are left out, as they are the hardest to see.
    steps = bounds.searchsorted(np.abs(difference)) + _STEP_COUNT - 1 - len(bounds)

    def ranges(has_sign: Array, step_order: range) -> list[tuple[Array, str, tuple[str, int]]]:
        members = ((step, has_changed & has_sign & (steps == step)) for step in step_order)
        return [
            (rows, _range_caption(difference[rows]), (_RAMP_OF_OUTCOME[outcomes[rows][0]], step))
            for step, rows in members
            if rows.any()
        ]

    within = f" (within ±{format_figure(figures.tolerance)})" if figures.tolerance else ""
    classes = [
        *ranges(difference < 0, range(_STEP_COUNT)[::-1]),
        (outcomes == "unchanged", f"No change{within}", ("unchanged", 0)),
        *ranges(difference > 0, range(_STEP_COUNT)),
    ]
    for outcome, caption in (
        ("cut off", "Cut off"),
        ("connected", "Newly connected"),
        ("no answer", "No value"),
    ):
        if (rows := outcomes == outcome).any():
            classes.append((rows, caption, (outcome, 0)))
    members, captions, shades = map(list, zip(*classes, strict=True))
    class_by_row = np.select(members, range(len(classes)), NO_CLASS)
    return ColourClasses(class_by_row, captions, is_ordered=True), shades


def _as_line(shape: Any) -> Any:
    """A point is drawn as a line of no length, with round ends."""
    return shapely.LineString([shape, shape]) if isinstance(shape, shapely.Point) else shape


def _range_caption(differences: Array) -> str:
    ends = differences.min(), differences.max()
    return " to ".join(dict.fromkeys(map(format_difference, ends)))


def _cell_tips(figures: Figures) -> list[Texts]:
    def texts(caption: str, values: Array, format_value: Any) -> Array:
        def text_of(value: float) -> str:
            return f"{caption}: {format_value(value)} {figures.unit}"

        return value_texts(values, text_of, f"{caption}: no value")

    outcome_texts = texts("Difference", figures.difference, format_difference)
    for outcome, text in (("unchanged", "No change"), ("cut off", "Cut off"), ("no answer", "")):
        outcome_texts[figures.outcomes == outcome] = text
    return [
        texts("Before", figures.before, format_figure),
        texts("After", figures.after, format_figure),
        outcome_texts,
    ]
