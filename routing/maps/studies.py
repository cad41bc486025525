"""The maps of an analyst's questions: choropleths, catchments, flows and places."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

from routing.importers.osm.driving_side import keeps_left
from routing.maps.cells import Spots
from routing.maps.content import study_content
from routing.maps.legends import HUE_COUNT, NO_CLASS, Classes, figure, graded, hues_apart
from routing.maps.packing import pack, pack_shapes, pack_texts
from routing.maps.page import Page
from routing.maps.scenes import MAX_EXPLORED_EDGES, MAX_SPOTS, Scene, even_sample, shape_bounds
from routing.network.model import Network
from routing.support.arrays import Array
from routing.support.sphere import E7

Texts = Sequence[str] | Array


class Setting(NamedTuple):
    """What a map says beside its subject, and what it lies on."""

    network: Network | None
    """Without one, there is no base map."""
    title: str | None
    """The user's own."""
    notices: Sequence[str]
    tiles: bool


def choropleth(
    origins: Spots,
    values: Array,
    measure: str,
    unit: str,
    setting: Setting,
    places: Spots | None = None,
    tips: Sequence[Texts] = (),
) -> Page:
    """Origins shaded by a value each. `tips` are further rows of the tooltip, each by origin."""
    known = values[np.isfinite(values)]
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [f"{figure(value)} {unit}" if np.isfinite(value) else "No value" for value in distinct]
    scene = _cells_scene(origins, graded(values), [np.array(texts, object)[codes], *tips], places)
    lead = ["median ", figure(np.median(known))] if len(known) else ["", "no values"]
    scene |= {
        "title": f"{len(values):,} origins",
        "unit": unit,
        "lead": lead,
        "missing": "No value",
    }
    return _page(scene, measure, setting)


def catchments(
    origins: Spots, places: Spots, nearest: Array, tips: Sequence[Texts], setting: Setting
) -> Page:
    """Origins in the colour of their nearest place, given by its row, or NO_CLASS for none."""
    is_served = nearest != NO_CLASS
    used, groups = np.unique(nearest[is_served], return_inverse=True)
    hues = np.full(len(places.labels), NO_CLASS)
    hues[used] = hues_apart(origins.points_deg[is_served], groups, len(used))
    captions = [str(places.labels[row]) for row in used] if len(used) <= HUE_COUNT else []
    classes = Classes(np.where(is_served, hues[nearest], NO_CLASS), captions, is_ordered=False)
    scene = _cells_scene(origins, classes, tips, places, hues) | {
        "title": f"Catchments of {len(used):,} of {len(hues):,} places",
        "unit": "nearest place",
        "lead": ["origins ", f"{len(nearest):,}"],
        "missing": "Reaches no place",
    }
    return _page(scene, "The nearest place to each origin", setting)


def places_map(places: Any, title: str, network: Network, *, tiles: bool = False) -> Page:
    """The points of `Router.places`."""
    points_deg = shapely.get_coordinates(places.geometry.array)[:, ::-1]
    spots = Spots(points_deg, named(places.index, places["name"]))
    scene = _cells_scene(Spots(np.zeros((0, 2)), []), graded(np.zeros(0)), [], spots)
    scene |= {"title": "Places", "unit": "", "lead": ["", f"{len(places):,}"], "missing": ""}
    return _page(scene, title, Setting(network, title, [], tiles))


def flow_map(edges: Any, amounts: Array, measure: str, setting: Setting) -> Page:
    """Rows of `Router.edges`, each as wide as its amount, and beside the other direction."""
    lines = np.asarray(edges.geometry.to_crs(4326).array)
    sizes = np.where(np.isfinite(amounts) & ~shapely.is_missing(lines), np.abs(amounts), 0)
    loaded = np.flatnonzero(sizes)
    drawn = loaded[np.argsort(sizes[loaded], kind="stable")][-MAX_EXPLORED_EDGES:]
    bounds = shape_bounds(lines[drawn] if len(drawn) else lines)
    middle_deg = np.reshape(bounds, (2, 2)).mean(axis=0)
    names = edges["name"].iloc[drawn].fillna("") if "name" in edges else [""] * len(drawn)
    grain = 10.0 ** (np.floor(np.log10(sizes.max(initial=0) or 1)) - 8)
    note = "" if len(drawn) else f"No road has any {measure}."
    if len(drawn) < len(loaded):
        note = f"The map shows the {len(drawn):,} busiest of {len(loaded):,} edges."
    scene = {
        "kind": "flows",
        "title": f"Roads by {measure}",
        "unit": f"{measure} in each direction",
        "lines": pack_shapes(lines[drawn], names, middle_deg[1]),
        "edge": pack(edges.index.to_numpy()[drawn]),
        "amount": pack(np.rint(amounts[drawn] / grain)),
        "grain": grain,
        "keeps_left": bool(keeps_left(np.rint(middle_deg[None] * E7).astype(np.int64))[0]),
        "bounds": bounds,
        "note": note,
    }
    return _page(scene, "Demand on its best routes", setting)


def named(ids: Sequence[Any], names: Sequence[Any]) -> list[str]:
    """Each id, behind its name if it has one."""
    return [
        f"{name} ({own})" if isinstance(name, str) and name and name != own else str(own)
        for own, name in zip(ids, names, strict=True)
    ]


def _page(scene: Scene, title: str, setting: Setting) -> Page:
    scene["note"] = " ".join([*setting.notices, scene["note"]]).strip()
    return Page(study_content(scene, setting.network, title, setting.title), setting.tiles)


def _cells_scene(
    origins: Spots,
    classes: Classes,
    tips: Sequence[Texts],
    places: Spots | None,
    place_hues: Array | None = None,
) -> Scene:
    places = places or Spots(np.zeros((0, 2)), [])
    rows, origin_note = even_sample(np.flatnonzero(origins.is_known), MAX_SPOTS, "origins")
    marked, place_note = even_sample(np.flatnonzero(places.is_known), MAX_SPOTS, "places")
    shapes, marks = origins.shapes(rows), shapely.points(places.points_deg[marked, ::-1])
    # An origin that is off the network may lie anywhere on Earth.
    views = shapes[classes.of_rows[rows] != NO_CLASS], marks, shapes
    bounds = shape_bounds(next((view for view in views if len(view)), shapes))
    near_lon = (bounds[1] + bounds[3]) / 2
    return {
        "kind": "cells",
        "origins": pack_shapes(shapes, _taken(origins.labels, rows), near_lon),
        "class": pack(classes.of_rows[rows]),
        "captions": classes.captions,
        "is_ordered": classes.is_ordered,
        "tips": [pack_texts(_taken(texts, rows)) for texts in tips],
        "places": pack_shapes(marks, _taken(places.labels, marked), near_lon),
        "place_class": None if place_hues is None else pack(place_hues[marked]),
        "bounds": bounds,
        "note": f"{origin_note} {place_note}".strip(),
    }


def _taken(values: Sequence[Any] | Array, rows: Array) -> Array:
    return np.fromiter(values, object, len(values))[rows]
