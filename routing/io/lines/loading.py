"""From a table of lines to the artifacts of a network, with what the user must be told of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyproj
import shapely

from routing.errors import InputError, quoted
from routing.importers.lines.road_network import (
    CRS_HINT,
    ImportedLines,
    JoiningRules,
    network_from_lines,
)
from routing.io.gis.reading import require_feature_count
from routing.io.lines.attributes import is_osm_data, read_attributes
from routing.io.lines.column_choice import LineTable
from routing.io.lines.files import MAX_FEATURES, read_lines
from routing.network.line_features import LINE_FEATURES, Connectivity, LineFeatures, packed_table
from routing.network.weights import weigh
from routing.profiles.profile import Profile
from routing.storage.artifacts import Artifact
from routing.support.arguments import checked_flag, is_number
from routing.support.arrays import Array

COST_METRIC = "cost"
"""The metric of a network whose costs are a column's, in a unit that only the user knows."""

_DEFAULT_TOLERANCE_M, _TOLERANCE_RANGE_M = 0.5, (0.001, 20)
_ROLE_WORDS = {
    "speed_kph": "speeds in km/h",
    "speed_mph": "speeds in mph",
    "oneway": "directions",
    "name": "names",
    "road_class": "classes",
    "cost": "the costs that routes minimise",
    "level": "levels",
}


def artifacts_of_file(
    path: Path, profile: Profile, metric: str | None, options: Mapping[str, Any]
) -> dict[str, Artifact]:
    """As `artifacts_of_lines`, for a file. Errors name it."""
    frame, notices = read_lines(path, options)
    try:
        return artifacts_of_lines(frame, profile, metric, options, notices)
    except InputError as error:
        raise InputError(f"{path.name}: {error.cause}", error.hint) from None


def artifacts_of_lines(
    lines: Any,
    profile: Profile,
    metric: str | None,
    options: Mapping[str, Any],
    notices: Sequence[str] = (),
) -> dict[str, Artifact]:
    """The network of a GeoDataFrame or a GeoSeries, with its weights and its features.

    Args:
        lines: The user's table.
        profile: The traveller.
        metric: "time", "distance", or None for a column of costs if there is one, or else time.
        options: Those of the `LineOptions` that the user set.
        notices: What the user must be told of the file.
    """
    table = LineTable(_as_frame(lines), options)
    table.notices += notices
    tolerance_m = _tolerance_m(options)
    shapes = _shapes_with_crs(table)
    attributes = read_attributes(table, profile, metric, _location_deg(shapes))
    level_count = len(table.used.get("level", ()))
    # The levels of a line's ends do not say whether it crosses a bridge on the way.
    rules = JoiningRules(
        tolerance_m,
        checked_flag("join_crossings", options.get("join_crossings", level_count == 1)),
        has_levels_of_ends=level_count == 2,
    )
    imported = network_from_lines(shapes, attributes, profile, rules, table.describe)
    about = imported.network.about._replace(has_osm_lines=is_osm_data(table))
    imported = imported._replace(network=imported.network._replace(about=about))
    has_costs = imported.costs is not None
    metric = metric or (COST_METRIC if has_costs else "time")
    weights = weigh(imported.network, metric, imported.costs)._replace(has_preferences=has_costs)

    all_notices = _notices(table, imported, profile, rules)
    features = LineFeatures(
        *_packed_columns(table.frame),
        table.frame.index.nlevels,
        imported.way_rows,
        attributes.has_assumed_speed,
        table.used,
        imported.connectivity,
        all_notices,
    )
    return {
        "network": Artifact.of(imported.network, notices=all_notices),
        "weights": Artifact.of(weights, has_user_costs=has_costs),
        LINE_FEATURES: Artifact.of(features),
    }


def _as_frame(lines: Any) -> Any:
    if isinstance(lines, geopandas.GeoSeries):
        lines = geopandas.GeoDataFrame(geometry=lines)
    if not isinstance(lines, geopandas.GeoDataFrame) or lines.active_geometry_name not in lines:
        raise InputError(
            f"The lines are a {type(lines).__name__} without a geometry column.",
            "Give a GeoDataFrame, or load a file with Router.from_file.",
        )
    require_feature_count("The table", len(lines), MAX_FEATURES)
    if repeated := lines.columns[lines.columns.duplicated()].tolist():
        raise InputError(f"Two columns are called {quoted(repeated[0])}.", "Rename one.")
    return lines


