"""The time limits of isochrones, accessibility and sparse matrices."""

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
    values = _as_list(minutes)
    if not _are_limits(values):
        raise InputError(
            f"minutes is {quoted(values if isinstance(minutes, np.ndarray) else minutes)}.",
            f"Give from 1 to {MAX_LIMIT_COUNT} numbers, each above 0 and at most {MAX_MINUTES}.",
        )
    return sorted(set(map(float, values)))


def could_be_minutes(value: Any) -> bool:
    """Whether `checked_minutes` would take this."""
    return _are_limits(_as_list(value))


def _as_list(minutes: Any) -> list[Any]:
    minutes = minutes.tolist() if isinstance(minutes, np.ndarray) else minutes
    return (
        list(islice(minutes, MAX_LIMIT_COUNT + 1)) if isinstance(minutes, Iterable) else [minutes]
    )


def _are_limits(values: list[Any]) -> bool:
    return 0 < len(values) <= MAX_LIMIT_COUNT and all(
        is_number(value) and 0 < value <= MAX_MINUTES for value in values
    )
