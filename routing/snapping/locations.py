"""From what a user calls a location to the question that snapping answers, or why it cannot."""

import dataclasses
import math
import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from routing.approach import Approach
from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.errors import InputError, OffNetworkError, RoutingError, quoted
from routing.network.model import Network, require_coordinates, street_key
from routing.network.spatial import KERB, NO_EDGES, OPPOSITE, SNAP, is_lost, snap_within
from routing.network.weights import AVOIDED
from routing.place import Node, Place, Waypoint
from routing.search.graph import NONE
from routing.snapping.placement import place_apart, snap_to_best
from routing.snapping.waypoints import ResolvedLocation, bare, label, waypoint
from routing.support import sphere
from routing.support.arrays import Array
from routing.support.sphere import E7

if TYPE_CHECKING:
    import shapely

Location: TypeAlias = "str | Sequence[float] | Array | shapely.Point | Place | Node | Approach"

_NO_PAIRS = (bytes, set, dict)  # although two items can be taken from them
_ON_THE_ROAD = ("coordinates", "street", "crossing")  # the precisions of what may lie on one
_ANYWHERE_M = 1e9
# The first fields of a SNAP, and zeros for the others.
_POINT = struct.Struct(f"=ddii{SNAP.itemsize - 24}x")
_JUNCTION = struct.Struct(f"=ddiiiiddd{SNAP.itemsize - 56}x")
_WISHES = struct.Struct("=ffhh4x")  # its last fields
_SIDES = {None: 0, "kerb": KERB, "opposite": OPPOSITE}
_LEAST_TOLERANCE_DEG = 0.5  # so that a heading in whole degrees can be met


def resolve(engine: Engine, location: Any) -> ResolvedLocation:
    if type(location) is not tuple:
        if isinstance(location, str):
            return engine.geocode(location)
        if isinstance(location, Node):
            return location
        if isinstance(location, Place):
            resolve(engine, (location.lat, location.lon))
            return location
        if isinstance(location, Approach):
            return dataclasses.replace(location, location=resolve(engine, location.location))
        if hasattr(location, "columns") or hasattr(location, "to_crs"):
            raise InputError(
                f"A table of {len(location):,} rows is not one location. Give one of its points, "
                "in longitude and latitude: table.to_crs(4326).geometry.iloc[0]."
            )
        if getattr(location, "geom_type", None) == "Point" and not location.is_empty:
            location = location.y, location.x
    try:
        lat, lon = [] if isinstance(location, _NO_PAIRS) else location
        lat, lon = float(lat), float(lon)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{quoted(location)} is not a location. Give an address, a (lat, lon) pair, a shapely "
            "Point, a Place or routing.Node(id)."
        ) from None
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):
        advice = "Swap them." if abs(lon) <= 90 and abs(lat) <= 180 else "Give degrees."
        raise InputError(
            f"({lat}, {lon}) is not a (lat, lon) pair: latitude runs from -90 to 90 and longitude "
            f"from -180 to 180. {advice}"
        )
    return lat, lon


def question(engine: Engine, location: ResolvedLocation) -> bytes:
    """A SNAP that is yet to be answered, except that a node needs no answer."""
    if type(location) is tuple and engine.network.about.has_coordinates:
        return _POINT.pack(location[0], location[1], 0, False)
    if isinstance(location, Node):
        junction = engine.nodes.find_one(location.id)
        lat_e7, lon_e7 = engine.network.junctions.points_e7[junction].tolist()
        return _JUNCTION.pack(math.nan, math.nan, 0, 0, NONE, junction, 0, lat_e7 / E7, lon_e7 / E7)
    require_coordinates(engine.network)
    if isinstance(location, Approach):
        return _with_wishes(engine, location)
    assert isinstance(location, Place)
    is_building = location.precision not in _ON_THE_ROAD
    return _POINT.pack(location.lat, location.lon, street_key(location.street), is_building)


def _with_wishes(engine: Engine, approach: Approach) -> bytes:
    location, heading_deg = approach.location, approach.heading_deg
    if isinstance(location, Node) and heading_deg is not None:  # only an edge has a direction
        point = _lat_lon(engine, location)
        location = location if math.isnan(point[0]) else point
    tolerance_deg = 0 if heading_deg is None else max(approach.tolerance_deg, _LEAST_TOLERANCE_DEG)
    wishes = heading_deg or 0, tolerance_deg, _SIDES[approach.side], bool(approach.any_road)
    return question(engine, location)[: -_WISHES.size] + _WISHES.pack(*wishes)


def _lat_lon(engine: Engine, location: ResolvedLocation) -> tuple[float, float]:
    """NaN for a node that does not exist."""
    location = bare(location)
    if not isinstance(location, Node):
        return location if isinstance(location, tuple) else (location.lat, location.lon)
    junction = engine.nodes.find_one(location.id)
    lat, lon = (engine.network.junctions.points_e7[junction] / E7).tolist()
    return (math.nan, math.nan) if junction == NONE else (lat, lon)


