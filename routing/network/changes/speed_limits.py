"""A user's speed limits, which slow the roads that are faster and leave the others alone."""

from typing import Any

import numpy as np

from routing.network.changes.edge_index import EdgeIndex
from routing.network.changes.edge_values import (
    SPEED_LIMIT,
    EdgeValues,
    read_values,
    without_repeats,
)
from routing.network.changes.speeds_and_costs import durations_at, with_speeds_at_most
from routing.network.hourly_speeds import HourlySpeeds
from routing.network.model import Network
from routing.network.sections import by_item
from routing.network.weights import Weights
from routing.profiles.road_flags import FERRY
from routing.profiles.way_rules import share_of_limit_on_motorways


def with_speed_limits(
    index: EdgeIndex, old: Weights, hours: HourlySpeeds | None, limits_kph: Any
) -> tuple[Weights, HourlySpeeds | None]:
    """The weights and the speeds by the hour under these signposted limits."""
    network = index.network
    limits = without_repeats(read_values(index, old, limits_kph, SPEED_LIMIT), SPEED_LIMIT)
    speeds = _driven_speeds(network, limits)
    if network.about.is_on_foot or not len(speeds.by_row):
        return old, hours
    old = old._replace(sections=speeds.edge_parts.cutting(old.sections))
    new = with_speeds_at_most(network, old, speeds)
    return new, hours and _limited_hours(network, hours.cut_like(new.sections), old, new, speeds)


def _driven_speeds(network: Network, limits: EdgeValues) -> EdgeValues:
    """The speeds that the profile would drive if the map had these limits, in a row for each part.

    Ferries are left out, since a zone that reaches over the water is not meant for them.
    """
    parts = limits.edge_parts
    parts = parts.take(network.edges.flags[parts.edges >> 1] & FERRY == 0)
    speeds_kph, about = limits.by_row[parts.rows], network.about
    # The speeds of GIS lines and of graphs are driven as they are given, and so are their limits.
    if about.is_from_osm and about.settings and (share := about.settings["share_of_limit"]):
        classes = network.ways.road_class[network.edges.way[parts.edges >> 1]]
        is_motorway = np.array(network.ways.texts.take(classes), object) == "motorway"
        speeds_kph = speeds_kph * np.where(is_motorway, share_of_limit_on_motorways(share), share)
    parts = parts._replace(rows=np.arange(len(speeds_kph)))
    return limits._replace(edge_parts=parts, by_row=speeds_kph)


def _limited_hours(
    network: Network, hours: HourlySpeeds, old: Weights, new: Weights, speeds: EdgeValues
) -> HourlySpeeds:
    """In each hour a road takes the time that it took, or that at the limit if that is longer.

    The hours hold factors on the usual durations. Left alone, they would slow a queue once more.
    """
    sections = new.sections
    speeds = speeds.on_items(sections, len(new.edge))
    items = speeds.edge_parts.edges
    least_s = durations_at(network, by_item(sections, "length", network.edges.length_m), speeds)
    old_s, new_s = (by_item(each.sections, "duration", each.duration_s) for each in (old, new))
    takes_time = old_s[items] > 0
    items, least_s = items[takes_time], least_s[takes_time]
    rows = [hours.factors_in(row) for row in range(len(hours.factors))]
    for factors in rows:
        factors[items] = np.maximum(factors[items] * old_s[items], least_s) / new_s[items]
    return HourlySpeeds.of(hours.start_s, hours.row, rows, hours.is_measured, sections)
