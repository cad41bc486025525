"""New weights in which some roads are avoided, closed or slowed.

These `EdgeOverrides` are cheap enough for a single query. New speeds and costs may also lower
weights, so `speeds_and_costs.py` weighs the whole network again.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex
from routing.network.changes.edge_values import FACTOR, EdgeValues, read_values
from routing.network.changes.selection import are_edge_rows, as_road_list, select
from routing.network.changes.summary import Change
from routing.network.closed_parts import NO_CLOSED_PARTS, joined_parts
from routing.network.model import both_directions, round_for_exact_sums
from routing.network.sections import cut_at, items_covered, scaled, sections_of
from routing.network.tolls import toll_free_directions, tolled_directions
from routing.network.weights import AVOIDED, Weights, with_closed_parts, without_closed_parts
from routing.profiles.road_flags import FERRY, MOTORWAY, TOLL
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT
from routing.support.arrays import Array

AVOIDABLE = {"tolls": TOLL, "motorways": MOTORWAY, "ferries": FERRY}
"""The kinds of road that `avoid` knows by name, and their flags."""

AVOIDABLE_BY_SINGULAR = {"toll": "tolls", "motorway": "motorways", "ferry": "ferries"}
_NO_EDGES: Array = np.zeros(0, np.int64)
_NO_FACTORS: Array = np.zeros(0)
_SLOWED_PART = np.dtype([("edge", "i8"), ("start", "f8"), ("end", "f8"), ("factor", "f8")])
_NO_SLOWED_PARTS: Array = np.zeros(0, _SLOWED_PART)


class EdgeOverrides(NamedTuple):
    """Directed edges that are avoided, closed or slowed.

    No weight falls, so a heuristic that was admissible before still is. Avoiding is like closing,
    but the ends of trips move off an avoided road.
    """

    avoided_flags: int
    """Every edge with one of these flags is avoided."""
    avoided: Array
    closed: Array
    slowed: Array
    factors: Array
    """By item of `slowed`, what its duration is multiplied by."""
    slowed_parts: Array
    """The factors on those directed edges of which some part is slowed by itself."""
    parts: Array
    """CLOSED_PART records, for the edges that are closed or avoided only in part."""
    avoided_kinds: tuple[str, ...] = ()
    """The keys of AVOIDABLE that the user named."""

    @classmethod
    def read(
        cls, index: EdgeIndex, weights: Weights, avoid: Any, close: Any, slow: Any
    ) -> "EdgeOverrides | None":
        """The overrides that a user's arguments stand for, or None if they change nothing."""
        kinds, avoid = _split_off_kinds_of_road(index, avoid)
        avoided, avoided_parts = _read_roads(index, avoid, is_avoided=True)
        closed, closed_parts = _read_roads(index, close, is_avoided=False)
        parts = joined_parts(closed_parts, avoided_parts)
        slowed, factors, slowed_parts = _NO_EDGES, _NO_FACTORS, _NO_SLOWED_PARTS
        if slow is not None:
            slowed, factors, slowed_parts = _read_factors(index, weights, slow)
        flags, tolled = _flags_of_kinds(index, kinds)
        if len(tolled):
            avoided = np.append(avoided, tolled)
        if flags or any(map(len, (avoided, closed, slowed, slowed_parts, parts))):
            return cls(flags, avoided, closed, slowed, factors, slowed_parts, parts, kinds)
        return None

    @property
    def key(self) -> Hashable:
        """A value that is equal for equal overrides, by which their weights can be remembered."""
        arrays = self.avoided, self.closed, self.slowed, self.factors, self.slowed_parts, self.parts
        return self.avoided_flags, self.avoided_kinds, *[array.tobytes() for array in arrays]

    def changes(self, index: EdgeIndex) -> list[Change]:
        """The same overrides in words."""
        avoided, is_part_avoided = self.avoided, self.parts["is_avoided"]
        if "tolls" in self.avoided_kinds:  # Toll roads need not be named one by one as well.
            avoided = avoided[index.network.edges.flags[avoided >> 1] & TOLL == 0]
        edges_and_parts = {
            "close": (self.closed, self.parts["edge"][~is_part_avoided]),
            "avoid": (avoided, self.parts["edge"][is_part_avoided]),
            "slow": (self.slowed, self.slowed_parts["edge"]),
        }
        changes = [Change("avoid", self.avoided_kinds)] if self.avoided_kinds else []
        for kind, (edges, edges_of_parts) in edges_and_parts.items():
            if len(edges):
                changes.append(Change.of_edges(kind, index.road_sizes, edges))
            if len(edges_of_parts):
                changes.append(
                    Change.of_edges(kind, index.road_sizes, edges_of_parts, is_whole=False)
                )
        return changes

    def applied_to(self, old: Weights) -> Weights:
        """The new weights. Only the arrays that change are copied, so one route can afford it."""
        parts = joined_parts(old.closed_parts, self.parts)
        new = self._applied_without_closed_parts(without_closed_parts(old))
        if not len(parts):
            return new
        is_wholly_avoided = new.access.flags[parts["edge"] >> 1] & AVOIDED > 0
        return with_closed_parts(new, parts[~is_wholly_avoided])

    def _applied_without_closed_parts(self, old: Weights) -> Weights:
        old = old._replace(edge=old.edge.copy())
        if len(self.slowed):
            old = _with_slowed_edges(old, self.slowed, self.factors, self.factors)
        if len(self.slowed_parts):
            old = _with_slowed_parts(old, self.slowed_parts)
        edge_weights, flags = old.edge, old.access.flags
        edge_weights[self.closed] = INFINITY

        avoids_any = bool(self.avoided_flags or len(self.avoided))
        if avoids_any:
            flagged = both_directions(np.flatnonzero(flags & self.avoided_flags))
            avoided, flags = np.append(self.avoided, flagged), flags.copy()
            edge_weights[avoided] = INFINITY
            # A trip may still start or end on an edge whose other direction is open.
            is_closed_both_ways = edge_weights[avoided ^ 1] == INFINITY
            flags[avoided[is_closed_both_ways] >> 1] |= AVOIDED
        return old._replace(
            access=old.access._replace(flags=flags) if avoids_any else old.access,
            has_closures=old.has_closures or avoids_any or len(self.closed) > 0,
        )


