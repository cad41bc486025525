"""A few roads of a network, so that a result can be pickled without all the rest."""

import numpy as np

from routing.network.exits import NO_MOTORWAY_EXITS
from routing.network.model import (
    Access,
    Edges,
    IncomingArcs,
    Junctions,
    Network,
    TrafficControls,
    Turns,
    Ways,
    WayTags,
    both_directions,
)
from routing.network.spatial import build_tree
from routing.support.arrays import Array, Texts, take_rows

_EMPTY = np.zeros(0, np.int32)


def excerpt(network: Network, edges: Array, junctions: Array) -> Network:
    """A network of only these edges and junctions, numbered from 0. It can be drawn, not searched.

    Both arrays must be ascending, and the junctions must include the ends of the edges.
    """
    all_edges, directed = network.edges, both_directions(edges)
    ways, way = np.unique(all_edges.way[edges], return_inverse=True)
    ids, shapes = network.junctions.ids[junctions], network.shapes.take(edges)
    return network._replace(
        junctions=Junctions(
            ids, np.argsort(ids), network.junctions.points_e7[junctions], Texts.pack([])
        ),
        ways=_take_ways(network.ways, ways),
        edges=Edges(
            way=way.astype(np.int32),
            flags=all_edges.flags[edges],
            street_key=all_edges.street_key[edges],
            head=junctions.searchsorted(all_edges.head[directed]).astype(np.int32),
            is_open=all_edges.is_open[directed],
            level=all_edges.level[directed],
            is_pushed=all_edges.is_pushed[directed],
            length_m=all_edges.length_m[directed],
            duration_s=all_edges.duration_s[directed],
        ),
        shapes=shapes,
        tree=build_tree(shapes),
        controls=TrafficControls.none(0),
        turns=Turns._make([_EMPTY] * len(Turns._fields)),
        arrivals=IncomingArcs._make([_EMPTY] * len(IncomingArcs._fields)),
        access=Access._make([_EMPTY] * len(Access._fields)),
        positions=_EMPTY,
        exits=NO_MOTORWAY_EXITS,
        scenery=None,
    )


def _take_ways(ways: Ways, rows: Array) -> Ways:
    """Only these ways, in ascending order, with only the texts and tags that they use."""
    first_id, id_items = take_rows(ways.first_id, rows)
    columns = np.array([ways.name[rows], ways.ref[rows], ways.road_class[rows]])
    texts, (name, ref, road_class) = ways.texts.excerpt(columns)
    first_tag, tag_items = take_rows(ways.tags.first, rows)
    used_pairs, tag = np.unique(ways.tags.tag[tag_items], return_inverse=True)
    tag_texts, pairs = ways.tags.texts.excerpt(ways.tags.pairs[used_pairs])
    tags = WayTags(first_tag, tag.astype(np.int32), pairs, tag_texts)
    ids, traits = ways.ids[id_items], ways.traits[rows]
    added_count = int(ways.are_added(rows).sum())
    return Ways(first_id, ids, name, ref, road_class, texts, tags, traits, added_count)
