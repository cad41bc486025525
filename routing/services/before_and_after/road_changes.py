"""What has changed about the roads between two results."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing.engine.network_view import NetworkView
from routing.maps.changes import MIN_CHANGE_S, Mark, max_marked_edges
from routing.network.model import both_directions
from routing.network.road_labels import RoadSizes
from routing.network.shapes import stretches_of
from routing.network.weights import edge_costs
from routing.search.graph import INFINITY, NONE
from routing.services.before_and_after.edge_matching import EdgeMatch, stretch_lines
from routing.support.arrays import Array

_CHANGES = (
    "closed", "opened", "new", "removed", "slower", "faster",
    "less capacity", "more capacity", "higher cost", "lower cost",
)  # fmt: skip
_SHOWN_AS_BEFORE = ("opened", "removed")
_WORSENINGS = frozenset({"closed", "removed", "slower"})
_MAX_NAMES = 3
_MIN_COST_CHANGE = 0.1  # in seconds or metres; preferences multiply a duration's rounding
_COST_TOLERANCE = 1e-6  # as a share of a cost in any other unit


class RoadChanges(NamedTuple):
    before: NetworkView
    after: NetworkView
    match: EdgeMatch
    changes: Array
    """By stretch of the match, a word such as "closed", or ""."""

    @classmethod
    def of(
        cls,
        before: NetworkView,
        after: NetworkView,
        match: EdgeMatch,
        capacities: Array | None = None,
        costs: Array | None = None,
    ) -> "RoadChanges":
        """An assignment gives its `capacities`, and its `costs` with tolls, as `on_sides` does."""
        old, new = before.weights, after.weights
        assert old
        assert new
        if before.network.about.profile != after.network.about.profile:
            # Another vehicle has other roads and speeds, and nobody has changed those.
            return cls(before, after, match, np.full(len(match.labels), "", object))
        was_open, is_open = match.on_sides(old.edge < INFINITY, new.edge < INFINITY) == 1
        was_absent, is_absent = match.edges == NONE
        if costs is None:
            costs = match.on_sides(edge_costs(old), edge_costs(new))
        flags = [
            was_open & ~is_open & ~is_absent,
            is_open & ~was_open & ~was_absent,
            is_open & was_absent,
            was_open & is_absent,
        ]
        durations_s = match.on_sides(old.duration_s, new.duration_s)
        capacities = np.ones_like(costs) if capacities is None else capacities
        cost_tolerance = _MIN_COST_CHANGE if new.unit else _COST_TOLERANCE * costs[0]
        with np.errstate(invalid="ignore"):  # A closed road costs infinity, and a ferry holds that.
            rises = (
                (match.rises(durations_s), MIN_CHANGE_S),
                (capacities[0] - capacities[1], 0),
                (match.rises(costs), cost_tolerance),
            )
        # Congestion changes nearly every speed, and is an effect of the change, not the change.
        is_compared = was_open & is_open & (not _has_congestion(before, after))
        for rise, tolerance in rises:
            flags += [is_compared & (sign * rise > tolerance) for sign in (1, -1)]
        words = np.array([*_CHANGES, ""], object)
        return cls(before, after, match, words[np.select(flags, range(len(flags)), len(flags))])

    def sentences(self) -> list[str]:
        """One for each kind of change, with the names of its roads."""
        sentences = []
        for change in _CHANGES:
            view, edges = self._roads(change)
            if len(edges):
                sentences.append(change_sentence(change, _names_with_extent(view, edges)))
        if _has_congestion(self.before, self.after):
            sentences.append("Speeds differ with the congestion.")
        return sentences

    @property
    def are_all_for_the_worse(self) -> bool:
        """Whether there are changes, and none that could shorten a trip."""
        changes = set(self.changes) - {""}
        is_worse = bool(changes) and changes <= _WORSENINGS
        return is_worse and not _has_congestion(self.before, self.after)

    def marks(self) -> tuple[list[Mark], list[str]]:
        """What a map draws, and notes on the changes that it leaves out."""
        marks: list[Mark] = []
        notes = []
        for change in _CHANGES:
            view, edges = self._roads(change)
            if not len(edges):
                continue
            if len(edges) > max_marked_edges(len(view.network.edges.way)):
                notes.append(f'The change "{change}" is on {len(edges):,} edges: too many to mark.')
                continue
            assert view.weights
            parts = view.weights.closed_parts
            parts = parts[np.isin(parts["edge"], edges)]
            stretches = np.append(
                stretches_of(edges[~np.isin(edges, parts["edge"])]),
                stretches_of(parts["edge"], parts["start"], parts["end"]),
            )
            lines = stretch_lines(view.network, stretches)
            names = _names(view, stretches["edge"])
            marks += [Mark(line, name, change) for line, name in zip(lines, names, strict=True)]
        return marks, notes

    def _roads(self, change: str) -> tuple[NetworkView, Array]:
        """The side that shows a change, and there one direction of each edge that has it."""
        side = 0 if change in _SHOWN_AS_BEFORE else 1
        edges = self.match.edges[side, self.changes == change]
        return (self.before, self.after)[side], edges[np.unique(edges >> 1, return_index=True)[1]]


def change_sentence(change: str, names: Sequence[str] | Array) -> str:
    """Such as "Closed: Mill Bridge and High Street." There is a name, or "", for each edge."""
    distinct, counts = np.unique(np.asarray(names, str), return_counts=True)
    by_frequency = [name for name in distinct[np.argsort(-counts, kind="stable")].tolist() if name]
    parts, other_count = by_frequency[:_MAX_NAMES], len(by_frequency[_MAX_NAMES:])
    if other_count:
        parts.append(f"{other_count:,} more")
    elif "" in distinct:
        parts.append("a road without a name" if counts[0] == 1 else "roads without a name")
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"{change.capitalize()}: {listed}."


def _has_congestion(before: NetworkView, after: NetworkView) -> bool:
    """Whether the speeds differ, and either side has those of an assignment."""
    kinds = {change.kind for view in (before, after) for change in view.changes.changes}
    return "congestion" in kinds and before.weights is not after.weights


def _names_with_extent(view: NetworkView, edges: Array) -> Array:
    """As `_names`. If they are few, that of a road with further edges says so."""
    names = _names(view, edges).astype(object)
    edge_by_name = dict(zip(names.tolist(), edges.tolist(), strict=True))
    if len(edge_by_name) <= _MAX_NAMES:
        roads, changed_edges = RoadSizes.of(view.network), both_directions(edges >> 1)
        for name, edge in edge_by_name.items():
            if name and roads.is_changed_in_part(edge, changed_edges):
                names[names == name] = f"{name} (in part)"
    return names


def _names(view: NetworkView, edges: Array) -> Array:
    """The names of the roads, or their numbers, or "". A graph calls them by their nodes."""
    network, ways = view.network, view.network.ways
    way = network.edges.way[edges >> 1]
    names, refs = (np.array(ways.texts.take(texts[way]), object) for texts in (ways.name, ways.ref))
    names = np.where(names == "", refs, names)
    if not (network.about.is_from_osm or network.about.is_from_lines):
        rows = np.flatnonzero(names == "")
        ends = (view.nodes.column(network.edges.head[edges[rows] ^ flip]) for flip in (1, 0))
        names[rows] = [f"the link between {u} and {v}" for u, v in zip(*ends, strict=True)]
    return names
