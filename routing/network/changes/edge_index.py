"""Finding edges by what users know of them: way ids, node ids and street names."""

import difflib
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.changes.summary import change_notice
from routing.network.closed_parts import NO_CLOSED_PARTS, directed_parts
from routing.network.edge_labels import EdgeLabels
from routing.network.heights import only_nodes
from routing.network.model import Network, both_directions
from routing.network.node_keys import NodeKeys
from routing.network.road_labels import RoadSizes
from routing.network.sections import cut_at, items_covered
from routing.search.graph import NONE
from routing.support.arrays import Array, joined_ranges, matching_pairs, rows_of_items, take_rows

SHARE_TOLERANCE = 1e-4
"""By how much the shares of an edge's segments, which are 32-bit floats, may miss a sum of 1."""

# By OSM key and value: 1 if traffic may not go against the way, and 0 if it may not go along it.
_WRONG_DIRECTIONS = {
    "oneway": {"yes": 1, "true": 1, "1": 1, "-1": 0, "reverse": 0},
    "junction": {"roundabout": 1, "circular": 1},
}


class EdgeParts(NamedTuple):
    """The directed edges, or parts of them, that the rows of a user's table or list stand for.

    Every field is by part. One row may stand for many parts, and many rows for the same part.
    """

    edges: Array
    """The directed edge."""
    rows: Array
    """The position of the user's row."""
    starts: Array
    """The fraction of the edge, along its points, at which the part starts."""
    shares: Array
    """The share of the edge's length that the part covers."""

    @classmethod
    def whole(cls, edges: Array, rows: Array) -> "EdgeParts":
        """The whole of each of these directed edges."""
        return cls(edges, rows, np.zeros(len(edges)), np.ones(len(edges)))

    @classmethod
    def both_ways(cls, edges: Array, rows: Array) -> "EdgeParts":
        """The whole of both directions of each of these undirected edges."""
        return cls.whole(both_directions(edges), rows.repeat(2))

    @classmethod
    def joined(cls, groups: list["EdgeParts"]) -> "EdgeParts":
        empty = cls.whole(np.zeros(0, int), np.zeros(0, int))
        return cls._make(map(np.concatenate, zip(empty, *groups, strict=True)))

    @property
    def bounds(self) -> tuple[Array, Array, Array]:
        """The directed edges, and the shares of each at which travel enters and leaves its part."""
        starts = np.where(self.edges & 1, 1 - (self.starts + self.shares), self.starts)
        return self.edges, starts, starts + self.shares

    def cutting(self, sections: Array) -> Array:
        """A table of sections, with further cuts where these parts start and end."""
        return cut_at(sections, *self.take(self.shares < 1).bounds)

    def as_items(self, sections: Array, edge_count: int) -> "EdgeParts":
        """The same roads as whole items of a table that they have cut. See `sections.py`."""
        if not len(sections) and (self.shares == 1).all():
            return self
        parts, items = items_covered(sections, edge_count, *self.bounds)
        return EdgeParts.whole(items, self.rows[parts])

    def as_closures(self) -> tuple[Array, Array]:
        """The directed edges that these parts cover, and CLOSED_PART records for all the others."""
        if (self.shares == 1).all():
            return self.edges, NO_CLOSED_PARTS
        parts, is_repeat = self.sorted_with_repeats(np.zeros(self.rows.max() + 1))
        parts = parts.take(~is_repeat)
        is_whole = np.bincount(parts.edges, parts.shares)[parts.edges] > 1 - SHARE_TOLERANCE
        return np.unique(parts.edges[is_whole]), directed_parts(*parts.take(~is_whole).bounds)

    def take(self, indexes: Array) -> "EdgeParts":
        """Only the parts that these indexes, or this mask, pick."""
        return EdgeParts._make(column[indexes] for column in self)

    def sorted_with_repeats(self, value_by_row: Array) -> tuple["EdgeParts", Array]:
        """The parts in order, and whether each is the same part of a road as the one before.

        Of those that are the same, the one whose row has the greatest value comes first.
        """
        order = np.lexsort((-value_by_row[self.rows], self.shares, self.starts, self.edges))
        ordered = self.take(order)
        is_repeat = np.zeros(len(order), bool)
        is_repeat[1:] = (np.diff([ordered.edges, ordered.starts, ordered.shares]) == 0).all(axis=0)
        return ordered, is_repeat


