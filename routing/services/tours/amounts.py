"""Single values that both stops and vehicles have.

A reader raises `BadValueError`, which says what to give instead. Its caller knows where the value
came from, and makes an `InputError` of both.
"""

import re
import sys
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.time_cells import BadValueError
from routing.services.tours.time_windows import within_horizon_s
from routing.support.arguments import is_number

_YES = re.compile(r"yes|y|true|1|1\.0|x|ja|j|wahr|oui|vrai|s[ií]|sì|sim", re.IGNORECASE)
_NO = re.compile(r"no|n|false|0|0\.0|nein|falsch|non|faux|n[aã]o|nee", re.IGNORECASE)

Value = TypeVar("Value")


def read_argument(title: str, value: Any, read: Callable[[Any], Value]) -> Value:
    """What a reader makes of one value. If it fails, an `InputError` calls the value `title`."""
    try:
        return read(value)
    except BadValueError as expected:
        raise InputError(f"{title} is {quoted(value)}.", f"Give {expected}.") from None


def checked_amount(value: Any) -> float:
    # A Decimal, as databases and Parquet files give, is not among the numbers of `is_number`.
    if (is_number(value) or isinstance(value, Decimal)) and 0 <= value <= sys.float_info.max:
        return float(value)
    raise BadValueError("a number from 0 on")


def minutes_in_s(minutes: Any) -> float:
    """The seconds in a number of minutes, or in a timedelta."""
    if isinstance(minutes, timedelta | np.timedelta64):
        minutes = pd.Timedelta(minutes).total_seconds() / 60
    return within_horizon_s(60 * checked_amount(minutes))


def yes_or_no(cell: Any) -> bool | None:
    """What a cell such as "ja", "x" or "no" says, or None if it is something else."""
    text = str(cell).strip()
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None
