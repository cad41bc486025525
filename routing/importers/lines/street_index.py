"""The streets of a network of lines and their crossings, for the geocoder to index."""

import numpy as np

from routing.importers.gazetteer import (
    ADDR_STATE,
    Description,
    Gazetteer,
    GazetteerFeatures,
    StringPool,
)
from routing.importers.osm import streets
from routing.importers.osm.reader import OsmWays
from routing.importers.osm.tags import Tags
from routing.network.model import Network
from routing.support.arrays import Array


def street_gazetteer(network: Network) -> Gazetteer:
    """What can be looked up in a network. A name must have a letter in it."""
    ways, shapes = network.ways, network.shapes
    texts, name = np.unique(ways.name[network.edges.way], return_inverse=True)
    names = ways.texts.take(texts)
    is_name = np.array([any(map(str.isalpha, text)) for text in names])
    named_edges = np.flatnonzero(is_name[name])
    descriptions = [Description((), None, "")]
    descriptions += [
        Description(tuple(filter(None, map(str.strip, text.split(";")))), "road", "")
        for text, is_kept in zip(names, is_name, strict=True)
        if is_kept
    ]
    description = np.cumsum(is_name)[name[named_edges]]

    # The edges stand in for OSM's ways. Their bends get ids that no other point has.
    node_ids = -1 - np.arange(len(shapes.points_e7))
    last_points, first_points = shapes.first_point[1:] - 1, shapes.first_point[:-1]
    node_ids[last_points], node_ids[first_points] = network.edges.head.reshape(-1, 2).T
    edge_count = len(network.edges.way)
    no_tags = Tags(np.zeros(edge_count + 1, np.int64), np.zeros(0, np.int32), [])
    edges = OsmWays(np.arange(edge_count), no_tags, shapes.first_point, node_ids, shapes.points_e7)
    roads, no_roundabouts = edges.take(named_edges), edges.take(named_edges[:0])

    def features(rows: Array, points_deg: Array) -> GazetteerFeatures:
        address = np.zeros((len(rows), ADDR_STATE + 1), np.int32)
        return GazetteerFeatures(points_deg, description[rows], address)

    sampled_roads, samples_deg, lengths_m = streets.sample_points(roads)
    junction_roads, junctions_deg, numbers = streets.junctions(roads, description, no_roundabouts)
    nothing = features(sampled_roads[:0], samples_deg[:0])
    return Gazetteer(
        strings=StringPool({"": 0}),
        descriptions=descriptions,
        houses=nothing,
        interpolated=nothing,
        places=nothing,
        roads=features(sampled_roads, samples_deg),
        road_lengths_m=lengths_m,
        junctions=features(junction_roads, junctions_deg),
        junction_numbers=numbers,
        boundaries=[],
        countries=[],
    )
