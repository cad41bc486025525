"""A file of the demand between origins and targets."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from routing.errors import InputError
from routing.io.tables.columns import quoted_names
from routing.io.tables.frames import id_texts
from routing.io.tables.numbers import read_number_grid
from routing.io.tables.reading import MAX_WHOLE_ROWS, TableFile, open_table
from routing.network.changes.columns import normalized_column_name
from routing.storage.files import FilePath

_ORIGIN_NAMES = "origin", "origin_id", "from", "from_id", "o"
_TARGET_NAMES = "target", "target_id", "destination", "destination_id", "to", "to_id", "d"
_DEMAND_NAMES = "demand", "trips", "flow", "volume", "count"


def demand_columns(header: Iterable[Any]) -> list[int] | None:
    """The positions of the origin, the target and the demand, if a table has such columns."""
    names = list(map(normalized_column_name, header))
    origin, target, demand = (
        next((names.index(name) for name in usual_names if name in names), None)
        for usual_names in (_ORIGIN_NAMES, _TARGET_NAMES, _DEMAND_NAMES)
    )
    if origin is None or target is None:
        return None
    if len(names) == 3:  # then the third may be called anything
        (demand,) = {0, 1, 2} - {origin, target}
    return None if demand is None else [origin, target, demand]


def read_demand_file(
    path: FilePath, target_ids: pd.Index, encoding: str | None = None
) -> pd.DataFrame:
    """Rows of origin, target and demand, or else a grid of origins by targets. Ids are text."""
    target_names = target_ids.astype(str).tolist()
    known_names = set(target_names)

    def read_header(header: list[str]) -> list[int] | None:
        """The `demand_columns`, or None for a grid."""
        if columns := demand_columns(header):
            return columns
        headings = {name.strip() for name in header[1:]} - {""}
        if headings and headings <= known_names:
            return None
        raise InputError(
            "the demand needs the columns origin, target and demand, or else the origins' ids in "
            "its first column and the targets' ids as the other headings.",
            f"It has {quoted_names(header)}, "
            f"and the targets' ids begin {quoted_names(target_names[:3])}.",
        )

    with open_table(TableFile(path, encoding=encoding), read_header) as table:
        too_long = InputError(
            f"{path} has more than {MAX_WHOLE_ROWS:,} rows.", "Split it, and add the flows up."
        )
        cells, faults = table.whole(MAX_WHOLE_ROWS, too_long)
    if faults:
        row = min(faults)
        raise InputError(f"{path}, row {row + 1}: {faults[row].cause}", faults[row].hint)
    if not len(cells):
        raise InputError(f"{path} has no rows below its header.")
    if table.layout:
        origin, target, demand = table.layout
        row_numbers = pd.RangeIndex(1, len(cells) + 1)
        ends = {"origin": id_texts(cells[origin]), "target": id_texts(cells[target])}
        amounts = read_number_grid(
            cells.select([demand]), str(path), row_numbers, expects_commas=table.expects_commas
        )
        return pd.DataFrame(ends | {"demand": amounts[:, 0]}, row_numbers)
    origin_ids = id_texts(cells[0])
    headings = {
        column: name.strip()
        for column, name in enumerate(cells.column_names)
        if column > 0 and name.strip()
    }
    grid = read_number_grid(
        cells.select(list(headings)), str(path), origin_ids, expects_commas=table.expects_commas
    )
    return pd.DataFrame(grid, origin_ids, list(headings.values()))
