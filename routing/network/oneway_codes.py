"""What OSM and GIS data call the direction of a one-way street."""

from collections.abc import Collection
from typing import Any

from routing.network.changes.columns import DIRECTION_COLUMNS, normalized_column_name

ONEWAY_HINT = (
    "Give yes or FT for along the line, -1 or TF for against it, and no or B for both ways."
)

# By code, OSM's usual value. FT is "from-to", along the line.
_VALUES = {
    **dict.fromkeys(["yes", "y", "true", "1", "ft", "forward", "one-way", "one way"], "yes"),
    **dict.fromkeys(["-1", "reverse", "tf", "backward"], "-1"),
    **dict.fromkeys(["no", "n", "false", "0", "b", "both", "alternating"], "no"),
    **dict.fromkeys(["two-way", "two way"], "no"),
    "reversible": "reversible",
    "": "",
}


def oneway_values(codes: Collection[str], column: Any) -> dict[str, str]:
    """OSM's `oneway` for each code that has one reading, given a column's codes in lower case."""
    values = dict(_VALUES)
    # Beside these codes N may mean "neither way", and in a column of directions "north".
    is_from_to = not {"ft", "tf", "b"}.isdisjoint(codes)
    if is_from_to or normalized_column_name(column) in DIRECTION_COLUMNS:
        del values["n"]
    if "b" in codes:  # Without a B, F and T may as well be false and true.
        values |= {"f": "yes", "t": "-1"}
    return values
