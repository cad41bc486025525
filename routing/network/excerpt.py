"""A few roads of a network, for a result that must travel without the rest."""

import numpy as np

from routing.network.exits import NO_EXITS
from routing.network.model import (
    Access,
    Arrivals,
    Controls,
    Edges,
    Junctions,
    Network,
    Turns,
    Ways,
    WayTags,
    both_directions,
)
from routing.network.spatial import build_tree
from routing.support.arrays import Array, Texts, take_rows

_NOTHING = np.zeros(0, np.int32)


def excerpt(network: Network, edges: Array, junctions: Array) -> Network:
    """These edges and junctions, both ascending, numbered from 0. It can be drawn, not searched.

    The junctions must include the ends of the edges.
    """
    whole, directed = network.edges, both_directions(edges)
    ways, way = np.unique(whole.way[edges], return_inverse=True)
    ids, shapes = network.junctions.ids[junctions], network.shapes.take(edges)
    return network._replace(
        junctions=Junctions(
            ids, np.argsort(ids), network.junctions.points_e7[junctions], Texts.pack([])
        ),
        ways=_take_ways(network.ways, ways),
        edges=Edges(
            way=way.astype(np.int32),
            flags=whole.flags[edges],
            street_key=whole.street_key[edges],
            head=junctions.searchsorted(whole.head[directed]).astype(np.int32),
            is_open=whole.is_open[directed],
            level=whole.level[directed],
            is_pushed=whole.is_pushed[directed],
            length_m=whole.length_m[directed],
            duration_s=whole.duration_s[directed],
        ),
        shapes=shapes,
        tree=build_tree(shapes),
        controls=Controls.none(0),
        turns=Turns._make([_NOTHING] * len(Turns._fields)),
        arrivals=Arrivals._make([_NOTHING] * len(Arrivals._fields)),
        access=Access._make([_NOTHING] * len(Access._fields)),
        positions=_NOTHING,
        exits=NO_EXITS,
        scenery=None,
    )


def _take_ways(ways: Ways, rows: Array) -> Ways:
    first_id, ids = take_rows(ways.first_id, rows)
    columns = np.array([ways.name[rows], ways.ref[rows], ways.road_class[rows]])
    texts, (name, ref, road_class) = ways.texts.excerpt(columns)
    first_tag, items = take_rows(ways.tags.first, rows)
    used, tag = np.unique(ways.tags.tag[items], return_inverse=True)
    tag_texts, pairs = ways.tags.texts.excerpt(ways.tags.pairs[used])
    tags = WayTags(first_tag, tag.astype(np.int32), pairs, tag_texts)
    return Ways(first_id, ways.ids[ids], name, ref, road_class, texts, tags, ways.traits[rows])
