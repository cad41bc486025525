"""GIS lines as a network. `network_from_lines` has the steps in order.

Each line becomes a way, and is cut into edges where it meets others. Every turn is allowed and
costs nothing. The edges are the same for every profile, which only closes some of them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely
from pyproj.exceptions import ProjError

from routing.errors import InputError, quoted
from routing.importers.lines import joining
from routing.importers.lines.connectivity import find_connectivity
from routing.importers.lines.levels import parted_by_level, vertex_levels
from routing.importers.lines.plane import Plane
from routing.importers.lines.vertices import Lines, Places, number_places
from routing.importers.osm.driving_side import keeps_left
from routing.network.line_features import Connectivity
from routing.network.model import Network, TrafficControls, Ways, round_for_exact_sums
from routing.network.shapes import build_shapes
from routing.network.topology.assemble import about, build_network
from routing.network.topology.roads import (
    Roads,
    make_edges,
    make_junctions,
    make_tags,
    make_ways,
    plain_directions,
)
from routing.profiles.profile import Profile
from routing.profiles.road_flags import KEEPS_LEFT
from routing.search.graph import NONE
from routing.support.arrays import Array, joined_ranges, offsets, rows_of_items
from routing.support.memory import require_memory
from routing.support.sphere import hilbert_order

MAX_VERTICES = 50_000_000

CRS_HINT = (
    "Name the CRS that the coordinates are in, as in crs='EPSG:3067' or --network-crs EPSG:3067. "
    "A Shapefile keeps it in its .prj file."
)

_BYTES_PER_VERTEX = 300
_ONEWAY_TAGS = [("oneway", "yes"), ("oneway", "-1")]


class RoadAttributes(NamedTuple):
    """What the columns say of each feature. A pair is a row of along the line and against it."""

    way_ids: Array
    names: tuple[Array, list[str]]
    """An index into a list of texts, and that list."""
    classes: tuple[Array, list[str]]
    flags: Array
    ranks: Array
    traffic_directions: Array
    """A pair: whether traffic goes that way, whoever travels."""
    speeds_kph: Array
    """A pair, with 0 for a direction that is closed to the profile."""
    has_assumed_speed: Array
    is_pushed: Array
    costs: Array | None
    """A pair, for the whole feature."""
    end_levels: Array
    """The levels of its first and its last vertex."""


class JoiningRules(NamedTuple):
    tolerance_m: float
    joins_crossings: bool
    has_levels_of_ends: bool


class _WayFeatures(NamedTuple):
    """By way, a pair for its two directions: the feature that each stands for, and its side."""

    rows: Array
    sides: Array
    """0 if that direction runs along its feature, and 1 if it runs against it."""

    @classmethod
    def of(cls, features: Array, twins: Array, traffic_directions: Array) -> "_WayFeatures":
        """A way's twin, unless it is NONE, stands for the direction that its feature lacks."""
        rows, sides = features[:, None], np.array([[0, 1]])
        is_of_twin = (twins[:, None] != NONE) & ~traffic_directions[features]
        twin_sides = traffic_directions[twins].argmax(axis=1)[:, None]
        return cls(
            np.where(is_of_twin, twins[:, None], rows), np.where(is_of_twin, twin_sides, sides)
        )


class ImportedLines(NamedTuple):
    network: Network
    costs: Array | None
    """By directed edge, its share of its feature's cost."""
    way_rows: Array
    """By way, the rows of the features that it stands for, forward and backward."""
    connectivity: Connectivity
    skipped_rows: dict[str, Array]
    """The features that were left out, by the reason."""


