"""The result of `Router.nearest` for many locations."""

import numpy as np
import pandas as pd

from routing.network.spatial import is_unsnapped
from routing.search.graph import NONE
from routing.services.result_table import ResultFrame, TableDetails
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array

_SNAP_FIELDS = {"lat": "road_lat", "lon": "road_lon", "snap_distance_m": "distance_m"}


class NearestRoads(ResultFrame):
    """A DataFrame with a row for each location and road. See `Router.nearest`."""

    @classmethod
    def of(cls, points: SnappedPoints, snaps: Array, point_of_row: Array) -> "NearestRoads":
        """`snaps` has the SNAP record of each row."""
        view = points.network_view
        edges, ways = view.network.edges, view.network.ways
        is_off_network, on_edge = is_unsnapped(snaps), np.flatnonzero(snaps["edge"] != NONE)
        table = pd.DataFrame(
            {
                column: np.where(is_off_network, np.nan, snaps[field])
                for column, field in _SNAP_FIELDS.items()
            }
        )
        edge = snaps["edge"][on_edge].astype(np.int64)
        # An edge is named by its forward direction, unless only the other is open.
        labels = view.edge_labels.by_edge[2 * edge + ~edges.is_open[2 * edge]]
        road_columns = {
            "road": pd.array(ways.texts.take(ways.name[edges.way[edge]]), "string"),
            "edge": pd.array(labels, "Int64"),
            "way_id": pd.array(ways.first_ids(edges.way[edge]), "Int64"),
        }
        table = table.join(pd.DataFrame(road_columns, on_edge))

        nearer_junction = snaps["junction"].copy()
        nearer_junction[on_edge] = edges.head[2 * edge + (snaps["fraction"][on_edge] <= 0.5)]
        on_network = np.flatnonzero(~is_off_network)
        nodes = pd.Series(view.nodes.of(nearer_junction[on_network]), on_network)
        table["node"] = nodes.convert_dtypes()
        table["status"], table["reason"] = points.status_columns(point_of_row)
        table.index = pd.Index(points.labels(point_of_row))
        return cls(table).with_details(TableDetails(view.source))
