"""Whether two results speak of the same origins, and what has changed about their places."""

import numpy as np
import pandas as pd
import shapely

from routing.errors import InputError, quoted
from routing.maps.changes import Mark
from routing.search.graph import NONE
from routing.services.before_and_after.road_changes import change_sentence
from routing.services.origin_figures import OriginFigures
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array

_DECIMALS = 6  # Degrees that have been through a file or another CRS still agree this far.


def point_labels(points: SnappedPoints, rows: Array) -> pd.Index:
    """The user's index at these positions, or else the positions."""
    return pd.Index(rows) if points.ids is None else points.ids.take(rows)


def matching_points(before: SnappedPoints, after: SnappedPoints, role: str) -> Array:
    """For each point after, the position of the point before that has its label, or NONE.

    Raises:
        InputError: One label stands for two different locations.
    """
    old, new = (point_labels(points, np.arange(len(points))) for points in (before, after))
    if old.equals(new):
        rows = np.arange(len(new))
    elif old.is_unique and new.is_unique:
        rows = old.to_flat_index().get_indexer(new.to_flat_index())
    else:
        raise InputError(
            f"The {role}s differ, and their index repeats, so they cannot be matched.",
            "Give both results the same table, or one whose index tells its rows apart.",
        )
    distances = np.abs(_whereabouts(before)[rows] - _whereabouts(after)).max(axis=1)
    has_moved = (rows != NONE) & (distances > 10.0**-_DECIMALS)
    if has_moved.any():
        raise InputError(
            f"The {role} {quoted(new[has_moved].tolist()[0])} is not at the same place before and "
            f"after. That holds for {has_moved.sum():,} of the {len(new):,}.",
            f"Give both results the same {role}s, under the same index.",
        )
    return np.asarray(rows)


def place_sentences(before: OriginFigures, after: OriginFigures) -> list[str]:
    """Name the places that are new, that are gone, and that a closure has shut in."""
    old, new = _places(before), _places(after)
    was_closed = old.index[old["is_closed"]]
    changes = {
        "new places": _only_in(new, old),
        "places removed": _only_in(old, new),
        "places now on a closed road": new[new["is_closed"] & ~new.index.isin(was_closed)],
    }
    return [
        change_sentence(change, places["label"].tolist())
        for change, places in changes.items()
        if len(places)
    ]


def place_marks(before: OriginFigures, after: OriginFigures) -> list[Mark]:
    """The places that are new or gone, as far as they have coordinates."""
    old, new = _places(before), _places(after)
    changes = {"new place": _only_in(new, old), "removed place": _only_in(old, new)}
    return [
        Mark(shapely.Point(place.lon, place.lat), place.label, change)
        for change, places in changes.items()
        for place in places.dropna().itertuples()
    ]


def same_places(before: OriginFigures, after: OriginFigures) -> bool:
    """Whether both sides were given the same places, with the same cells in any table."""
    tables = [[places.table for places, _ in side.places] for side in (before, after)]
    return _places(before).index.equals(_places(after).index) and all(
        old is new or (old is not None and old.equals(new))
        for old, new in zip(*tables, strict=False)
    )


def _only_in(places: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    return places[~places.index.isin(others.index)]


def _places(figures: OriginFigures) -> pd.DataFrame:
    """Each place's `label`, `lat`, `lon` and whether it `is_closed`, by its whereabouts."""
    tables = []
    for places, rows in figures.places:
        points = places.points
        labels, points_deg = points.labels(rows), np.full((len(rows), 2), np.nan)
        if points.network_view.network.about.has_coordinates:
            points_deg, labels, *_ = places.for_map(rows)
        index = pd.MultiIndex.from_arrays(_whereabouts(points)[rows].round(_DECIMALS).T)
        table = pd.DataFrame(points_deg, index, ["lat", "lon"])
        tables.append(table.assign(label=list(map(str, labels)), is_closed=points.is_closed[rows]))
    return pd.concat(tables)


def _whereabouts(points: SnappedPoints) -> Array:
    """By point, its lat and lon, or its node's id if it was given as a node. The rest is 0."""
    snaps, node_ids = points.snaps[: len(points)], points.network_view.network.junctions.ids
    is_node = np.isnan(snaps["lat"]) & (snaps["junction"] != NONE)
    nodes = np.where(is_node, node_ids[snaps["junction"] * is_node], 0)
    return np.asarray(np.nan_to_num(np.column_stack([snaps["lat"], snaps["lon"], nodes])))
