"""The columns of a user's new links, as OSM tags."""

from typing import Any

import pandas as pd

from routing.errors import InputError, quoted
from routing.network.changes.columns import (
    DIRECTION_COLUMNS,
    normalized_column_name,
    unused_columns,
)
from routing.network.changes.edge_values import COST, SPEED
from routing.network.changes.summary import change_notice
from routing.network.oneway_codes import ONEWAY_HINT, oneway_values
from routing.profiles.way_rules import FERRY_ROUTES

_ONEWAY_COLUMNS = ("oneway", "one_way", *DIRECTION_COLUMNS)


def link_tags(table: Any) -> list[dict[str, str]]:
    """By row of a GeoDataFrame, the columns other than its speed and its cost as OSM tags.

    Raises:
        InputError: A direction cannot be read, or the rows are for different times.
    """
    not_tags = {normalized_column_name(table.geometry.name), *SPEED.columns, *COST.columns}
    not_tags.update(_ONEWAY_COLUMNS)
    columns = [name for name in table.columns if normalized_column_name(name) not in not_tags]
    if unused := unused_columns([table[name] for name in columns], SPEED, COST):
        change_notice(f"Columns of the new links that have no effect on routes: {quoted(unused)}.")
    rows = []
    cells = table[columns].astype(object).to_numpy().tolist()
    for row, oneway in zip(cells, _oneway_tags(table), strict=True):
        tags = {
            str(key).strip().lower(): _as_tag(value)
            for key, value in zip(columns, row, strict=True)
            if pd.isna(value) is False
        }
        if oneway:
            tags["oneway"] = oneway
        if tags.get("route") not in FERRY_ROUTES:
            tags.setdefault("highway", tags.pop("road_class", "unclassified"))
        rows.append(tags)
    return rows


def _oneway_tags(table: Any) -> list[str]:
    """By row, its value of OSM's `oneway`, or "" if the table does not say."""
    tags = [""] * len(table)
    for name in table.columns:
        if normalized_column_name(name) not in _ONEWAY_COLUMNS:
            continue
        cells = table[name].tolist()
        words = ["" if pd.isna(cell) is True else _as_tag(cell).strip().lower() for cell in cells]
        values = oneway_values(words, name)
        for row, word in enumerate(words):
            if word not in values or len({tags[row], values[word]} - {""}) > 1:
                raise InputError(
                    f"The new link {quoted(table.index.tolist()[row])} has {quoted(cells[row])} "
                    f"in the column {quoted(name)}, which leaves its direction unclear.",
                    f"Keep one such column. {ONEWAY_HINT}",
                )
            tags[row] = tags[row] or values[word]
    return tags


def _as_tag(value: Any) -> str:
    """A cell as text. Whole numbers lose the ".0" that they have in a column with gaps."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