def network_from_lines(
    shapes: Any,
    attributes: RoadAttributes,
    profile: Profile,
    rules: JoiningRules,
    describe_feature: Callable[[int], str],
) -> ImportedLines:
    """Build a profile's network from a GeoSeries that has a CRS.

    Raises:
        InputError: It has no usable line, too many vertices, or coordinates that are not on Earth.
    """
    geometries = np.asarray(shapes.array)
    parts, feature_of_part = _line_parts(geometries)
    lines, places = _lay_out(parts, feature_of_part, shapes.crs, attributes, describe_feature)
    lines = lines._replace(origin=feature_of_part[lines.origin])
    feature_lengths_m = np.bincount(lines.origin, lines.lengths_m, len(geometries))
    skipped_rows = _skipped(geometries, feature_of_part, feature_lengths_m)

    lines, twins = _without_opposite_twins(lines, attributes)
    features = _WayFeatures.of(lines.origin, twins, attributes.traffic_directions)
    # From here on, the origin of a line is its way.
    lines, places = _joined(lines._replace(origin=np.arange(len(twins))), places, rules)
    edge_lines, junction_places = _cut_into_edges(lines, places)
    roads = _make_roads(edge_lines, places, junction_places, features, attributes)
    if not roads.edges.is_open.any():
        raise InputError(
            f"None of the lines is open to the {profile.name} profile.",
            "Try another profile, or check the columns of classes and directions.",
        )

    skipped = {kind: len(rows) for kind, rows in skipped_rows.items()}
    description = about(
        profile, is_from_osm=False, has_coordinates=True, skipped=skipped, timed_rules=[]
    )._replace(is_from_lines=True)
    network = build_network(roads, description, TrafficControls.none(len(junction_places)), None)
    edge_rows, costs = features.rows[edge_lines.origin], None
    if attributes.costs is not None:
        shares = edge_lines.lengths_m[:, None] / feature_lengths_m[edge_rows]
        costs = (attributes.costs[features][edge_lines.origin] * shares).ravel()
    connectivity = find_connectivity(
        network, edge_lines, places, edge_rows[:, 0], rules.tolerance_m
    )
    return ImportedLines(network, costs, features.rows, connectivity, skipped_rows)


def _line_parts(geometries: Array) -> tuple[Array, Array]:
    """The single lines in these shapes, however they are nested, and the row of each."""
    parts, rows = geometries, np.arange(len(geometries))
    while ((kinds := shapely.get_type_id(parts)) >= shapely.GeometryType.MULTIPOINT).any():
        parts, parents = shapely.get_parts(parts, return_index=True)
        rows = rows[parents]
    is_line = np.isin(kinds, [shapely.GeometryType.LINESTRING, shapely.GeometryType.LINEARRING])
    is_line &= ~shapely.is_empty(parts)
    if not is_line.any():
        kind = next((shape.geom_type for shape in geometries if shape), None)
        raise InputError(
            f"The features are no lines, but such as a {kind}." if kind else "There are no lines.",
            "Give the centre lines of the roads.",
        )
    return parts[is_line], rows[is_line]


def _lay_out(
    parts: Array,
    feature_of_part: Array,
    crs: Any,
    attributes: RoadAttributes,
    describe_feature: Callable[[int], str],
) -> tuple[Lines, Places]:
    """The parts as lines on the Earth, which share only the places of identical vertices."""
    vertex_counts = shapely.get_num_points(parts)
    first = offsets(vertex_counts)
    if first[-1] > MAX_VERTICES:
        raise InputError(
            f"The lines have {first[-1]:,} vertices, and {MAX_VERTICES:,} is the most.",
            "Use a smaller area, or simplify the lines.",
        )
    require_memory(_BYTES_PER_VERTEX * first[-1], "Building a network of these lines")
    coordinates = shapely.get_coordinates(parts)

    def require(is_valid: Array) -> None:
        if not is_valid.all():
            vertex = int(is_valid.all(axis=1).argmin())
            feature = describe_feature(feature_of_part[rows_of_items(first)[vertex]])
            raise InputError(
                f"The point {tuple(coordinates[vertex].tolist())} of {feature} is nowhere on Earth "
                f"in the CRS {quoted(crs.name)}.",
                f"Either that feature or the CRS is wrong. {CRS_HINT}",
            )

    require(np.abs(coordinates) <= (360, 100) if crs.is_geographic else np.isfinite(coordinates))
    try:
        plane, xy = Plane.of(crs, coordinates)
    except ProjError:
        raise InputError(f"The CRS {quoted(crs.name)} has no place on Earth.", CRS_HINT) from None
    points_deg = plane.to_degrees(xy)
    require(np.abs(points_deg) <= (90, 180))

    place, places = number_places(plane, xy, points_deg)
    feature_counts = np.bincount(feature_of_part, vertex_counts, len(attributes.way_ids))
    levels = vertex_levels(offsets(feature_counts.astype(np.int64)), attributes.end_levels)
    lines = Lines.drawn(first, place, levels, places)
    if not len(lines.origin):
        raise InputError("None of the lines has any length.", "Check them and their CRS.")
    return lines, places


