"""Finding edges by what users know of them: way ids, node ids and street names."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.model import Network, both_directions
from routing.network.node_keys import NodeKeys
from routing.search.graph import NONE
from routing.support.arrays import Array, matches, owners, spans, take_rows
from routing.support.progress import notice


class Pieces(NamedTuple):
    """Directed edges, or parts of them, that some rows of a user's stand for."""

    edges: Array
    rows: Array
    starts: Array
    shares: Array
    """Of each edge's length, like `starts`."""

    @classmethod
    def whole(cls, edges: Array, rows: Array) -> "Pieces":
        return cls(edges, rows, np.zeros(len(edges)), np.ones(len(edges)))

    @classmethod
    def both_ways(cls, edges: Array, rows: Array) -> "Pieces":
        """Of undirected edges."""
        return cls.whole(both_directions(edges), rows.repeat(2))

    @classmethod
    def joined(cls, parts: list["Pieces"]) -> "Pieces":
        nothing = cls.whole(np.zeros(0, int), np.zeros(0, int))
        return cls._make(map(np.concatenate, zip(nothing, *parts, strict=True)))

    def take(self, items: Array) -> "Pieces":
        return Pieces._make(column[items] for column in self)

    def by_place(self, values: Array) -> tuple["Pieces", Array]:
        """In order, and whether each is the same as the one before. The greatest value is first."""
        own = self.take(np.lexsort((-values[self.rows], self.shares, self.starts, self.edges)))
        is_same = np.zeros(len(own.edges), bool)
        is_same[1:] = (np.diff([own.edges, own.starts, own.shares]) == 0).all(axis=0)
        return own, is_same


class EdgeIndex:
    """Each look-up table is made when it is first needed."""

    def __init__(self, network: Network, nodes: NodeKeys) -> None:
        self.network, self._nodes = network, nodes

    def of_ways(self, way_ids: Array) -> Pieces:
        sorted_ids, edges = self._edges_by_way_id
        start, end = sorted_ids.searchsorted(way_ids), sorted_ids.searchsorted(way_ids, "right")
        self._report(way_ids, start < end, "way")
        items = slice(start[0], end[0]) if len(start) == 1 else spans(start, end - start)
        return Pieces.both_ways(edges[items], np.arange(len(way_ids)).repeat(end - start))

    def of_node_pairs(self, tails: Sequence[Any], heads: Sequence[Any]) -> Pieces:
        """A pair is the ends of an edge, or two nodes that follow each other along one."""
        edges, count = self.network.edges, len(self.network.junctions.ids)
        tail, head = self._nodes.find(tails), self._nodes.find(heads)
        keys = np.where((tail == NONE) | (head == NONE), NONE, tail * count + head)
        open_edges = np.flatnonzero(edges.is_open)
        own = edges.tail[open_edges].astype(np.int64) * count + edges.head[open_edges]
        rows, found = matches(keys, own)
        pieces = Pieces.whole(open_edges[found], rows)

        if len(self.network.shapes.node_ids):
            segments = self._segments(_ids(tails), _ids(heads))
            pieces = Pieces.joined([pieces, segments.take(segments.shares < 1)])
        is_found = np.bincount(pieces.rows, minlength=len(tails)) > 0
        if self.network.about.is_from_osm and not is_found.all():
            require_tags(self.network, "the nodes between junctions")
        self._report(list(zip(tails, heads, strict=True)), is_found, "node pair")
        return pieces

    def named(self, name: str) -> Array:
        """The edges with this name or road number, in any letter case."""
        ways, texts = self.network.ways, self._texts.get(_folded(name), [])
        is_named = np.isin(ways.name, texts) | np.isin(ways.ref, texts)
        return np.flatnonzero(is_named[self.network.edges.way])

    @property
    def has_numbered_nodes(self) -> bool:
        return not self.network.junctions.key_reprs.size

    @cached_property
    def flags_in_use(self) -> int:
        return int(np.bitwise_or.reduce(self.network.edges.flags))

    def _segments(self, tails: Array, heads: Array) -> Pieces:
        shapes = self.network.shapes
        known, node = np.unique(shapes.node_ids, return_inverse=True)
        tail, head = (known.searchsorted(ids).clip(max=len(known) - 1) for ids in (tails, heads))
        keys = np.where(
            (known[tail] == tails) & (known[head] == heads), tail * len(known) + head, NONE
        )
        edge = owners(shapes.first_point)
        point = np.flatnonzero(edge[:-1] == edge[1:])
        before, after = node[point], node[point + 1]
        own = np.column_stack([before * len(known) + after, after * len(known) + before]).ravel()
        rows, found = matches(keys, own)
        point, directed = point[found >> 1], 2 * edge[point[found >> 1]] + (found & 1)
        starts = shapes.fractions[point].astype(float)
        shares = shapes.fractions[point + 1] - starts
        is_open = self.network.edges.is_open[directed]
        return Pieces(directed, rows, starts, shares).take(is_open)

    def _report(self, ids: Sequence[Any] | Array, is_found: Array, what: str) -> None:
        if is_found.all():
            return
        network, missing = f"this {self.network.about.profile} network", np.flatnonzero(~is_found)
        if len(ids) == 1:
            raise InputError(f"The {what} {ids[0]} is not a road of {network}. Check the id.")
        if not is_found.any():
            raise InputError(
                f"None of the {len(ids):,} {what}s, such as {ids[0]}, is a road of {network}. "
                "Check the ids, and that they are for this data."
            )
        notice(
            f"Not roads of {network}, and left out: {len(missing):,} of {len(ids):,} {what}s, "
            f"such as {ids[missing[0]]}."
        )

    @cached_property
    def _edges_by_way_id(self) -> tuple[Array, Array]:
        ways = self.network.ways
        first, items = take_rows(ways.first_id, self.network.edges.way)
        order = np.argsort(ways.ids[items], kind="stable")
        return ways.ids[items[order]], owners(first)[order].astype(np.int64)

    @cached_property
    def _texts(self) -> dict[str, list[int]]:
        texts, by_name = self.network.ways.texts, dict[str, list[int]]()
        for index in range(texts.size):
            for name in filter(None, map(_folded, texts.at(index).split(";"))):
                by_name.setdefault(name, []).append(index)
        return by_name


def require_tags(network: Network, what: str) -> None:
    if not network.about.has_tags:
        raise InputError(
            f"This network was saved by an earlier release, without {what}. "
            "Build it again from its OSM file."
        )


def _ids(keys: Sequence[Any]) -> Array:
    return np.array([key if type(key) is int and abs(key) < 2**63 else 0 for key in keys], np.int64)


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
