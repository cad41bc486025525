"""The map of a result that is `Router.edges` with further columns."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from routing.errors import InputError
from routing.network.model import require_coordinates
from routing.services.result_table import numeric_column

if TYPE_CHECKING:
    import folium

    from routing.maps.thematic import MapContext

_UNITS = {
    "betweenness": "routes",
    "length_m": "metres",
    "duration_s": "seconds",
    "free_flow_s": "seconds without traffic",
    "speed_kph": "km/h",
}


def edge_table_map(
    edges: pd.DataFrame,
    column: Any,
    title: str,
    context: "MapContext",
    flow_unit: str = "",
    by_saturation: bool = False,
    lead: tuple[str, str] | None = None,
) -> "folium.Map":
    """Each edge as wide as its value in `column`. `title` serves unless the user gave one.

    An edge's colour shows that value too, unless it is to be `by_saturation`. `flow_unit` is what
    flows and capacities count, such as "trips". `lead` is as for `flow_map`.
    """
    from routing.maps.thematic import flow_map

    # The table has its own lines, so without the network only the base map is missing.
    if context.network is not None:
        require_coordinates(context.network)
    if len(edges) and edges.geometry.isna().all():
        raise InputError("These edges have no lines to draw.", "Leave out geometry=False.")
    label, amounts = numeric_column(edges, column)
    saturation = numeric_column(edges, "saturation")[1] if by_saturation else None
    units = _UNITS | dict.fromkeys(("flow", "capacity"), flow_unit)
    unit = units.get(str(label)) or str(label)
    return flow_map(edges, amounts, str(label), unit, title, context, saturation, lead)
