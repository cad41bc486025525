"""Where many locations meet the road, as a table."""

from typing import Any

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.engine.scratch import Scratch
from routing.io.tables.locations import as_rows, ids_of
from routing.network.spatial import is_lost
from routing.network.weights import AVOIDED
from routing.search.graph import NONE
from routing.snapping.placement import snap_to_best
from routing.snapping.snapped_points import Located
from routing.support.arrays import Array
from routing.support.jit import kernel, signed


def nearest_roads(context: QueryContext, given: Any, count: int) -> pd.DataFrame:
    located = Located.of(context, as_rows(given), ids_of(given))
    network, ends = context.scenario.network, located.ends
    count = min(count, max(1, len(network.edges.way)))
    snaps, rows = ends.snaps[: len(located)].repeat(count), np.arange(len(located)).repeat(count)
    is_kept = np.arange(len(rows)) % count == 0
    if count > 1:
        with context.scenario.engine.workspace() as query:
            flags, taken = context.scenario.weights.access.flags, np.empty(count, np.int32)
            _snap_to_next(query.scratch, flags, snaps, context.max_snap_m, taken, is_kept)
    snaps, rows = snaps[is_kept], rows[is_kept]

    edges, ways, lost, on_edge = network.edges, network.ways, is_lost(snaps), snaps["edge"] != NONE
    edge, junction = snaps["edge"][on_edge].astype(np.int64), snaps["junction"].copy()
    junction[on_edge] = edges.head[2 * edge + (snaps["fraction"][on_edge] <= 0.5)]
    columns = {"lat": "road_lat", "lon": "road_lon", "snap_distance_m": "distance_m"}
    table = pd.DataFrame(
        {name: np.where(lost, np.nan, snaps[own]) for name, own in columns.items()}
    )
    by_edge = {
        "road": pd.array(ways.texts.take(ways.name[edges.way[edge]]), "string"),
        "edge": pd.array(2 * edge + ~edges.is_open[2 * edge], "Int64"),
        "way_id": pd.array(ways.first_ids(edges.way[edge]), "Int64"),
    }
    table = table.join(pd.DataFrame(by_edge, np.flatnonzero(on_edge)))
    nodes = pd.Series(ends.network_view.nodes.of(junction[~lost]), np.flatnonzero(~lost))
    table["node"] = nodes.convert_dtypes()
    table["status"], table["reason"] = ends.verdicts(rows)
    table.index = pd.Index(ends.labels(rows))
    return table


@kernel
def _snap_to_next(
    scratch: Scratch, flags: Array, snaps: Array, limit_m: float, taken: Array, is_found: Array
) -> None:
    """The snaps come in runs as long as `taken`, of which the first has been answered."""
    for first in range(0, len(snaps), len(taken)):
        for rank in range(1, len(taken) if snaps[first].edge != NONE else 0):
            taken[rank - 1] = snaps[first + rank - 1].edge
            if not snap_to_best(
                scratch, flags, snaps[first + rank], limit_m, signed(AVOIDED), taken[:rank]
            ):
                break
            is_found[first + rank] = True
