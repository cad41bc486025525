"""The labels by which users know directed edges, such as the index of `Router.edges`.

The number of an edge depends on every other road in the network. Its *label* depends only on the
road itself: the way, the two nodes between which it runs, and the direction. So a label means the
same road in every profile, scenario and later extract.

A label has 15 digits, which is the most that Excel keeps:

    482913 607254118
    |      |
    |      twice the *node code*, plus 1 for the direction against the way
    the *way code*, which is a hash of the way

The node code is the sum of a hash of the first node and a hash of the last. So a network that cuts
the way at other junctions can still find the stretch that a label stands for, by trying each node
of the way as the first. `changes/label_search.py` does that.

A label lapses when its way or one of its two nodes is deleted. Since it is made of hashes, a lapsed
label fits another road about once in 100,000 in a large country. A column `way_id` beside the
labels rules that out for all but whole edges. An imported graph shares no labels with an OSM file.

Users keep labels in their files, so the hashes here must never change.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from routing.network.model import Network
from routing.search.graph import NONE
from routing.storage.artifacts import Artifact, stored
from routing.storage.cache import ArtifactCache
from routing.support.arrays import Array, Int64s, positions, rows_of_items, take_rows
from routing.support.digests import content_digest

LEAST_LABEL, LABEL_LIMIT = 10**14, 10**15
NODE_CODES = 5 * 10**8
"""How many different node codes there are."""

_WAY_UNIT = 2 * NODE_CODES


@stored(version=1)
class _StoredLabels(NamedTuple):
    by_edge: Int64s


class EdgeLabels:
    """Translates between a network's directed edges and their labels."""

    def __init__(self, network: Network, labels: Array | ArtifactCache) -> None:
        """`labels` is the cache in which to keep them, since a country's take a second to make.

        An excerpt gives the labels themselves, as it lacks the rest of its ways.
        """
        self._network, self._labels = network, labels

    @cached_property
    def by_edge(self) -> Array:
        """By directed edge, its label. Those of opposite directions differ only in the last bit."""
        if not isinstance(self._labels, ArtifactCache):
            return self._labels

        def make() -> Artifact:
            labels = _forward_labels(self._network).repeat(2)
            labels[1::2] += 1
            return Artifact.of(_StoredLabels(labels))

        return self._labels.get("edge-labels", make).to(_StoredLabels).by_edge

    def find(self, labels: Array) -> Array:
        """The open directed edge that has each label, or NONE."""
        open_edges, index = self._open_edges
        if np.array_equal(labels, index):  # This is the whole of `Router.edges`, as is usual.
            return open_edges
        edges: Array = index.get_indexer(labels)
        edges[edges != NONE] = open_edges[edges[edges != NONE]]
        return edges

    def find_one(self, label: int) -> int:
        """The open directed edge that has this label. There must be one."""
        open_edges, index = self._open_edges
        return int(open_edges[index.get_loc(label)])

    @cached_property
    def _open_edges(self) -> tuple[Array, Any]:
        """The open directed edges, and a pandas Index of their labels."""
        import pandas as pd

        open_edges = np.flatnonzero(self._network.edges.is_open)
        return open_edges, pd.Index(self.by_edge[open_edges], copy=False)


class RoadHashes(NamedTuple):
    """The 64-bit hashes that labels are made of."""

    junctions: Array
    """By junction, the hash of its node."""
    ways: Array
    """By way, its hash."""
    departures: Array
    """By edge, how often its way has left the edge's first node before. Only loops make it rise."""

    @classmethod
    def of(cls, network: Network, *, ways_reversed: bool = False) -> "RoadHashes":
        """With `ways_reversed`, the ways have the hashes that they had if drawn the other way."""
        junctions, edges = _junction_hashes(network), network.edges
        ways = _way_hashes(network, junctions, -1 if ways_reversed else 1)
        # The edges that leave one junction are numbered in their order along the way.
        departures, _ = _ranks_among_equals(ways[edges.way] + junctions[edges.head[1::2]])
        return cls(junctions, ways, departures)


def is_label(numbers: Any) -> Any:
    """Whether a number, or each in an array, has the 15 digits of a label."""
    return (numbers >= LEAST_LABEL) & (numbers < LABEL_LIMIT)


def make_labels(way_hashes: Array, first_codes: Array, last_codes: Array) -> Array:
    """The labels of stretches in the direction of their ways. See `end_codes`."""
    node_codes = (first_codes + last_codes) % NODE_CODES
    return np.asarray(way_codes(way_hashes) * _WAY_UNIT + 2 * node_codes)


def split_labels(labels: Array) -> tuple[Array, Array]:
    """The way code and the node code of each label."""
    return labels // _WAY_UNIT, labels % _WAY_UNIT // 2


def way_codes(way_hashes: Array) -> Array:
    """The first six digits of the labels on these ways."""
    least, limit = LEAST_LABEL // _WAY_UNIT, LABEL_LIMIT // _WAY_UNIT
    return least + (way_hashes % (limit - least)).astype(np.int64)


def end_codes(way_hashes: Array, node_hashes: Array, departures: Array | int = NONE) -> Array:
    """What a node adds to the node code: as the first, with its `departures`, or as the last."""
    return (_hash(way_hashes + node_hashes, departures) % NODE_CODES).astype(np.int64)


def node_hashes(ids: Array, points_e7: Array) -> Array:
    """The hashes of nodes with these ids and positions.

    A negative id is handed out anew for each scenario or file, so such a node goes by its position.
    """
    hashes, is_new = _hash(ids), ids < 0
    hashes[is_new] = _hash(*points_e7[is_new].T)
    return hashes