NO_OVERRIDES = EdgeOverrides(
    0, _NO_EDGES, _NO_EDGES, _NO_EDGES, _NO_FACTORS, _NO_SLOWED_PARTS, NO_CLOSED_PARTS
)


def factors_by_edge(factors: EdgeValues) -> tuple[Array, Array]:
    """The whole edges or items that are slowed, and the greatest factor that is given for each."""
    parts, is_repeat = factors.edge_parts.sorted_with_repeats(factors.by_row)
    parts = parts.take(~is_repeat)
    return parts.edges, factors.by_row[parts.rows]


def _read_factors(index: EdgeIndex, weights: Weights, slow: Any) -> tuple[Array, Array, Array]:
    """The fields `slowed`, `factors` and `slowed_parts` of `EdgeOverrides`."""
    factors = read_values(index, weights, slow, FACTOR)
    parts = factors.edge_parts
    if (parts.shares == 1).all():
        return *factors_by_edge(factors), _NO_SLOWED_PARTS
    is_uneven = np.isin(parts.edges, parts.edges[parts.shares < 1])
    uneven, records = parts.take(is_uneven), np.zeros(is_uneven.sum(), _SLOWED_PART)
    records["edge"], records["start"], records["end"] = uneven.bounds
    records["factor"] = factors.by_row[uneven.rows]
    return *factors_by_edge(factors._replace(edge_parts=parts.take(~is_uneven))), records