def _skipped(geometries: Array, feature_of_part: Array, lengths_m: Array) -> dict[str, Array]:
    """The rows of the features that are left out, by the reason."""
    has_line = np.bincount(feature_of_part, minlength=len(geometries)) > 0
    has_no_shape = shapely.is_missing(geometries) | shapely.is_empty(geometries)
    masks = {
        "features without a shape": has_no_shape,
        "features that are no lines": ~has_line & ~has_no_shape,
        "lines of no length": has_line & (lengths_m == 0),
    }
    return {kind: np.flatnonzero(mask) for kind, mask in masks.items() if mask.any()}


def _without_opposite_twins(lines: Lines, attributes: RoadAttributes) -> tuple[Lines, Array]:
    """Keep one of each two one-way lines that are the two directions of the same street.

    They become one edge, so that a trip which starts in the middle of it can leave either way.
    Returns the lines that remain, and for each the feature of its twin, or NONE.
    """
    twin_features = np.full(len(lines.origin), NONE)
    along, against = attributes.traffic_directions[lines.origin].T
    rows = np.flatnonzero(along != against)
    if not len(rows):
        return lines, twin_features

    # A line's hash is the sum of its segments', taken in the direction of its traffic.
    oneways = lines.take(rows)
    segments, first_segment = oneways.segments, oneways.first[:-1] - np.arange(len(rows))
    vertex_hashes = pd.util.hash_array(oneways.place << 16 | oneways.level.astype(np.uint16))
    start, end = vertex_hashes[segments], vertex_hashes[segments + 1]
    forward, backward = (
        np.add.reduceat(pd.util.hash_array(a + (b >> 1)), first_segment)
        for a, b in ((start, end), (end, start))
    )
    table = pd.DataFrame(
        {
            "line": np.minimum(forward, backward),
            "name": attributes.names[0][oneways.origin],
            "class": attributes.classes[0][oneways.origin],
            "side": (forward < backward) == along[rows],
        }
    )
    table["rank"] = table.groupby(list(table)).cumcount()
    table["row"] = rows
    sides = table[table["side"]], table[~table["side"]]
    pairs = pd.merge(*sides, on=["line", "name", "class", "rank"])[["row_x", "row_y"]].to_numpy()
    first_twins, dropped = np.sort(pairs, axis=1).T
    twin_features[first_twins] = lines.origin[dropped]
    remaining = np.delete(np.arange(len(twin_features)), dropped)
    return lines.take(remaining), twin_features[remaining]


def _joined(lines: Lines, places: Places, rules: JoiningRules) -> tuple[Lines, Places]:
    if rules.joins_crossings:
        lines, places = joining.with_crossings(lines, places)
    lines = joining.with_close_places_merged(lines, places, rules.tolerance_m)
    lines = joining.with_ends_on_lines(lines, places, rules.tolerance_m)
    return parted_by_level(lines, places, are_of_ends=rules.has_levels_of_ends)


