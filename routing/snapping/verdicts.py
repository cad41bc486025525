"""What a table says of a point or a trip, in its columns `status`, `reason` and `moved`."""

from typing import Any, NamedTuple

from routing.support.arrays import Array


class Verdict(NamedTuple):
    status: str
    reason: str
    moved: bool


NOTHING_TO_REPORT = Verdict("ok", "", False)


def verdict_columns(verdicts: list[Verdict], verdict_of_row: Array) -> tuple[Any, Any]:
    """The columns `status` and `reason`, given each row's index into the `verdicts`."""
    import pandas as pd

    statuses, reasons, _ = zip(*verdicts, strict=True)
    status, reason = (pd.array(texts, "str").take(verdict_of_row) for texts in (statuses, reasons))
    return status, reason
