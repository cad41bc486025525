"""Thematic maps: choropleths, catchments, flows and places.

`static/choropleth.js` draws the scenes of the kind "cells", and `static/flows.js` the flows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import shapely

from routing.importers.osm.driving_side import keeps_left
from routing.maps.changes import changes_around
from routing.maps.content import thematic_content
from routing.maps.legends import (
    HUE_COUNT,
    NO_CLASS,
    ColourClasses,
    distinct_hues,
    format_figure,
    quantile_classes,
    value_texts,
)
from routing.maps.location_shapes import MapLocations
from routing.maps.nouns import capitalized, weighted_quantiles
from routing.maps.packing import pack, pack_shapes, pack_texts
from routing.maps.page import Page
from routing.maps.scenes import MAX_EXPLORED_EDGES, MAX_LOCATIONS, Scene, even_sample, shape_bounds
from routing.network.model import Network
from routing.network.weights import Weights
from routing.support.arrays import Array
from routing.support.sphere import E7

Texts = Sequence[str] | Array

_MAX_SATURATION = 1e6  # As a percentage, this still fits into 32 bits.


class ResultNetwork(Protocol):
    """The network that a result was found on, as a `NetworkView` has it."""

    @property
    def network(self) -> Network: ...
    @property
    def weights(self) -> Weights | None: ...


class MapContext(NamedTuple):
    """What a thematic map needs beside its data."""

    network: Network | None
    """The network for the base map, or None for no base map."""
    title: str | None
    """The title that the user gave, if any."""
    notices: Sequence[str]
    tiles: bool
    """Whether to show OpenStreetMap's own map beneath."""
    weights: Weights | None = None
    """From these the map tells which roads were changed."""

    @classmethod
    def of(
        cls, view: ResultNetwork | None, title: str | None, notices: Sequence[str], tiles: bool
    ) -> "MapContext":
        """A table of edges has no `view` once it has been pickled, and can still be drawn."""
        if view is None:
            return cls(None, title, notices, tiles)
        return cls(view.network, title, notices, tiles, view.weights)


def choropleth(
    origins: MapLocations,
    values: Array,
    measure: str,
    unit: str,
    context: MapContext,
    places: MapLocations | None = None,
    tips: Sequence[Texts] = (),
) -> Page:
    """A map of origins, each shaded by its value.

    `measure` is the default title, and `unit` follows each value. Each of the `tips` is a further
    row of the tooltip, with a text for each origin.
    """
    tips = [value_texts(values, lambda value: f"{format_figure(value)} {unit}", "No value"), *tips]
    scene = cells_scene(origins, quantile_classes(values), tips, places) | {
        "title": _head_count(origins),
        "unit": unit,
        "lead": _median_lead(origins, values, unit),
        "missing": "No value",
    }
    return _page(scene, measure, context)


def catchments(
    origins: MapLocations,
    places: MapLocations,
    nearest: Array,
    tips: Sequence[Texts],
    context: MapContext,
) -> Page:
    """A map of origins, each in the colour of its nearest place.

    `nearest` has that place's row for each origin, or NO_CLASS. `tips` are as for `choropleth`.
    """
    is_served = nearest != NO_CLASS
    used, groups = np.unique(nearest[is_served], return_inverse=True)
    hues = np.full(len(places.labels), NO_CLASS)
    hues[used] = distinct_hues(origins.points_deg[is_served], groups, len(used))
    captions = [str(places.labels[row]) for row in used] if len(used) <= HUE_COUNT else []
    classes = ColourClasses(
        np.where(is_served, hues[nearest], NO_CLASS), captions, is_ordered=False
    )
    scene = cells_scene(origins, classes, tips, places, hues) | {
        "title": f"Catchments of {len(used):,} of {len(hues):,} {places.noun.many}",
        "unit": f"nearest {places.noun.one}",
        "lead": ["", _head_count(origins)],
        "missing": f"Reaches no {places.noun.one}",
        "hues_caption": (
            f"{capitalized(origins.noun.many)}, in the colour of their nearest {places.noun.one}"
        ),
    }
    return _page(scene, f"The nearest {places.noun.one} to each {origins.noun.one}", context)