def _cut_into_edges(lines: Lines, places: Places) -> tuple[Lines, Array]:
    """Cut the lines wherever one ends, turns back, or meets or leaves another.

    Returns the line of each edge and the place of each junction. Both are in the order of a Hilbert
    curve, so that what is near on the map is near in memory.
    """
    place = lines.place
    neighbour_counts = lines.neighbour_counts(places.size)
    is_junction = (neighbour_counts > 0) & (neighbour_counts != 2)
    is_junction[place[lines.ends]] = is_junction[place[1:-1][place[:-2] == place[2:]]] = True
    junction_places = np.flatnonzero(is_junction)
    junction_places = junction_places[hilbert_order(places.points_e7[junction_places])]

    cuts = np.flatnonzero(is_junction[place])
    line = rows_of_items(lines.first)[cuts]
    pieces = np.flatnonzero(line[:-1] == line[1:])
    tails = _junctions_by_place(junction_places, places)[place[cuts[pieces]]]
    pieces = pieces[np.argsort(tails, kind="stable")]
    counts = cuts[pieces + 1] - cuts[pieces] + 1
    vertices = joined_ranges(cuts[pieces], counts)
    columns = (column[vertices] for column in lines[2:])
    return Lines(lines.origin[line[pieces]], offsets(counts), *columns), junction_places


def _junctions_by_place(junction_places: Array, places: Places) -> Array:
    junctions = np.full(places.size, NONE)
    junctions[junction_places] = np.arange(len(junction_places))
    return junctions


def _make_roads(
    edge_lines: Lines,
    places: Places,
    junction_places: Array,
    features: _WayFeatures,
    attributes: RoadAttributes,
) -> Roads:
    way, rows = edge_lines.origin, features.rows[:, 0]
    ids = np.arange(1, len(junction_places) + 1)
    junctions = make_junctions(ids, places.points_e7[junction_places])
    ends = _junctions_by_place(junction_places, places)[edge_lines.place[edge_lines.ends]]
    shapes, _ = build_shapes(edge_lines.first, places.points_e7.take(edge_lines.place, axis=0))
    ways = _make_ways(features, attributes)
    lengths_m = edge_lines.lengths_m.repeat(2)
    speeds_kph = attributes.speeds_kph[features][way].ravel()
    is_open = speeds_kph > 0
    edges = make_edges(
        ends,
        way,
        ways,
        attributes.flags[rows],
        **plain_directions(is_open) | {"is_pushed": attributes.is_pushed[rows[way]].repeat(2)},
        length_m=round_for_exact_sums(lengths_m),
        duration_s=round_for_exact_sums(3.6 * lengths_m / np.where(is_open, speeds_kph, np.inf)),
    )
    edges.flags[keeps_left(junctions.points_e7)[ends[:, 0]]] |= KEEPS_LEFT
    return Roads(junctions, ways, edges, shapes)


def _make_ways(features: _WayFeatures, attributes: RoadAttributes) -> Ways:
    """The ways, each with the id of its feature, or with the ids of both twins."""
    rows, has_twin = features.rows[:, 0], np.not_equal(*features.rows.T)
    id_rows = features.rows[np.column_stack([np.ones(len(rows), bool), has_twin])]
    # By this tag, a car's one-way edge also stands for the opposite direction of a walker's.
    along, against = attributes.traffic_directions[features].T
    is_oneway = along != against
    tags = make_tags(offsets(is_oneway), against[is_oneway].astype(np.int32), _ONEWAY_TAGS)
    (name, names), (road_class, classes) = attributes.names, attributes.classes
    ways = make_ways(
        offsets(1 + has_twin),
        attributes.way_ids[id_rows],
        tags,
        (name[rows], names),
        (np.zeros(len(rows), int), [""]),
        (road_class[rows], classes),
    )
    ways.traits["rank"] = attributes.ranks[rows]
    return ways
