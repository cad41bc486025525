"""The limits of isochrones, accessibility and sparse matrices, which are mostly times."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.support.arguments import is_number

MAX_MINUTES = 480
MAX_LIMIT_COUNT = 50


def checked_minutes(minutes: Any) -> list[float]:
    """A user's one or more limits, in rising order and each only once."""
    return checked_limits("minutes", minutes, MAX_MINUTES)


def checked_limits(keyword: str, limits: Any, most: int) -> list[float]:
    """As `checked_minutes`, for the limits of any keyword, of which none may be over `most`."""
    values = _as_list(limits)
    if not _are_limits(values, most):
        raise InputError(
            f"{keyword} is {quoted(values if isinstance(limits, np.ndarray) else limits)}.",
            f"Give from 1 to {MAX_LIMIT_COUNT} numbers, each above 0 and at most {most:,}.",
        )
    return sorted(set(map(float, values)))


def could_be_minutes(value: Any) -> bool:
    """Whether `checked_minutes` would take this."""
    return _are_limits(_as_list(value), MAX_MINUTES)


def _as_list(limits: Any) -> list[Any]:
    limits = limits.tolist() if isinstance(limits, np.ndarray) else limits
    return list(islice(limits, MAX_LIMIT_COUNT + 1)) if isinstance(limits, Iterable) else [limits]


def _are_limits(values: list[Any], most: int) -> bool:
    return 0 < len(values) <= MAX_LIMIT_COUNT and all(
        is_number(value) and 0 < value <= most for value in values
    )
