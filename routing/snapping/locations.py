"""From what a user calls a location to a SNAP record that is ready to be snapped."""

import dataclasses
import math
import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from routing.approach import Approach
from routing.engine.engine import Engine
from routing.errors import InputError, RoutingError, quoted
from routing.io.tables.locations import LocationRows
from routing.network.model import Network, require_coordinates, street_key
from routing.network.node_keys import NodeColumn
from routing.network.spatial import KERB, OPPOSITE, SNAP
from routing.place import Node, Place, Waypoint
from routing.search.graph import NONE
from routing.snapping.waypoints import ResolvedLocation, without_approach
from routing.support.arrays import Array
from routing.support.sphere import E7

if TYPE_CHECKING:
    from os import PathLike

    import pandas
    import shapely

Location: TypeAlias = (
    "str | Sequence[float] | Array | shapely.Point | Place | Node | Waypoint | Approach"
)
Locations: TypeAlias = (
    "Location | Iterable[Location] | pandas.Series | pandas.DataFrame | PathLike[str]"
)

# Two items can be unpacked from these, but they are no pair of coordinates.
_NOT_PAIRS = (bytes, set, dict)
# A place of any other precision is a building, which lies beside a road and never on one.
_PRECISIONS_ON_ROADS = ("coordinates", "street", "crossing")
_UNRESOLVED = Node(float("nan"))
_MIN_NODES_IN_BULK = 16  # Fewer are quicker to look up one by one.

# A single route packs its SNAP records as bytes, which is many times quicker than NumPy.
_POINT_FIELDS = struct.Struct(f"=ddii{SNAP.itemsize - 24}x")
_TWO_POINTS = struct.Struct("=" + 2 * f"dd{SNAP.itemsize - 16}x")
_JUNCTION_FIELDS = struct.Struct(f"=ddiiiiddd{SNAP.itemsize - 56}x")
_APPROACH_FIELDS = struct.Struct("=ffhh4x")  # These end the record.
_SIDES = {None: 0, "kerb": KERB, "opposite": OPPOSITE}
_MIN_TOLERANCE_DEG = 0.5  # A heading in whole degrees must be able to match a road.


class ResolvedLocations(NamedTuple):
    """Many locations that have been looked up, but not yet snapped."""

    locations: Sequence[ResolvedLocation] | Array
    """A list if any may be a `Place`. Otherwise a sequence of nodes, or an array of lat, lon."""
    requests: Array
    """A SNAP record for each."""
    errors: dict[int, RoutingError]
    """By position, why a location could not be resolved."""


def resolve(engine: Engine, location: Any) -> ResolvedLocation:
    """Look up an address, or check any other kind of location.

    Raises:
        InputError: It is no location.
        AddressNotFoundError, AmbiguousAddressError: No place fits an address, or several do.
    """
    if type(location) is not tuple:
        if isinstance(location, str):
            return engine.node_named(location) or engine.geocode(location)
        if isinstance(location, Node):
            return location
        if isinstance(location, Place):
            resolve(engine, (location.lat, location.lon))
            return location
        if isinstance(location, RoutingError):  # A table's reader made no location of its row.
            raise location
        if isinstance(location, Waypoint):
            if location.precision == "node":
                return Node(location.node)
            return resolve(engine, Place(location.lat, location.lon, location.label, "coordinates"))
        if isinstance(location, Approach):
            return dataclasses.replace(location, location=resolve(engine, location.location))
        if hasattr(location, "columns") or hasattr(location, "to_crs"):
            raise InputError(
                f"A table of {len(location):,} rows is not one location.",
                "Give one of its points, in longitude and latitude: "
                "table.to_crs(4326).geometry.iloc[0].",
            )
        if getattr(location, "geom_type", None) == "Point" and not location.is_empty:
            location = location.y, location.x
        if isinstance(location, _NOT_PAIRS):
            raise _not_a_location(location)
    try:
        lat, lon = location
        lat, lon = float(lat), float(lon)
    except (TypeError, ValueError, OverflowError):
        raise _not_a_location(location) from None
    if -90.0 <= lat <= 90.0 and -180.0 <= lon <= 180.0:
        return lat, lon
    raise InputError(
        f"({lat}, {lon}) is not a (lat, lon) pair: latitude runs from -90 to 90 and longitude "
        "from -180 to 180.",
        "Swap them." if abs(lon) <= 90 and abs(lat) <= 180 else "Give degrees.",
    )


def resolve_many(engine: Engine, rows: LocationRows) -> ResolvedLocations:
    """Resolve the rows that `io.tables.locations.as_rows` gives. One that fails stops no other."""
    if isinstance(rows, np.ndarray):
        return _resolve_coordinates(engine, rows)
    if (junctions := junctions_of_nodes(engine, rows)) is not None:
        nodes = rows if isinstance(rows, NodeColumn) else tuple(rows)
        return ResolvedLocations(nodes, requests_at_junctions(engine.network, junctions), {})
    if engine.is_online:
        from routing.io.downloads.nominatim import refuse_bulk

        plain_rows = (row.location if isinstance(row, Approach) else row for row in rows)
        refuse_bulk(
            {row for row in plain_rows if isinstance(row, str) and not engine.node_named(row)}
        )

    # An address is looked up only once, since that of a depot may stand in every row.
    addresses = dict.fromkeys(row for row in rows if isinstance(row, str))
    by_address = {address: _resolved_or_error(engine, address) for address in addresses}
    locations, errors = [], {}
    for position, row in enumerate(rows):
        outcome = by_address[row] if isinstance(row, str) else _resolved_or_error(engine, row)
        if isinstance(outcome, RoutingError):
            errors[position], outcome = outcome, _UNRESOLVED
        locations.append(outcome)
    return ResolvedLocations(locations, snap_requests(engine, locations), errors)