def sites_map(
    origins: MapLocations,
    sites: MapLocations,
    existing: MapLocations | None,
    site_of_origin: Array,
    is_served: Array,
    tips: Sequence[Texts],
    captions: Scene,
    context: MapContext,
) -> Page:
    """A map of new sites and existing places, each in the colour of the origins that it serves.

    `site_of_origin` is a row of `sites`, or NO_CLASS. Any other origin that `is_served` belongs to
    the existing places. `captions` has the scene's `lead` and `missing`.
    """
    site_count, marks = len(sites.labels), joined_locations(sites, existing)
    names = [f"Existing {marks.noun.many}"] if existing else []
    if len(names) + site_count <= HUE_COUNT:
        hues = len(names) + np.arange(site_count)
        names += [f"New: {label}" for label in sites.labels]
    else:
        hues = np.full(site_count, len(names))
        names.append("New sites")
    class_by_row = np.where(site_of_origin == NO_CLASS, 0, hues[site_of_origin])
    classes = ColourClasses(np.where(is_served, class_by_row, NO_CLASS), names, is_ordered=False)
    mark_hues = np.pad(hues, (0, len(marks.labels) - site_count))
    scene = cells_scene(origins, classes, tips, marks, mark_hues) | captions
    scene |= {"title": f"New sites: {site_count:,}", "unit": "served by"}
    return _page(scene, f"The best sites for new {marks.noun.many}", context)


def joined_locations(sites: MapLocations, existing: MapLocations | None) -> MapLocations:
    """The new sites, which are labelled so, and then the existing places."""
    labels = [f"New: {label}" for label in sites.labels]
    if existing is None:
        return MapLocations(sites.points_deg, labels, noun=sites.noun)
    points_deg = np.concatenate([sites.points_deg, existing.points_deg])
    return MapLocations(points_deg, [*labels, *existing.labels], noun=existing.noun)


def places_map(places: Any, title: str, network: Network, *, tiles: bool = False) -> Page:
    """A map of the points that `Router.places` returns."""
    points_deg = shapely.get_coordinates(places.geometry.array)[:, ::-1]
    locations = MapLocations(points_deg, labels_with_names(places.index, places["name"]))
    scene = cells_scene(
        MapLocations(np.zeros((0, 2)), []), quantile_classes(np.zeros(0)), [], locations
    )
    scene |= {"title": "Places", "unit": "", "lead": ["", f"{len(places):,}"], "missing": ""}
    return _page(scene, title, MapContext(network, title, [], tiles))


def flow_map(
    edges: Any,
    amounts: Array,
    measure: str,
    unit: str,
    title: str,
    context: MapContext,
    saturation: Array | None = None,
    lead: tuple[str, str] | None = None,
) -> Page:
    """A map of rows of `Router.edges`. See `flows_scene`.

    `lead` has the words and the figure of the headline, which by default is the largest amount.
    """
    scene, _ = flows_scene(edges, amounts, measure, unit, saturation)
    return _page(scene | {"lead": lead}, title, context)


def flows_scene(
    edges: Any,
    amounts: Array,
    measure: str,
    unit: str,
    saturation: Array | None = None,
    is_shown: Array | None = None,
) -> tuple[Scene, Array]:
    """Each edge as wide as its amount, beside the other direction, and the rows that are drawn.

    With a `saturation` for each, which is its flow divided by its capacity, the colours show that.
    By default an edge `is_shown` unless its amount is 0.
    """
    lines = np.asarray(edges.geometry.to_crs(4326).array)
    is_drawable = np.isfinite(amounts) & ~shapely.is_missing(lines)
    sizes = np.where(is_drawable, np.abs(amounts), 0)
    loaded = np.flatnonzero(sizes if is_shown is None else is_shown & is_drawable)
    drawn = loaded[np.argsort(sizes[loaded], kind="stable")][-MAX_EXPLORED_EDGES:]
    bounds = shape_bounds(lines[drawn] if len(drawn) else lines)
    middle_deg = np.reshape(bounds, (2, 2)).mean(axis=0)
    names = edges["name"].iloc[drawn].fillna("") if "name" in edges else [""] * len(drawn)
    # Amounts are packed as whole multiples of this, which gives the largest nine digits.
    resolution = 10.0 ** (np.floor(np.log10(sizes.max(initial=0) or 1)) - 8)
    note = "" if len(drawn) else f"No road has any {measure}."
    if len(drawn) < len(loaded):
        note = f"The map shows the {len(drawn):,} busiest of {len(loaded):,} edges."
    scene = {
        "kind": "flows",
        "title": f"Roads by {measure}",
        "unit": f"{unit} in each direction",
        "lines": pack_shapes(lines[drawn], names, middle_deg[1]),
        "edge": pack(edges.index.to_numpy()[drawn]),
        "amount": pack(np.rint(amounts[drawn] / resolution)),
        "resolution": resolution,
        "keeps_left": bool(keeps_left(np.rint(middle_deg[None] * E7).astype(np.int64))[0]),
        "bounds": bounds,
        "note": note,
    }
    if saturation is not None:
        percentages = np.floor(100 * np.nan_to_num(saturation[drawn]).clip(0, _MAX_SATURATION))
        scene |= {"title": "Roads by flow and saturation", "saturation": pack(percentages)}
    return scene, drawn


