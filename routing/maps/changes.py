"""The roads that a user has closed, slowed, sped up or added, for `static/changes.js`."""

from typing import Any, NamedTuple

import numpy as np

from routing.maps.packing import pack, pack_lines
from routing.network.model import Network, both_directions
from routing.network.sections import sections_of
from routing.network.shapes import stretches_of
from routing.network.spatial import edges_in_box
from routing.network.weights import Weights, without_closed_parts
from routing.search.graph import INFINITY
from routing.support.arrays import Array

MAX_CHANGED_EDGES = 20_000
MIN_CHANGE_S = 0.01
"""A duration that differs by less has only been rounded in another way."""

_CHANGES = ("closed", "slower", "faster", "new")
_MAX_CHANGED_SHARE = 0.5  # marks on more of the roads would hide all else, and say nothing
_MIN_MARGIN_DEG = 0.01


class Mark(NamedTuple):
    """A change that a page of before and after draws."""

    shape: Any
    """A Shapely line or point."""
    name: str
    change: str
    """One of the styles of `static/changes.js`, such as "closed"."""


def changes_around(
    network: Network, weights: Weights | None, bounds: list[float]
) -> tuple[dict[str, Any] | None, str]:
    """The `changes` of a scene with these bounds, or None, and a note on any left unmarked."""
    if weights is None:
        return None, ""
    low, high = np.reshape(bounds, (2, 2))
    margin_deg = max(_MIN_MARGIN_DEG, (high - low).max())
    edges = edges_in_box(network.tree, *(low - margin_deg), *(high + margin_deg))
    has_change = _changes_of(network, weights, edges)
    is_too_common = has_change.sum(axis=1) > max_marked_edges(len(edges))
    note = " ".join(
        f"{has_change[change].sum():,} of the {len(edges):,} edges nearby are {_CHANGES[change]}: "
        "too many to mark."
        for change in np.flatnonzero(is_too_common)
    )
    has_change[is_too_common] = False
    drawn = np.flatnonzero(has_change.any(axis=0))
    marks = _marks(network, weights, edges[drawn], has_change.argmax(axis=0)[drawn])
    parts = weights.closed_parts[np.isin(weights.closed_parts["edge"] >> 1, edges)]
    closed = _undirected(parts, np.full(len(parts), _CHANGES.index("closed")))
    if not len(drawn) and not len(parts):
        return None, note
    edge, start, end, changes = np.vstack([marks, closed]).T
    stretches, changes = stretches_of(2 * edge.astype(int), start, end), changes.astype(int)
    near_lon = (low[1] + high[1]) / 2
    return {
        "lines": pack_lines(network, stretches, near_lon, MAX_CHANGED_EDGES),
        "change": pack(changes),
        "changes": _CHANGES,
    }, note


def max_marked_edges(edge_count: int) -> float:
    """On how many of a map's edges one kind of change is still marked."""
    return min(MAX_CHANGED_EDGES, _MAX_CHANGED_SHARE * edge_count)


def _marks(network: Network, weights: Weights, edges: Array, changes: Array) -> Array:
    """Rows as in `_undirected`. Of an edge that is slower or faster, only those sections count."""
    slower, faster = _CHANGES.index("slower"), _CHANGES.index("faster")
    retimed = both_directions(edges[np.isin(changes, (slower, faster))])
    sections = weights.sections[sections_of(weights.sections, retimed)]
    with np.errstate(invalid="ignore"):
        added_s = weights.duration_s[sections["edge"]] * sections["duration"]
        added_s -= network.edges.duration_s[sections["edge"]] * sections["profile_duration"]
    is_changed = (np.abs(added_s) > MIN_CHANGE_S) & network.edges.is_open[sections["edge"]]
    of_sections = _undirected(
        sections[is_changed], np.where(added_s > 0, slower, faster)[is_changed]
    )
    whole = np.column_stack([edges, np.zeros(len(edges)), np.ones(len(edges)), changes])
    return np.vstack([whole[~np.isin(edges, of_sections[:, 0])], of_sections])


def _undirected(parts: Array, changes: Array) -> Array:
    """Distinct rows of an edge, two fractions of it and a change, for parts of directed edges."""
    bounds = np.column_stack([parts["start"], parts["end"]])
    bounds = np.where(parts["edge"][:, None] & 1, 1 - bounds[:, ::-1], bounds).round(6)
    return np.unique(np.column_stack([parts["edge"] >> 1, bounds, changes]), axis=0)


def _changes_of(network: Network, weights: Weights, edges: Array) -> Array:
    """Flags with a row for each of _CHANGES, and a column for each of these undirected edges."""
    directed_edges = 2 * edges[:, None] + (0, 1)
    was_open = network.edges.is_open[directed_edges]
    is_open = without_closed_parts(weights).edge[directed_edges] < INFINITY
    with np.errstate(invalid="ignore"):  # a closed direction may take for ever, before and after
        added_s = weights.duration_s[directed_edges] - network.edges.duration_s[directed_edges]
    added_s[~is_open] = 0
    return np.array(
        [
            (was_open & ~is_open).any(axis=1),
            (added_s > MIN_CHANGE_S).any(axis=1),
            (added_s < -MIN_CHANGE_S).any(axis=1),
            network.ways.are_added(network.edges.way[edges]),
        ]
    )