def questions(engine: Engine, locations: Iterable[ResolvedLocation]) -> Array:
    return np.frombuffer(bytearray().join(question(engine, each) for each in locations), SNAP)


def at_points(points: Array) -> Array:
    """As `questions`, for rows of lat, lon."""
    snaps = np.zeros(len(points), SNAP)
    snaps["lat"], snaps["lon"] = points.T
    snaps["edge"] = snaps["junction"] = NONE
    return snaps


def at_junctions(network: Network, junctions: Array) -> Array:
    """As `questions`, for many nodes at once."""
    snaps = np.zeros(len(junctions), SNAP)
    snaps["lat"], snaps["edge"], snaps["junction"] = math.nan, NONE, junctions
    snaps["road_lat"], snaps["road_lon"] = network.junctions.points_e7.take(junctions, 0).T / E7
    return snaps


def place(context: QueryContext, snaps: Array, *, moves: bool = False) -> Array:
    """Answer the snaps where they are: see `place_apart`."""
    with context.scenario.engine.workspace() as query:
        place_apart(
            query.scratch, context.scenario.pinned_weights, snaps, context.max_snap_m, moves
        )
    return snaps


def snap_one(context: QueryContext, location: ResolvedLocation) -> Array:
    """An array of the one snap. Raises the reason if there is none."""
    snaps = place(context, questions(context.scenario.engine, [location]))
    require_found(context, [location], snaps)
    return snaps


def require_found(
    context: QueryContext, locations: Sequence[ResolvedLocation], snaps: Array
) -> None:
    if (lost := is_lost(snaps)).any():
        position = int(lost.argmax())
        raise why_lost(context, locations[position]).about_stops(position)


def why_lost(context: QueryContext, location: ResolvedLocation) -> RoutingError:
    lat, lon = _lat_lon(context.scenario.engine, location)
    if math.isnan(lat):
        return InputError(
            f"There is no {label(location)} among the junctions of this network. "
            "Check the id, or give coordinates."
        )
    network = context.scenario.network
    probes = at_points(np.array([(lat, lon), (min(max(lon, -90), 90), lat)]))
    with context.scenario.engine.workspace() as query:
        for probe in probes:
            snap_within(
                network,
                context.scenario.weights.access.flags,
                query.scratch.stack,
                probe,
                _ANYWHERE_M,
                0,
                0,
                NO_EDGES,
            )
    if is_lost(probes)[0]:
        return OffNetworkError(f"There is no road near {label(location)}: this graph has none.")
    nearest, swapped = probes
    if nearest["distance_m"] <= context.max_snap_m and has_heading(location):
        return OffNetworkError(
            f"No usable road within {context.max_snap_m:g} m of {label(location)} can be "
            "travelled with the heading that was asked for. Check it, or allow a wider tolerance."
        )
    if nearest["distance_m"] <= context.max_snap_m:
        return OffNetworkError(
            f"Every road within {context.max_snap_m:g} m of {label(location)} is avoided. "
            "Avoid fewer, or raise the limit (max_snap_m, --max-snap-m)."
        )
    road = np.array([nearest["road_lat"], nearest["road_lon"]])
    advice = "Check that the data covers it, or raise the limit (max_snap_m, --max-snap-m)."
    if swapped["distance_m"] <= context.max_snap_m:
        advice = f"Swap lat and lon? Latitude {swapped['lat']}, longitude {swapped['lon']} fits."
    return OffNetworkError(
        f"{label(location)} is {sphere.distance_m(np.array([lat, lon]), road) / 1000:,.2f} km from "
        f"the nearest usable road, and the limit is {context.max_snap_m:g} m. {advice}"
    )


def has_heading(location: ResolvedLocation) -> bool:
    return isinstance(location, Approach) and location.heading_deg is not None


def nearest(context: QueryContext, location: ResolvedLocation, count: int) -> list[Waypoint]:
    """Where a trip from here would start, and then the next best points on other edges."""
    snaps, network_view = snap_one(context, location), context.scenario.network_view
    flags = context.scenario.weights.access.flags
    found, taken = [waypoint(network_view, location, snaps[0])], [snaps["edge"][0]]
    with context.scenario.engine.workspace() as query:
        while (
            len(found) < count
            and taken[0] != NONE
            and snap_to_best(
                query.scratch,
                flags,
                snaps[0],
                context.max_snap_m,
                AVOIDED,
                np.array(taken, np.int32),
            )
        ):
            found.append(waypoint(network_view, location, snaps[0]))
            taken.append(snaps["edge"][0])
    return found