def labels_with_names(ids: Sequence[Any], names: Sequence[Any]) -> list[str]:
    """A label for each row: its id, or "name (id)" if it has a name."""
    return [
        f"{name} ({row_id})" if isinstance(name, str) and name and name != row_id else str(row_id)
        for row_id, name in zip(ids, names, strict=True)
    ]


def _head_count(origins: MapLocations) -> str:
    """Such as "5,200 people in 80 zones"."""
    count = len(origins.labels)
    text = f"{count:,} {origins.noun.one if count == 1 else origins.noun.many}"
    if people := origins.population:
        return f"{format_figure(people.counts.sum())} {people.noun.many} in {text}"
    return text


def _median_lead(origins: MapLocations, values: Array, unit: str) -> list[str]:
    """A headline's words and its figure. With a population, that is the median person's."""
    people, is_known = origins.population, np.isfinite(values)
    if people and people.counts[is_known].any():
        median = weighted_quantiles(values[is_known], people.counts[is_known], 0.5)
        return [f"median {people.noun.one}: ", f"{format_figure(float(median))} {unit}"]
    if not is_known.any():
        return ["", "no values"]
    return ["median ", f"{format_figure(np.median(values[is_known]))} {unit}"]


def _page(scene: Scene, title: str, context: MapContext) -> Page:
    notes = [scene["note"]]
    if context.network is not None and context.weights is not None:
        marks, unmarked_note = changes_around(context.network, context.weights, scene["bounds"])
        scene["changes"] = marks and marks | {"is_thematic": True}
        notes.append(unmarked_note)
    scene["note"] = " ".join(filter(None, notes))
    content = thematic_content(scene, context.network, title, context.title)
    return Page(content._replace(notices=context.notices), context.tiles)


def cells_scene(
    origins: MapLocations,
    classes: ColourClasses,
    tips: Sequence[Texts],
    places: MapLocations | None,
    place_hues: Array | None = None,
) -> Scene:
    """The part of a scene that choropleths, catchments and maps of places have in common."""
    places = places or MapLocations(np.zeros((0, 2)), [])
    rows, origin_note = even_sample(
        np.flatnonzero(origins.is_known), MAX_LOCATIONS, origins.noun.many
    )
    marked, place_note = even_sample(
        np.flatnonzero(places.is_known), MAX_LOCATIONS, places.noun.many
    )
    shapes, marks = origins.shapes(rows), shapely.points(places.points_deg[marked, ::-1])
    # Fit the view to the origins that have a value, since any other may lie anywhere on Earth.
    candidates = shapes[classes.class_by_row[rows] != NO_CLASS], marks, shapes
    bounds = shape_bounds(next((candidate for candidate in candidates if len(candidate)), shapes))
    near_lon = (bounds[1] + bounds[3]) / 2
    if people := origins.population:
        tips = [*tips, [f"{format_figure(count)} {people.noun.many}" for count in people.counts]]
    return {
        "kind": "cells",
        "place_noun": capitalized(places.noun.one),
        "origins": pack_shapes(shapes, _at_rows(origins.labels, rows), near_lon),
        "class": pack(classes.class_by_row[rows]),
        "captions": classes.captions,
        "is_ordered": classes.is_ordered,
        "tips": [pack_texts(_at_rows(texts, rows)) for texts in tips],
        "places": pack_shapes(marks, _at_rows(places.labels, marked), near_lon),
        "place_class": None if place_hues is None else pack(place_hues[marked]),
        "bounds": bounds,
        "note": f"{origin_note} {place_note}".strip(),
    }


def _at_rows(values: Sequence[Any] | Array, rows: Array) -> Array:
    return np.fromiter(values, object, len(values))[rows]