class EdgeIndex:
    """The look-up tables of one network. Each is made when it is first needed.

    Ids that the network lacks are left out and counted in a notice. If it lacks them all, that is
    an `InputError`.
    """

    def __init__(self, network: Network, nodes: NodeKeys, labels: EdgeLabels) -> None:
        self.network, self._nodes, self.labels = network, nodes, labels

    def of_ways(self, way_ids: Array) -> EdgeParts:
        """Both directions of all the edges of each of these ways."""
        sorted_ids, edges = self._edges_by_way_id
        start, end = sorted_ids.searchsorted(way_ids), sorted_ids.searchsorted(way_ids, "right")
        self.report_missing(way_ids, start < end, "way")
        items = slice(start[0], end[0]) if len(start) == 1 else joined_ranges(start, end - start)
        return EdgeParts.both_ways(edges[items], np.arange(len(way_ids)).repeat(end - start))

    def of_node_pairs(self, tails: Sequence[Any], heads: Sequence[Any]) -> EdgeParts:
        """The open roads from each tail to its head, which are given by the keys of their nodes.

        A pair is either the two ends of an edge, or two nodes that follow each other along one.
        """
        edges, junction_count = self.network.edges, len(self.network.junctions.ids)
        tail, head = self._nodes.find(tails), self._nodes.find(heads)
        # A pair of junctions is written as one number.
        wanted_pairs = np.where((tail == NONE) | (head == NONE), NONE, tail * junction_count + head)
        open_edges = np.flatnonzero(edges.is_open)
        pairs = edges.tail[open_edges].astype(np.int64) * junction_count + edges.head[open_edges]
        rows, matching = matching_pairs(wanted_pairs, pairs)
        parts = EdgeParts.whole(open_edges[matching], rows)

        if len(self.network.shapes.node_ids):
            segments = self._segments_between(_as_ids(tails), _as_ids(heads))
            parts = EdgeParts.joined([parts, segments.take(segments.shares < 1)])
        return parts

    def report_missing_pairs(
        self, tails: Sequence[Any], heads: Sequence[Any], parts: EdgeParts
    ) -> None:
        """Count the pairs of nodes that have none of these parts."""
        is_found = np.bincount(parts.rows, minlength=len(tails)) > 0
        if self.network.about.is_from_osm and not is_found.all():
            require_tags(self.network, "the nodes between junctions")
        self.report_missing(list(zip(tails, heads, strict=True)), is_found, "node pair")

    def named(self, name: str) -> Array:
        """The edges with this name or road number, in any letter case."""
        ways, texts = self.network.ways, self._texts_by_name.get(_folded(name), [])
        is_named = np.isin(ways.name, texts) | np.isin(ways.ref, texts)
        return np.flatnonzero(is_named[self.network.edges.way])

    def names_like(self, name: str) -> list[str]:
        """A few names of roads that resemble this one, as "Main St" does "Main Street"."""
        similar = difflib.get_close_matches(_folded(name), self._texts_by_name, cutoff=0.7)
        texts = self.network.ways.texts
        return [texts.at(self._texts_by_name[key][0]) for key in similar if len(self.named(key))]

    def is_against_oneway(self, directed: Array) -> Array:
        """Whether each of these directed edges runs against the traffic of a one-way street."""
        wrong_direction = self._wrong_direction_by_way[self.network.edges.way[directed >> 1]]
        return np.asarray(wrong_direction == directed & 1)

    @property
    def has_numbered_nodes(self) -> bool:
        """Whether the keys of the nodes are integers, which an imported graph's need not be."""
        return not self.network.junctions.key_reprs.size

    @cached_property
    def greatest_way_id(self) -> int:
        return int(self.network.ways.ids.max(initial=0))

    @cached_property
    def flags_in_use(self) -> int:
        """The flags that at least one edge has."""
        return int(np.bitwise_or.reduce(self.network.edges.flags))

    @cached_property
    def road_sizes(self) -> RoadSizes:
        return RoadSizes.of(self.network)

    def _segments_between(self, tail_ids: Array, head_ids: Array) -> EdgeParts:
        """The open segments that lead from each tail straight to its head, by OSM's node ids."""
        shapes = only_nodes(self.network.shapes)
        # The distinct nodes are numbered, so that a pair of them can be written as one number.
        ids, node_of_point = np.unique(shapes.node_ids, return_inverse=True)
        node_count = len(ids)
        tail = ids.searchsorted(tail_ids).clip(max=node_count - 1)
        head = ids.searchsorted(head_ids).clip(max=node_count - 1)
        is_known = (ids[tail] == tail_ids) & (ids[head] == head_ids)
        wanted_pairs = np.where(is_known, tail * node_count + head, NONE)

        # Like an edge, segment s has the pair 2s along its points and 2s + 1 against them.
        edge_of_point = rows_of_items(shapes.first_point)
        segment_starts = np.flatnonzero(edge_of_point[:-1] == edge_of_point[1:])
        before, after = node_of_point[segment_starts], node_of_point[segment_starts + 1]
        pairs = np.column_stack([before * node_count + after, after * node_count + before]).ravel()
        rows, matching = matching_pairs(wanted_pairs, pairs)

        point = segment_starts[matching >> 1]
        directed = 2 * edge_of_point[point] + (matching & 1)
        starts = shapes.fractions[point].astype(float)
        shares = shapes.fractions[point + 1] - starts
        return EdgeParts(directed, rows, starts, shares).take(self.network.edges.is_open[directed])

    def report_missing(self, ids: Sequence[Any] | Array, is_found: Array, noun: str) -> None:
        """Count the ids that were not found in a notice, or raise an `InputError` if none was."""
        if is_found.all():
            return
        network, missing = f"this {self.network.about.profile} network", np.flatnonzero(~is_found)
        if len(ids) == 1:
            raise InputError(f"The {noun} {ids[0]} is not a road of {network}.", "Check the id.")
        if not is_found.any():
            raise InputError(
                f"None of the {len(ids):,} {noun}s, such as {ids[0]}, is a road of {network}.",
                "Check the ids, and that they are for this data.",
            )
        change_notice(
            f"Not roads of {network}, and left out: {len(missing):,} of {len(ids):,} {noun}s, "
            f"such as {ids[missing[0]]}."
        )

    @cached_property
    def _edges_by_way_id(self) -> tuple[Array, Array]:
        """Every pair of a way id and an edge that has it, as two arrays in the order of the ids."""
        ways = self.network.ways
        first_item, id_items = take_rows(ways.first_id, self.network.edges.way)
        order = np.argsort(ways.ids[id_items], kind="stable")
        return ways.ids[id_items[order]], rows_of_items(first_item)[order].astype(np.int64)

    @cached_property
    def _wrong_direction_by_way(self) -> Array:
        """By way, the last bit of the directed edges that run against its traffic, or NONE."""
        tags = self.network.ways.tags
        by_pair = np.full(len(tags.pairs), NONE, np.int8)
        for key in np.unique(tags.pairs[:, 0]).tolist():
            if by_value := _WRONG_DIRECTIONS.get(tags.texts.at(key)):
                pairs = np.flatnonzero(tags.pairs[:, 0] == key)
                values = tags.texts.take(tags.pairs[pairs, 1])
                by_pair[pairs] = [by_value.get(value, NONE) for value in values]
        by_way = np.full(len(self.network.ways.name), NONE, np.int8)
        items = np.flatnonzero(by_pair[tags.tag] != NONE)
        by_way[rows_of_items(tags.first)[items]] = by_pair[tags.tag[items]]
        return by_way

    @cached_property
    def _texts_by_name(self) -> dict[str, list[int]]:
        """By folded name, the items of `Ways.texts` that have it. A text may list several."""
        texts, by_name = self.network.ways.texts, dict[str, list[int]]()
        for index in range(texts.size):
            for name in filter(None, map(_folded, texts.at(index).split(";"))):
                by_name.setdefault(name, []).append(index)
        return by_name


def require_tags(network: Network, what: str) -> None:
    """Raise an `InputError` for a network from a file of format version 1, which lacks `what`."""
    if not network.about.has_tags:
        raise InputError(
            f"This network was saved by an earlier release, without {what}.",
            "Build it again from its OSM file.",
        )


def _as_ids(keys: Sequence[Any]) -> Array:
    """The keys as 64-bit integers, with 0 for each that is not one."""
    return np.array([key if type(key) is int and abs(key) < 2**63 else 0 for key in keys], np.int64)


def _folded(name: str) -> str:
    """A name in lower case and with single spaces."""
    return unicodedata.normalize("NFC", " ".join(name.casefold().split()))