def _forward_labels(network: Network) -> Array:
    """By edge, the label of the direction along its points. No two are the same."""
    hashes, edges = RoadHashes.of(network), network.edges
    way, first, last = hashes.ways[edges.way], *hashes.junctions[edges.head.reshape(-1, 2).T[::-1]]
    labels = make_labels(way, end_codes(way, first, hashes.departures), end_codes(way, last))
    # Among some 30 million edges, two get the same label by chance. Both then give it up.
    attempt = 0
    while len(clashes := _repeated(labels)):
        attempt += 1
        salted = _hash(way[clashes], first[clashes], hashes.departures[clashes], attempt)
        labels[clashes] = make_labels(
            salted, end_codes(salted, first[clashes], 0), end_codes(salted, last[clashes])
        )
    return labels


def _junction_hashes(network: Network) -> Array:
    junctions, reprs = network.junctions, network.junctions.key_reprs
    if network.about.is_from_lines:
        return _hash(*junctions.points_e7.T)
    if not reprs.size:
        if not network.about.has_coordinates:
            return _hash(junctions.ids)
        return node_hashes(junctions.ids, junctions.points_e7)
    # The ids of such a graph are only positions in its list of nodes.
    keys = reprs.take(junctions.ids)
    ids = [
        NONE if key.startswith("('added', ") else int(content_digest(key.encode())[:15], 16)
        for key in keys
    ]
    return node_hashes(np.array(ids, np.int64), junctions.points_e7)


def _way_hashes(network: Network, junction_hashes: Array, sign: int) -> Array:
    """By way, a hash of what identifies it. Nothing in that changes when the way is cut anew."""
    ways, edges = network.ways, network.edges
    # The junctions within a way cancel out, which leaves its last node minus its first.
    ends = np.zeros(len(ways.name), np.uint64)
    np.add.at(ends, edges.way, junction_hashes[edges.head[::2]] - junction_hashes[edges.head[1::2]])
    ids = np.diff(np.append(0, np.cumsum(ways.ids))[ways.first_id])  # Several ids are summed.
    if network.about.is_from_lines:  # Deleting one row of the user's table may renumber all others.
        ids[:] = 0
    # Two nodes of a ring stand for its other side once it is drawn the other way round.
    rotations = sign * _rotations(network, ends == 0)
    hashes = _hash(ids, rotations)

    # The other ways are known by their ends too, and by what tells parallel roads apart.
    others = np.flatnonzero(~_has_own_id(network, ids))
    if len(others):
        street_keys = np.zeros(len(ids), np.int64)
        street_keys[edges.way] = edges.street_key
        both_ways_m = np.bincount(edges.way.repeat(2), np.nan_to_num(edges.length_m), len(ids))
        traits = ids.clip(0), rotations, sign * ends.view(np.int64), street_keys
        hashes[others] = _hash(*(trait[others] for trait in traits), np.rint(both_ways_m[others]))

    # Ways that are alike in all that go by their order, which holds only while none of them goes.
    ranks, counts = _ranks_among_equals(hashes)
    alike = np.flatnonzero(counts > 1)
    hashes[alike] = _hash(hashes[alike], ranks[alike], counts[alike])
    return hashes


def _has_own_id(network: Network, ids: Array) -> Array:
    """By way, whether it is one of an OSM file, whose id is enough to identify it."""
    if not network.about.is_from_osm:
        return np.zeros(len(ids), bool)
    # A file's ways are in the order of their ids. The ways across a square repeat the id of its
    # outline, and a user's new links come last, with ids below all others.
    return np.append(True, np.diff(ids) > 0)


def _rotations(network: Network, is_ring: Array) -> Array:
    """By way, 1 for a ring that runs clockwise, -1 for one that runs the other way, or else 0."""
    shapes, ring_edges = network.shapes, np.flatnonzero(is_ring[network.edges.way])
    first_point, points = take_rows(shapes.first_point, ring_edges)
    edge, (lat, lon) = rows_of_items(first_point), shapes.points_e7[points].astype(float).T
    trapezia = np.diff(lon) * (lat[:-1] + lat[1:]) * (edge[:-1] == edge[1:])
    areas = np.bincount(network.edges.way[ring_edges[edge[1:]]], trapezia, len(is_ring))
    return np.sign(areas).astype(np.int64)


def _ranks_among_equals(values: Array) -> tuple[Array, Array]:
    """For each value, how many equal ones come before it, and how many there are in all."""
    ranks, counts = np.zeros(len(values), np.int32), np.ones(len(values), np.int32)
    repeated = _repeated(values)
    repeated = repeated[np.argsort(values[repeated], kind="stable")]
    ordered = values[repeated]
    first, end = ordered.searchsorted(ordered), ordered.searchsorted(ordered, "right")
    ranks[repeated], counts[repeated] = np.arange(len(repeated)) - first, end - first
    return ranks, counts


def _repeated(values: Array) -> Array:
    """The indexes of all the values that occur more than once."""
    ordered = np.sort(values)
    return np.flatnonzero(positions(ordered[1:][ordered[1:] == ordered[:-1]], values) != NONE)


def _hash(first: Array, *others: Array | int) -> Array:
    """A 64-bit hash of each row of some columns of whole numbers, by SplitMix64's mixing steps."""
    hashes = np.zeros(len(first), np.uint64)
    for column in (first, *others):
        hashes += np.asarray(column).astype(np.uint64)
        hashes += 0x9E3779B97F4A7C15
        hashes ^= hashes >> 30
        hashes *= 0xBF58476D1CE4E5B9
        hashes ^= hashes >> 27
        hashes *= 0x94D049BB133111EB
        hashes ^= hashes >> 31
    return hashes