def _with_slowed_parts(old: Weights, parts: Array) -> Weights:
    """Where two parts overlap, the greater factor holds."""
    bounds, edge_count = (parts["edge"], parts["start"], parts["end"]), len(old.edge)
    rows = sections_of(old.sections, parts["edge"])
    sections, others = cut_at(old.sections[rows], *bounds), np.delete(old.sections, rows)
    part, items = items_covered(sections, edge_count, *bounds)
    factors = np.ones(edge_count + len(sections))
    np.maximum.at(factors, items, parts["factor"][part])
    sections, duration_factors, cost_factors = scaled(
        sections, factors[edge_count:], scales_costs=old.unit != "m"
    )
    # A part that misses only a sliver of its edge has cut no section.
    whole, is_first = np.unique(items[items < edge_count]), sections["start"] == 0
    places = others["edge"].searchsorted(sections["edge"])
    return _with_slowed_edges(
        old._replace(sections=np.insert(others, places, sections)),
        np.append(whole, sections["edge"][is_first]),
        np.append(factors[whole], duration_factors[is_first]),
        np.append(factors[whole], cost_factors[is_first]),
    )


def _with_slowed_edges(
    old: Weights, edges: Array, duration_factors: Array, cost_factors: Array
) -> Weights:
    """It writes to the weights of the edges in `old`, which must be a copy."""
    duration_s = old.duration_s.copy()
    duration_s[edges] = round_for_exact_sums(duration_s[edges] * duration_factors)
    if old.unit != "m":
        usual = old.edge[edges]
        added = np.where(usual < INFINITY, usual * (cost_factors - 1), 0)
        if added.sum() > MAX_TOTAL_WEIGHT / 2:
            raise InputError(
                "So much slowing would overflow the costs.", "Close these roads instead."
            )
        old.edge[edges] += np.rint(added).astype(np.int64)
    return old._replace(duration_s=duration_s, unslowed_duration_s=old.duration_before_slowing_s)


def _read_roads(index: EdgeIndex, roads: Any, *, is_avoided: bool) -> tuple[Array, Array]:
    """The directed edges that some roads stand for as a whole, and the parts of others."""
    if roads is None:
        return _NO_EDGES, NO_CLOSED_PARTS
    if are_edge_rows(roads):
        rows = select(index, roads)
        return (rows.edges, NO_CLOSED_PARTS) if is_avoided else rows.as_closures()
    items = as_road_list(roads)
    shapes = [item for item in items if hasattr(item, "geom_type")]
    others = [item for item in items if not hasattr(item, "geom_type")]
    edges = select(index, others).edges if others else _NO_EDGES
    if not shapes:
        return edges, NO_CLOSED_PARTS
    from routing.network.changes.shape_selection import closures_of_shapes

    covered_edges, parts = closures_of_shapes(index.network, shapes, is_avoided=is_avoided)
    return np.append(edges, covered_edges), parts


def _split_off_kinds_of_road(index: EdgeIndex, avoid: Any) -> tuple[tuple[str, ...], Any]:
    """The keys of AVOIDABLE that `avoid` names, and all its other roads."""
    if avoid is None or are_edge_rows(avoid):
        return (), avoid
    kinds, roads = [], []
    for item in as_road_list(avoid):
        word = item.strip().lower() if isinstance(item, str) else ""
        if (kind := AVOIDABLE_BY_SINGULAR.get(word, word)) in AVOIDABLE:
            kinds.append(kind)
        elif isinstance(item, str) and not len(index.named(item)):
            raise InputError(
                f"Cannot avoid {quoted(item)}: no road is called that, and it is none of "
                f"{', '.join(AVOIDABLE)}."
            )
        else:
            roads.append(item)
    return tuple(dict.fromkeys(kinds)), roads or None


def _flags_of_kinds(index: EdgeIndex, kinds: tuple[str, ...]) -> tuple[int, Array]:
    """The flags in use for these kinds of road, and the directed edges that no flag can tell."""
    flags = sum([AVOIDABLE[kind] for kind in kinds]) & index.flags_in_use if kinds else 0
    if flags & TOLL and len(toll_free_directions(index.network)):
        # A flag would stand for both directions.
        return flags & ~TOLL, tolled_directions(index.network)
    return flags, _NO_EDGES
