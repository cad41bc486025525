"""The numbers in a user's tables: the weights of places, and a file of demand."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError, quoted
from routing.io.tables.cells import as_text
from routing.io.tables.columns import listed
from routing.io.tables.place_tables import MAX_ROWS, id_texts
from routing.io.tables.reading import Source, open_table
from routing.services.flows.demand import long_columns
from routing.support.arrays import Array

_NUMBER = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$"
_MAY_BE_THOUSANDS = r"^[-+]?[1-9]\d{{0,2}}[{}]\d{{3}}$"
_SPACED_THOUSANDS = r"^[-+]?\d{1,3}(\p{Z}\d{3})+([.,]\d+)?$"


def read_numbers(cells: pa.Table, file: str, ids: pd.Index) -> Array:
    """An array like the cells, with NaN for a blank. Errors name a row by its id."""

    def refuse(is_bad: pa.ChunkedArray, cause: str) -> None:
        if (cell := pc.index(is_bad, True).as_py()) >= 0:
            column, row = divmod(cell, len(cells))
            raise InputError(
                f"{file}, column {quoted(cells.column_names[column])}, "
                f"row {quoted(ids.tolist()[row])}: {quoted(cells[column][row].as_py())} {cause}"
            )

    # All columns as one, since any of them may show what the others' marks mean.
    chunks = [chunk for column in cells.columns for chunk in as_text(column).chunks]
    text = pc.utf8_trim_whitespace(pa.chunked_array(chunks, pa.string()))
    text = pc.if_else(pc.equal(text, ""), None, text)
    fits = partial(pc.match_substring_regex, text)
    joined = pc.if_else(
        fits(_SPACED_THOUSANDS), pc.replace_substring_regex(text, r"\p{Z}", ""), text
    )
    refuse(
        pc.invert(pc.match_substring_regex(joined, _NUMBER)),
        "is not a number. Write it without a unit or a thousands separator.",
    )
    # A comma that cannot part thousands shows that commas are decimal.
    has_decimal_commas = pc.any(pc.and_not(fits(","), fits(_MAY_BE_THOUSANDS.format(",")))).as_py()
    refuse(
        fits(_MAY_BE_THOUSANDS.format("." if has_decimal_commas else ",")),
        "may have a decimal mark or a thousands separator. Write only decimal points.",
    )
    numbers = pc.replace_substring(joined, ",", ".").cast(pa.float64()).to_numpy()
    return np.asarray(numbers).reshape(cells.num_columns, -1).T


def read_demand_table(source: Source, target_ids: pd.Index) -> pd.DataFrame:
    """Rows of origin, target and demand, or a grid of origins by targets."""
    names = target_ids.astype(str).tolist()
    known = set(names)

    def understand(header: list[str]) -> list[int] | None:
        if columns := long_columns(header):
            return columns
        strangers = [name for name in header[1:] if name.strip() and name.strip() not in known]
        if any(map(str.strip, header[1:])) and not strangers:
            return None
        raise InputError(
            "the demand needs the columns origin, target and demand, or else the origins' ids in "
            "its first column and the targets' ids as the other headings. It has "
            f"{listed(header)}, and the targets' ids begin {listed(names[:3])}."
        )

    with open_table(source, understand) as table:
        refusal = f"{source.path} has more than {MAX_ROWS:,} rows. Split it, and add the flows up."
        cells, faults = table.whole(MAX_ROWS, refusal)
    if faults:
        raise InputError(f"{source.path}, row {min(faults) + 1}: {faults[min(faults)]}")
    if not len(cells):
        raise InputError(f"{source.path} has no rows below its header.")
    if table.layout:
        origins, targets, demand = table.layout
        rows = pd.RangeIndex(1, len(cells) + 1)
        ends = {"origin": id_texts(cells[origins]), "target": id_texts(cells[targets])}
        amounts = read_numbers(cells.select([demand]), str(source.path), rows)
        return pd.DataFrame(ends | {"demand": amounts[:, 0]}, rows)
    origin_ids = id_texts(cells[0])
    headed = {at: name.strip() for at, name in enumerate(cells.column_names) if at and name.strip()}
    grid = read_numbers(cells.select(list(headed)), str(source.path), origin_ids)
    return pd.DataFrame(grid, origin_ids, list(headed.values()))
