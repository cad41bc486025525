"""A user's new links as lines and tags, and where their ends join the network."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree
from shapely.ops import substring

from routing.errors import InputError, quoted
from routing.network.changes.columns import (
    Quantity,
    normalized_column_name,
    quantity_in,
)
from routing.network.changes.edge_index import require_tags
from routing.network.changes.edge_values import COST, SPEED
from routing.network.changes.link_tags import link_tags
from routing.network.changes.selection import describe_rows
from routing.network.changes.summary import change_notice
from routing.network.model import Network, require_coordinates
from routing.network.spatial import SNAP, is_unsnapped
from routing.network.topology.extension import NewLinks, extended
from routing.network.weights import Weights
from routing.search.graph import NONE, components
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M, to_xyz_m

MAX_LINKS = 100_000

_MEETING_M = 1  # The ends of new lines that are this close count as one.
_ON_ROAD_M = 10  # Where new lines meet this close to a road, they join the road too.
_NOTED_GAP_M = 50  # A line that must be extended by more than this gets a notice.


def with_links(
    network: Network, weights: Weights, add: Any, snap: Callable[[Array], Array]
) -> tuple[Network, Weights, Array]:
    """A network with a user's new links, with the weights and the old items from `extended`.

    Args:
        network: The network to add them to, which stays as it is.
        weights: Its weights.
        add: The user's lines, with optional columns of speeds, costs and tags.
        snap: A function that fills in SNAP records.

    Raises:
        InputError: The lines or their columns cannot be used, or they do not end near a road.
    """
    require_coordinates(network)
    if network.about.is_from_osm:
        require_tags(network, "the turn rules that new links need")
    table = _cut_where_others_end(_read_lines(add))
    lines = [shapely.get_coordinates(line)[:, ::-1] for line in table.geometry]
    # Each line has two tips. Those that meet are one end, and each end is snapped once.
    tips = np.array([line[[0, -1]] for line in lines]).reshape(-1, 2)
    close_pairs = KDTree(to_xyz_m(tips)).query_pairs(_MEETING_M, output_type="ndarray")
    ends = components(len(tips), *close_pairs.T, connection="weak")
    snaps = _snap_ends(network, tips[np.unique(ends, return_index=True)[1]], snap)

    # An end that no other line shares must join a road, and so must an end of each joined group.
    is_loose = np.bincount(ends) == 1
    joins_road = ~is_unsnapped(snaps) & (is_loose | (snaps["distance_m"] <= _ON_ROAD_M))
    ends = ends.reshape(-1, 2)
    group = components(len(snaps), *ends.T, connection="weak")
    is_astray = (is_loose & ~joins_road) | (np.bincount(group, joins_road) == 0)[group]
    if is_astray.any():
        raise InputError(
            f"The new links {describe_rows(table.index, is_astray[ends].any(axis=1))} "
            f"do not end near a road of this {network.about.profile} network.",
            "Check their place and their CRS.",
        )
    is_far = joins_road & (snaps["distance_m"] > _NOTED_GAP_M)
    if is_far.any():
        change_notice(
            f"New links are extended to a road by up to {snaps['distance_m'][is_far].max():.0f} m. "
            f"Their rows: {describe_rows(table.index, is_far[ends].any(axis=1))}."
        )
    snaps["edge"][~joins_road] = snaps["junction"][~joins_road] = NONE
    links = NewLinks(
        lines=lines,
        ends=ends,
        snaps=snaps,
        tags=link_tags(table.drop(columns="_share")),
        speed_kph=_column(table, SPEED),
        cost=_column(table, COST) * table["_share"].to_numpy(),  # A cost is for the whole line.
        labels=table.index,
    )
    return extended(network, weights, links)


def _snap_ends(network: Network, points_deg: Array, snap: Callable[[Array], Array]) -> Array:
    """Snap as for a trip, except that an end beside an earlier new link joins that."""
    requests = np.zeros(len(points_deg), SNAP)
    requests["lat"], requests["lon"] = points_deg.T
    as_for_trips = snap(requests.copy())
    requests["takes_any_road"] = True
    nearest = snap(requests)
    is_on_link = network.ways.are_added(network.edges.way[nearest["edge"]])
    is_on_link &= ~is_unsnapped(nearest) & (nearest["distance_m"] <= _ON_ROAD_M)
    return np.where(is_on_link, nearest, as_for_trips)


def _read_lines(add: Any) -> Any:
    """The user's lines as a GeoDataFrame in lon, lat, with a row for each single line."""
    try:
        shapes = add if hasattr(add, "to_crs") else geopandas.GeoSeries(add)
        table = shapes if hasattr(shapes, "columns") else geopandas.GeoDataFrame(geometry=shapes)
    except (TypeError, ValueError):
        raise InputError(f"add is {quoted(add)}.", "Give a GeoDataFrame of lines.") from None
    if not 0 < len(table) <= MAX_LINKS:
        raise InputError(f"add has {len(table):,} lines.", f"Give from 1 to {MAX_LINKS:,}.")
    table = table.to_crs(4326) if table.crs else table
    is_line = table.geom_type.isin(["LineString", "MultiLineString"]) & ~table.is_empty
    is_line &= (table.bounds.abs().to_numpy() <= (180, 90, 180, 90)).all(axis=1)
    if not is_line.all():
        raise InputError(
            f"The new links {describe_rows(table.index, ~is_line.to_numpy())} are no lines in "
            "longitude and latitude.",
            "Give lines, and a CRS if they have another.",
        )
    return table.explode()


def _cut_where_others_end(table: Any) -> Any:
    """Cut each line where another ends on it. A column `_share` tells each piece's share of it."""
    lines, reach_deg = np.asarray(table.geometry.array), _MEETING_M / DEGREE_M
    tips = np.concatenate([shapely.get_point(lines, 0), shapely.get_point(lines, -1)])
    tip, line = shapely.STRtree(lines).query(tips, "dwithin", reach_deg)
    along, lengths = shapely.line_locate_point(lines[line], tips[tip]), shapely.length(lines)
    is_inner = (along > 2 * reach_deg) & (along < lengths[line] - 2 * reach_deg)
    cuts = pd.Series(along[is_inner]).groupby(line[is_inner]).unique()
    cut_lines = lines.copy()
    for row, inner in cuts.items():
        bounds = [0, *sorted(inner), lengths[row]]
        parts = (substring(lines[row], a, b) for a, b in pairwise(bounds))
        cut_lines[row] = shapely.MultiLineString(list(parts))
    table = table.set_geometry(cut_lines).assign(_row=np.arange(len(table))).explode()
    share = shapely.length(np.asarray(table.geometry.array)) / lengths[table["_row"]].clip(1e-12)
    return table.drop(columns="_row").assign(_share=share)


def _column(table: Any, quantity: Quantity) -> Array:
    """By link, its speed or its cost, or NaN where the table does not say."""
    if (numbers := quantity_in(table, quantity)) is None:
        return np.full(len(table), np.nan)
    names = [name for name in table.columns if normalized_column_name(name) in quantity.columns]
    is_filled = table[names].notna().any(axis=1).to_numpy()
    is_bad = is_filled & ~((numbers > 0) & (numbers <= quantity.most))
    if is_bad.any():
        raise InputError(
            f"The new links {describe_rows(table.index, is_bad)} have no usable "
            f"{quantity.keyword}.",
            "Give a number above 0, or leave it empty.",
        )
    return numbers
