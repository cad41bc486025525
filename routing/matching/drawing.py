"""A match's map: the page of its longest route, with a layer for the others and the fixes."""

import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import folium
import numpy as np
import pandas as pd
from branca.element import MacroElement
from folium.template import Template

from routing import sphere
from routing.errors import NoRouteError
from routing.maps.basemap import base_map
from routing.maps.content import comparison_content
from routing.maps.packing import pack, pack_points
from routing.maps.page import Page
from routing.results.route import Route

MAX_FIXES, MAX_LINE_POINTS = 25_000, 500_000
"""On one page."""

_LEAST_MARGIN_DEG = 0.015


def match_map(
    routes: list[Route],
    points: pd.DataFrame,
    keys: Sequence[Hashable],
    notices: list[str],
    tiles: bool,
) -> folium.Map:
    """`points` are those of the match, whose first columns are the `keys`."""
    if not routes:
        raise NoRouteError(" ".join(["Nothing was matched, so there is no map.", *notices]))
    sizes = np.cumsum([len(route.coordinates) for route in routes])
    drawn = routes[: max(1, int(sizes.searchsorted(MAX_LINE_POINTS)))]
    fixes = points[points["status"] != "bad_input"].head(MAX_FIXES)
    if len(drawn) < len(routes) or len(points) > MAX_FIXES:
        notices = [
            f"The map shows the first {len(drawn):,} of {len(routes):,} routes, and the first "
            f"{len(fixes):,} of {len(points):,} fixes.",
            *notices,
        ]
    longest = max(drawn, key=lambda route: route.distance_m)
    near_lon = longest.waypoints[0].lon
    lat, lon = np.concatenate([route.coordinates for route in drawn]).T
    corners = np.quantile(np.column_stack([lat, sphere.near_deg(lon, near_lon)]), [0, 1], axis=0)

    content = comparison_content({"Matched route": longest})
    content.scenes[0].update(bounds=corners.ravel().tolist(), optimal=True)
    if len(routes) > 1:
        content.scenes[0].update(
            title=f"{len(routes):,} matched routes",
            distance_m=sum(route.distance_m for route in routes),
            duration_s=None,
            waypoints=[],
        )
        margin_deg = max(_LEAST_MARGIN_DEG, np.ptp(corners, axis=0).max() / 2)
        around = (corners + np.array([[-margin_deg], [margin_deg]])).ravel().tolist()
        content = content._replace(roads=base_map(longest.network, around)[0], itineraries=[])
    title = "GPS fixes, and the roads that they follow"
    page = Page(content._replace(title=title, notices=notices), tiles)
    lines = [pack_points(route.coordinates, near_lon) for route in drawn if route is not longest]
    page.add_child(_Layer(_packed(fixes, len(keys), near_lon) | {"lines": lines}))
    return page


def _packed(fixes: pd.DataFrame, key_count: int, near_lon: float) -> dict[str, Any]:
    given, placed = fixes[["lat", "lon"]].to_numpy(), fixes[["road_lat", "road_lon"]].to_numpy()
    captions = [
        ", ".join(f"{key} {value}" for key, value in zip(fixes.columns, values, strict=False))
        for values in fixes.iloc[:, :key_count].to_numpy(object)
    ]
    trace, traces = pd.factorize(np.array(captions, object))
    reason, reasons = pd.factorize(fixes["reason"])
    return {
        "fixes": pack_points(given, near_lon),
        "places": pack_points(np.where(np.isnan(placed), given, placed), near_lon),
        "trace": pack(trace),
        "traces": list(traces),
        "reason": pack(reason),
        "reasons": list(reasons),
        "times": ["" if pd.isna(time) else str(time) for time in fixes["time"]],
    }


class _Layer(MacroElement):  # type: ignore[misc]
    _template = Template(
        """{% macro script(this, kwargs) %}
        {{ this.code }}
        showMatch({{ this._parent.get_name() }}, JSON.parse({{ this.literal }}));
        {% endmacro %}"""
    )

    def __init__(self, content: dict[str, Any]) -> None:
        super().__init__()
        self._name = "Fixes"
        self.code = Path(__file__).with_name("fixes.js").read_text(encoding="utf-8")
        # Without "<" no text can end the script, and without "{" none means anything to Jinja.
        literal = json.dumps(json.dumps(content))
        self.literal = literal.replace("<", r"\u003c").replace("{", r"\u007b")
