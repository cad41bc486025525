"""The houses that are mapped only by an `addr:interpolation` line between two others."""

import re
from itertools import pairwise

import numpy as np

from routing.importers.gazetteer import ADDR_NUMBER, GazetteerFeatures, StringPool
from routing.importers.osm.reader import OsmNodes, OsmWays
from routing.support.arrays import positions
from routing.support.sphere import E7, to_degrees, to_xyz_m

_INTERPOLATION_STEPS = {"all": 1, "odd": 2, "even": 2} | {str(n): n for n in range(1, 11)}
_MAX_INTERPOLATED = 1000  # between two nodes; more is a mistake in the data


def interpolated_houses(
    ways: OsmWays,
    way_features: GazetteerFeatures,
    nodes: OsmNodes,
    node_features: GazetteerFeatures,
    strings: StringPool,
) -> GazetteerFeatures:
    """The houses that addr:interpolation lines stand for."""
    texts = list(strings)
    parts = [node_features.take(np.zeros(0, np.int64))]
    column, schemes = ways.tags.column("addr:interpolation")
    for row in np.flatnonzero(column):
        items = slice(ways.first_node[row], ways.first_node[row + 1])
        xyz_m = to_xyz_m(ways.points_e7[items] / E7)
        along_m = np.append(0, np.cumsum(np.linalg.norm(np.diff(xyz_m, axis=0), axis=1)))
        tagged_houses = [
            (along_m[item], node_features.address[node])
            for item, node in enumerate(positions(nodes.ids, ways.node_ids[items]))
            if node >= 0 and node_features.address[node, ADDR_NUMBER]
        ]
        for (start_m, start), (end_m, end) in pairwise(tagged_houses):
            between = _numbers_between(
                texts[start[ADDR_NUMBER]], texts[end[ADDR_NUMBER]], schemes[column[row]]
            )
            at_m = start_m + np.array(list(between.values())) * (end_m - start_m)
            points = np.stack([np.interp(at_m, along_m, axis) for axis in xyz_m.T], axis=-1)
            # Each part of the address comes from the first house, else the second, else the line.
            shared = np.where(start, start, np.where(end, end, way_features.address[row]))
            address = np.tile(shared, (len(between), 1))
            address[:, ADDR_NUMBER] = strings.numbered(list(between))
            parts.append(
                GazetteerFeatures(to_degrees(points), np.zeros(len(between), np.int32), address)
            )
    return GazetteerFeatures.join(parts)


def _numbers_between(first: str, last: str, scheme: str) -> dict[str, float]:
    """Each house number strictly between two others, and its share of the way from the first."""
    ends = re.fullmatch(r"(\d{1,7}) ?([a-z]?);(\d{1,7}) ?([a-z]?)", f"{first};{last}".lower())
    if not ends:
        return {}
    first_number, first_letter, last_number, last_letter = ends.groups()
    if scheme == "alphabetic" and first_number == last_number:
        # A bare number comes just before its "a".
        start, end = (
            ord(letter) if letter else ord("a") - 1 for letter in (first_letter, last_letter)
        )
        codes = range(min(start, end) + 1, max(start, end))
        return {first_number + chr(code): (code - start) / (end - start) for code in codes}
    start, end, step = int(first_number), int(last_number), _INTERPOLATION_STEPS.get(scheme)
    if not step or abs(end - start) > step * _MAX_INTERPOLATED:
        return {}
    values = range(min(start, end) + step, max(start, end), step)
    return {str(value): (value - start) / (end - start) for value in values}
