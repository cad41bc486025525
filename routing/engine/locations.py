"""From what a user calls a location to a point on the network."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from routing import sphere
from routing.arrays import Array
from routing.engine.core import Engine
from routing.engine.scratch import View
from routing.errors import InputError, OffNetworkError, RoutingError, quoted
from routing.jit import typed_once
from routing.network.model import FRAGMENT, Network, require_coordinates, street_key
from routing.network.spatial import NO_EDGES, SNAP, snap_all
from routing.osm.rules import FERRY, MOTORWAY, TUNNEL
from routing.place import Node, Place
from routing.search.graph import NONE
from routing.sphere import E7

if TYPE_CHECKING:
    import shapely

Location: TypeAlias = "str | Sequence[float] | Array | shapely.Point | Place | Node"
Resolved: TypeAlias = Place | Node | tuple[float, float]

_NO_DOORS = TUNNEL | MOTORWAY | FERRY
_ANY_ROAD = (0, 0)
_NO_ANSWER = (NONE, NONE, 0.0, math.nan, math.nan, 0.0)
_NO_PAIRS = (bytes, set, dict)  # although two items can be taken from them
_ANYWHERE_M = 1e9
_snap_all = typed_once(snap_all)


@dataclass(frozen=True, slots=True)
class Waypoint:
    """Where a trip meets the road."""

    lat: float
    lon: float
    snap_distance_m: float
    """From the point that was asked for."""
    label: str
    precision: str
    road: str
    """The name of the road."""
    moved: bool = False
    """Whether the nearest road was passed over, because it is cut off from the others."""

    @classmethod
    def of(cls, network: Network, location: Resolved, snap: np.void) -> "Waypoint":
        _, _, _, shunned, edge, _, _, lat, lon, distance_m = snap.item()
        ways = network.ways
        road = "" if edge == NONE else ways.texts.at(ways.name.item(network.edges.way.item(edge)))
        precision = (
            "node" if isinstance(location, Node) else getattr(location, "precision", "coordinates")
        )
        return cls(lat, lon, distance_m, label(location), precision, road, bool(shunned & FRAGMENT))

    @property
    def notice(self) -> str:
        """Empty unless it was moved."""
        return self.moved * (
            f"The road nearest to {self.label} is cut off from the others, so the trip uses the "
            f"main network, {self.snap_distance_m:.0f} m away."
        )


def resolve(engine: Engine, location: Any) -> Resolved:
    if type(location) is not tuple:
        if isinstance(location, str):
            return engine.geocode(location)
        if isinstance(location, Node):
            return location
        if isinstance(location, Place):
            resolve(engine, (location.lat, location.lon))
            return location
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
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        advice = "Swap them." if abs(lon) <= 90 and abs(lat) <= 180 else "Give degrees."
        raise InputError(
            f"({lat}, {lon}) is not a (lat, lon) pair: latitude runs from -90 to 90 and longitude "
            f"from -180 to 180. {advice}"
        )
    return lat, lon


def is_single(value: Any) -> bool:
    """Whether this is one location, or nonsense, rather than a collection of locations."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return True
    is_pair = isinstance(value, tuple | list | np.ndarray) and len(value) == 2
    return is_pair and all(isinstance(item, Real) for item in value)


def label(location: Resolved) -> str:
    if isinstance(location, tuple):
        return f"{location[0]:.6f}, {location[1]:.6f}"
    return location.label if isinstance(location, Place) else f"node {quoted(location.id)}"


def questions(engine: Engine, locations: Sequence[Resolved]) -> Array:
    """Snaps that are yet to be answered, except that a node needs no answer."""
    rows: list[tuple[float, ...]] = []
    for location in locations:
        if isinstance(location, Node):
            junction = engine.nodes.find_one(location.id)
            lat_e7, lon_e7 = engine.network.junctions.points_e7[junction].tolist()
            rows.append((math.nan, math.nan, 0, 0, NONE, junction, 0, lat_e7 / E7, lon_e7 / E7, 0))
            continue
        require_coordinates(engine.network)
        if isinstance(location, tuple):
            rows.append(location + _ANY_ROAD + _NO_ANSWER)
        else:
            shunned = 0 if location.precision == "coordinates" else _NO_DOORS
            rows.append(
                (location.lat, location.lon, street_key(location.street), shunned, *_NO_ANSWER)
            )
    return np.array(rows, SNAP)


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
    snaps["road_lat"], snaps["road_lon"] = network.junctions.points_e7[junctions].T / E7
    return snaps


def snap(engine: Engine, view: View, locations: Sequence[Resolved], limit_m: float) -> Array:
    """Put every location on the network, or raise the reason why not."""
    snaps = questions(engine, locations)
    if _snap_all(view.snapper, snaps, limit_m, NO_EDGES):
        index = int(is_lost(snaps).argmax())
        raise why_lost(engine, view, locations[index], limit_m)
    return snaps


def is_lost(snaps: Array) -> Array:
    return (snaps["edge"] == NONE) & (snaps["junction"] == NONE)  # type: ignore[no-any-return]


def why_lost(engine: Engine, view: View, location: Resolved, limit_m: float) -> RoutingError:
    if isinstance(location, Node):
        return InputError(
            f"There is no {label(location)} among the junctions of this network. "
            "Check the id, or give coordinates."
        )
    probes = questions(engine, [location, location])
    probes["lat"][1], probes["lon"][1] = probes["lon"][0].clip(-90, 90), probes["lat"][0]
    snap_all(view.snapper, probes, _ANYWHERE_M, NO_EDGES)
    if is_lost(probes)[0]:
        return OffNetworkError(f"No road is open near {label(location)}. Close fewer roads.")
    asked, swapped = probes
    gap_km = (
        sphere.distance_m(
            *np.array([asked[["lat", "lon"]].item(), asked[["road_lat", "road_lon"]].item()])
        )
        / 1000
    )
    advice = "Check that the data covers it, or raise the limit (max_snap_m, --max-snap-m)."
    if swapped["distance_m"] <= limit_m:
        advice = f"Swap lat and lon? Latitude {swapped['lat']}, longitude {swapped['lon']} fits."
    return OffNetworkError(
        f"{label(location)} is {gap_km:,.2f} km from the nearest usable road, and the limit is "
        f"{limit_m:g} m. {advice}"
    )


def onto_main_network(
    engine: Engine, view: View, snaps: Array, limit_m: float
) -> tuple[Array, Array]:
    """The snaps that lie on a fragment and can be moved off it, and where they would then be."""
    on_edge = np.flatnonzero(snaps["edge"] != NONE)
    rows = on_edge[engine.network.edges.flags[snaps["edge"][on_edge]] & FRAGMENT > 0]
    moved = snaps[rows]
    moved["shunned_flags"] |= FRAGMENT
    snap_all(view.snapper, moved, limit_m, NO_EDGES)
    return rows[~is_lost(moved)], moved[~is_lost(moved)]


def nearest(engine: Engine, location: Resolved, count: int, limit_m: float) -> list[Waypoint]:
    """The nearest point on each of the `count` nearest edges."""
    with engine.scratch.borrow() as scratch:
        view = scratch.view(None)
        snaps = snap(engine, view, [location], limit_m)
        found, taken = [], []
        while True:
            found.append(Waypoint.of(engine.network, location, snaps[0]))
            taken.append(snaps["edge"][0])
            if (
                len(found) >= count
                or isinstance(location, Node)
                or snap_all(view.snapper, snaps, limit_m, np.array(taken, np.int32))
            ):
                return found
