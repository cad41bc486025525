"""Single values that both stops and vehicles have. Each function raises `BadValueError`."""

import re
import sys
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from routing.io.tables.time_cells import BadValueError, is_blank
from routing.services.tours.stop_values import plain_name
from routing.services.tours.time_windows import within_horizon_s
from routing.support.arguments import is_number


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


def read_skills(value: Any) -> frozenset[str]:
    """The names in a collection, or in a text such as "cooling, lift". Case does not count."""
    if isinstance(value, str):
        value = re.split(r"[,;|+\n]", value)
    names = list(value) if isinstance(value, Iterable) else [value]
    if not all(isinstance(name, str) or is_number(name) or name is None for name in names):
        raise BadValueError("names, such as 'cooling, lift'")
    return frozenset(plain_name(name).casefold() for name in names if not is_blank(name))