def junctions_of_nodes(engine: Engine, rows: LocationRows) -> Array | None:
    """If all rows are nodes, the junction of each, or NONE for an unknown one. Otherwise None."""
    if isinstance(rows, NodeColumn):
        return engine.nodes.find(rows.keys)
    if len(rows) < _MIN_NODES_IN_BULK or type(rows[0]) is not Node:
        return None
    try:
        keys = [row.id for row in rows]
    except AttributeError:  # No other kind of location has an id.
        return None
    return engine.nodes.find(keys)


def snap_request(engine: Engine, location: ResolvedLocation) -> bytes:
    """The SNAP record of a location, before snapping. That of a node is complete already."""
    if type(location) is tuple and engine.network.about.has_coordinates:
        return _POINT_FIELDS.pack(location[0], location[1], 0, False)
    if isinstance(location, Node):
        junction = engine.nodes.find_one(location.id)
        lat_e7, lon_e7 = engine.network.junctions.points_e7[junction].tolist()
        return _JUNCTION_FIELDS.pack(
            math.nan, math.nan, 0, 0, NONE, junction, 0, lat_e7 / E7, lon_e7 / E7
        )
    if isinstance(location, Approach):
        return _approach_request(engine, location)
    require_coordinates(engine.network)
    assert isinstance(location, Place)
    is_building = location.precision not in _PRECISIONS_ON_ROADS
    return _POINT_FIELDS.pack(location.lat, location.lon, street_key(location.street), is_building)


def trip_requests(engine: Engine, origin: ResolvedLocation, target: ResolvedLocation) -> bytes:
    """The `snap_request` of both ends of a trip."""
    if type(origin) is tuple and type(target) is tuple and engine.network.about.has_coordinates:
        return _TWO_POINTS.pack(origin[0], origin[1], target[0], target[1])
    return snap_request(engine, origin) + snap_request(engine, target)


def snap_requests(engine: Engine, locations: Iterable[ResolvedLocation]) -> Array:
    """An array with the `snap_request` of each location."""
    records = bytearray().join(snap_request(engine, location) for location in locations)
    return np.frombuffer(records, SNAP)


def requests_at_points(points_deg: Array) -> Array:
    """As `snap_requests`, for rows of lat, lon."""
    requests = np.zeros(len(points_deg), SNAP)
    requests["lat"], requests["lon"] = points_deg.T
    requests["edge"] = requests["junction"] = NONE
    return requests


def requests_at_junctions(network: Network, junctions: Array) -> Array:
    """As `snap_requests`, for junctions by their numbers."""
    requests = np.zeros(len(junctions), SNAP)
    requests["lat"], requests["edge"], requests["junction"] = math.nan, NONE, junctions
    points_deg = network.junctions.points_e7.take(junctions, axis=0) / E7
    requests["road_lat"], requests["road_lon"] = points_deg.T
    return requests


def lat_lon_of(engine: Engine, location: ResolvedLocation) -> tuple[float, float]:
    """Where a location lies. Both are NaN for a node that does not exist."""
    location = without_approach(location)
    if not isinstance(location, Node):
        return location if isinstance(location, tuple) else (location.lat, location.lon)
    junction = engine.nodes.find_one(location.id)
    lat, lon = (engine.network.junctions.points_e7[junction] / E7).tolist()
    return (math.nan, math.nan) if junction == NONE else (lat, lon)


def _not_a_location(value: Any) -> InputError:
    return InputError(
        f"{quoted(value)} is not a location.",
        "Give an address, a (lat, lon) pair, a shapely Point, a Place or routing.Node(id).",
    )


def _resolve_coordinates(engine: Engine, points_deg: Array) -> ResolvedLocations:
    require_coordinates(engine.network)
    requests, errors = requests_at_points(points_deg), {}
    is_valid = (np.abs(points_deg[:, 0]) <= 90) & (np.abs(points_deg[:, 1]) <= 180)
    for position in np.flatnonzero(~is_valid).tolist():
        error = _resolved_or_error(engine, tuple(points_deg[position].tolist()))
        assert isinstance(error, RoutingError)
        requests["lat"][position], errors[position] = np.nan, error
    return ResolvedLocations(points_deg, requests, errors)


def _resolved_or_error(engine: Engine, row: Any) -> ResolvedLocation | RoutingError:
    try:
        return resolve(engine, row)
    except RoutingError as error:
        return error.with_traceback(None)


def _approach_request(engine: Engine, approach: Approach) -> bytes:
    location, heading_deg, tolerance_deg = approach.location, approach.heading_deg, 0.0
    if heading_deg is not None:
        tolerance_deg = max(approach.tolerance_deg, _MIN_TOLERANCE_DEG)
        # Only an edge has a direction, so a node is snapped like any other point.
        if isinstance(location, Node) and not math.isnan(lat_lon_of(engine, location)[0]):
            location = lat_lon_of(engine, location)
    fields = heading_deg or 0, tolerance_deg, _SIDES[approach.side], bool(approach.any_road)
    return snap_request(engine, location)[: -_APPROACH_FIELDS.size] + _APPROACH_FIELDS.pack(*fields)
