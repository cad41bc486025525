"""The accuracy of each fix, from a number, a list or a column."""

from typing import Any

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.numbers import read_numbers
from routing.support.arguments import is_number
from routing.support.arrays import Array

_USUAL_ACCURACY_M = 10
_ACCURACY_WORDS = {"accuracy", "hacc", "eph"}
_OTHER_QUANTITIES = {"vertical", "altitude", "speed", "bearing", "heading", "course"}


def read_accuracies_m(values: Any, row_count: int, limit_m: float, notices: list[str]) -> Array:
    """The accuracy of each row, from one number or one for each row.

    A blank takes the median of the others. So does a negative value, which phones write for one.
    Some must be within `limit_m`.
    """
    hint = f"Give metres from 0 to {limit_m}: one number, or one for each fix."
    if is_number(values) and 0 <= values <= limit_m:
        return np.full(row_count, values, float)
    is_list = pd.api.types.is_list_like(values, allow_sets=False) and not isinstance(values, dict)
    cells = list(values) if is_list and not hasattr(values, "dtype") else values
    if not is_list or getattr(cells, "ndim", 1) != 1 or len(cells) not in (1, row_count):
        raise InputError(f"accuracy_m is {quoted(values)}.", hint)

    accuracies_m = np.broadcast_to(read_numbers(cells, "accuracy_m"), row_count)
    is_known = accuracies_m >= 0
    usable_m = accuracies_m[is_known & (accuracies_m <= limit_m)]
    if row_count and is_known.all() and not len(usable_m):
        raise InputError(f"accuracy_m is {accuracies_m.min():g} or more for every fix.", hint)
    if is_known.all():
        return accuracies_m
    usual_m = np.median(usable_m) if len(usable_m) else _USUAL_ACCURACY_M
    notices.append(
        f"Fixes without an accuracy: {np.count_nonzero(~is_known):,}. "
        f"They are taken to have {usual_m:g} m."
    )
    return np.where(is_known, accuracies_m, usual_m)


def unused_accuracy_notices(table: pd.DataFrame) -> list[str]:
    """A notice for each column of accuracies, for when one number was given in its place."""
    words_by_name = {name: set(words_of(str(name))) for name in table.columns}
    return [
        f"The column {quoted(name)} is not used. To use it, give its name as the accuracy."
        for name, words in words_by_name.items()
        if words & _ACCURACY_WORDS and not words & _OTHER_QUANTITIES
    ]
