"""Why a location could not be put on a road."""

import math
from collections.abc import Sequence

import numpy as np

from routing.approach import Approach
from routing.engine.context import ANYWHERE_M, QueryContext
from routing.errors import InputError, OffNetworkError, RoutingError
from routing.network.spatial import NO_EDGES, is_unsnapped, snap_within
from routing.snapping.locations import lat_lon_of, requests_at_points
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support import sphere
from routing.support.arrays import Array

_RAISE_THE_LIMIT = "raise the limit (max_snap_m, --max-snap-m)."


def require_on_network(
    context: QueryContext, stops: Sequence[ResolvedLocation], snaps: Array
) -> None:
    """Raise the reason, if the snap of one of these stops found no road."""
    if (is_off_network := is_unsnapped(snaps)).any():
        position = int(is_off_network.argmax())
        raise off_network_error(context, stops[position]).about_stops(position)


def off_network_error(context: QueryContext, location: ResolvedLocation) -> RoutingError:
    """The error for a location whose snap found no road."""
    name, max_snap_m = label(location), context.max_snap_m
    lat, lon = lat_lon_of(context.scenario.engine, location)
    if math.isnan(lat):
        return InputError(
            f"There is no {name} among the junctions of this network.",
            "Check the id, or give coordinates.",
        )
    # The second point shows whether the user may have given lon, lat.
    snaps = _snapped_anywhere(context, np.array([(lat, lon), (min(max(lon, -90), 90), lat)]))
    if is_unsnapped(snaps)[0]:
        return OffNetworkError(f"There is no road near {name}: this graph has none.")
    nearest, swapped = snaps
    if nearest["distance_m"] <= max_snap_m:
        if isinstance(location, Approach) and location.heading_deg is not None:
            return OffNetworkError(
                f"No usable road within {max_snap_m:g} m of {name} can be travelled with the "
                "heading that was asked for.",
                "Check it, or allow a wider tolerance.",
            )
        return OffNetworkError(
            f"Every road within {max_snap_m:g} m of {name} is avoided.",
            f"Avoid fewer, or {_RAISE_THE_LIMIT}",
        )
    road = np.array([nearest["road_lat"], nearest["road_lon"]])
    distance_km = sphere.distance_m(np.array([lat, lon]), road) / 1000
    cause = (
        f"{name} is {distance_km:,.2f} km from the nearest usable road, and the limit is "
        f"{max_snap_m:g} m."
    )
    if swapped["distance_m"] <= max_snap_m:
        finding = (
            f"The other way round, latitude {swapped['lat']}, longitude {swapped['lon']} fits."
        )
        return OffNetworkError(f"{cause} {finding}", "Swap lat and lon?")
    return OffNetworkError(cause, f"Check that the data covers it, or {_RAISE_THE_LIMIT}")


def _snapped_anywhere(context: QueryContext, points_deg: Array) -> Array:
    """The nearest road to each point, however far it is, and even if it is avoided."""
    scenario, snaps = context.scenario, requests_at_points(points_deg)
    flags, no_flags, any_street = scenario.weights.access.flags, 0, 0
    with scenario.engine.workspace() as workspace:
        stack = workspace.scratch.stack
        for snap in snaps:
            snap_within(
                scenario.network, flags, stack, snap, ANYWHERE_M, no_flags, any_street, NO_EDGES
            )
    return snaps
