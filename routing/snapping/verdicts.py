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
    statuses, reasons, _ = zip(*verdicts, strict=True)
    return _text_column(statuses, verdict_of_row), _text_column(reasons, verdict_of_row)


def _text_column(texts: tuple[str, ...], text_of_row: Array) -> Any:
    import pandas as pd
    import pyarrow as pa

    if len(set(texts)) == 1:  # Repeating a text is twice as quick as choosing among several.
        return pd.array(pa.repeat(pa.scalar(texts[0], pa.large_string()), len(text_of_row)), "str")
    return pd.array(texts, "str").take(text_of_row)