def _tolerance_m(options: Mapping[str, Any]) -> float:
    tolerance_m = options.get("tolerance_m", _DEFAULT_TOLERANCE_M)
    least_m, most_m = _TOLERANCE_RANGE_M
    if not (is_number(tolerance_m) and 0 <= tolerance_m <= most_m):
        raise InputError(f"tolerance_m is {quoted(tolerance_m)}.", f"Give from 0 to {most_m} m.")
    return max(float(tolerance_m), least_m)  # Rounding alone takes a point off its line.


def _shapes_with_crs(table: LineTable) -> Any:
    """The table's GeoSeries, with the CRS that the user named, or its own, or that of degrees."""
    shapes = table.frame.geometry
    if (crs := table.options.get("crs")) is not None:
        try:
            return shapes.set_crs(pyproj.CRS.from_user_input(crs), allow_override=True)
        except pyproj.exceptions.CRSError:
            raise InputError(f"The CRS {quoted(crs)} is not known.", CRS_HINT) from None
    # A GeoPackage without a CRS names a placeholder.
    if shapes.crs and not shapes.crs.name.startswith("Undefined"):
        return shapes
    if (np.abs(shapes.bounds.to_numpy()) > (180, 90, 180, 90)).any():
        raise InputError(
            "The lines have no CRS, and their coordinates are not longitude and latitude.", CRS_HINT
        )
    table.notices.append("The lines have no CRS, and are read as longitude and latitude.")
    return shapes.set_crs(4326, allow_override=True)


def _location_deg(shapes: Any) -> tuple[float, float]:
    """The lat and lon of a point of the shapes, or zeros for shapes that will be refused."""
    first_shape = next((shape for shape in shapes.array if shape), None)
    try:
        to_wgs_84 = pyproj.Transformer.from_crs(shapes.crs, 4326, always_xy=True)
        lon, lat = to_wgs_84.transform(*shapely.get_coordinates(first_shape)[0])
    except (IndexError, pyproj.exceptions.ProjError):
        return 0, 0
    return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 else (0, 0)


def _packed_columns(frame: Any) -> tuple[Array, list[str]]:
    """The index and the columns, and their names. Mixed or unusual objects become text."""

    def as_array(cells: Any) -> Any:
        try:
            return pa.array(cells, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):
            texts = [None if pd.isna(cell) is True else str(cell) for cell in cells]
            return pa.array(texts, pa.string())

    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    columns = [cells for name, cells in frame.items() if name != frame.active_geometry_name]
    names = ["feature" if cells.name is None else str(cells.name) for cells in levels + columns]
    arrays = {str(position): as_array(cells) for position, cells in enumerate(levels + columns)}
    return packed_table(pa.table(arrays)), names


def _notices(
    table: LineTable, imported: ImportedLines, profile: Profile, rules: JoiningRules
) -> list[str]:
    notices = []
    if table.used:
        uses = (
            f"{' and '.join(map(quoted, names))} for {_ROLE_WORDS[role]}"
            for role, names in table.used.items()
        )
        notices.append(f"Columns in use: {', '.join(uses)}.")
    if unused := table.unused_columns():
        notices.append(f"Columns that have no effect on routes: {', '.join(map(quoted, unused))}.")
    notices += table.notices
    has_directions = "oneway" in table.used or len(table.used.get("cost", ())) == 2
    if profile.is_vehicle and not has_directions and "oneway" not in table.options:
        notices.append("The lines have no column of directions, so all are two-way.")
    notices += [
        f"Skipped {what}: {len(rows):,}, such as {table.describe(rows[0])}."
        for what, rows in imported.skipped_rows.items()
    ]
    return notices + _connectivity_notices(imported.connectivity, rules)


def _connectivity_notices(connectivity: Connectivity, rules: JoiningRules) -> list[str]:
    def percent(share: float) -> str:  # A network in several parts never shows 100%.
        return f"{np.clip(share, 0.001, 0.999):.1%}"

    sentence = "The roads form one connected network."
    if connectivity.part_count > 1:
        sentence = (
            f"The roads form {connectivity.part_count:,} separate parts, and the largest has "
            f"{percent(connectivity.largest_part_share)} of their length."
        )
    if connectivity.largest_part_share < 0.5 and not rules.joins_crossings:
        sentence += " If lines meet where they cross, add join_crossings=True or --join-crossings."
    if connectivity.one_way_trap_share:
        sentence += (
            " One-way streets leave no way into or out of "
            f"{percent(connectivity.one_way_trap_share)} of the length."
        )
    notices = [sentence]
    if count := len(connectivity.near_misses):
        notices.append(
            f"Near misses, where a dead end is within {connectivity.near_miss_limit_m:g} m of a "
            f"line that it does not join: {count:,}. The tolerance is {rules.tolerance_m:g} m. "
            "Router.line_report() and `routing check-lines` give them as points."
        )
    return notices
