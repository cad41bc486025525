"""The places' weights, such as jobs, and the origins' population, in whatever form they come."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.numbers import read_numbers
from routing.maps.nouns import PERSON, Population, noun_among
from routing.network.changes.selection import describe_rows
from routing.support.arrays import Array


class PlaceWeights(NamedTuple):
    names: list[str]
    """One for each kind of weight."""
    numbers: Array
    """By kind and by place."""
    row_names: pd.Index


def read_place_weights(
    places: Any, place_count: int, weights: Any, keyword: str = "weights", role: str = "places"
) -> PlaceWeights:
    """With no weights, each place counts once.

    Errors call the weights by their `keyword`, and the places by their `role`.
    """
    row_names: pd.Index = pd.RangeIndex(place_count)
    if weights is None:
        return PlaceWeights(["places"], np.ones((1, place_count)), row_names)
    if (table := _as_table(places, weights, keyword, role)) is not None:
        columns, row_names = list(table.items()), table.index
    else:
        is_list = isinstance(weights, list | tuple | range) or np.ndim(weights) == 1
        columns = [("weight", pd.Series(weights, copy=False))] if is_list else []
    if not columns or len(columns[0][1]) != place_count:
        raise InputError(
            f"{keyword} is {quoted(weights)}.",
            f"Give a column's name, or a number for each of the {place_count:,} {role}."
            + (" Time limits go in minutes=." if keyword == "weights" else ""),
        )
    title = f"The {role}' {keyword}"
    numbers = np.array([read_numbers(cells, title) for _, cells in columns], float)
    if (is_bad := ~np.isfinite(numbers).all(axis=0)).any():
        raise InputError(
            f"The {role} {describe_rows(row_names, is_bad)} have a {keyword.removesuffix('s')} "
            "that is missing or infinite.",
            "Give 0 for none.",
        )
    return PlaceWeights([str(name) for name, _ in columns], numbers, row_names)


def read_population(origins: Any, origin_count: int, population: Any) -> Population | None:
    """A user's `population`, which is given like one kind of weight, or None if there is none."""
    if population is None:
        return None
    names, (people, *_), row_names = read_place_weights(
        origins, origin_count, population, "population", "origins"
    )
    if len(names) > 1:
        raise InputError(f"population is {quoted(names)}.", "Give one column.")
    if (people < 0).any():
        rows = describe_rows(row_names, people < 0)
        raise InputError(f"The origins {rows} have a negative population.", "Give 0 for none.")
    if not people.any():
        raise InputError("There is nobody at any origin.", "Give origins that have a population.")
    return Population(people, noun_among(words_of(names[0])) or PERSON)


def _as_table(places: Any, weights: Any, keyword: str, role: str) -> pd.DataFrame | None:
    """None unless the weights are the names of columns, a Series or a DataFrame."""
    if names := _column_names(weights):
        return _columns_of(places, names, role)
    if not hasattr(weights, "iloc"):
        return None
    table = weights.to_frame(weights.name or "weight") if weights.ndim == 1 else weights
    return _in_order_of(places, table, keyword, role)


def _column_names(weights: Any) -> list[str]:
    """Empty if the weights are not given as names."""
    names = [weights] if isinstance(weights, str) else weights
    are_names = isinstance(names, list | tuple | pd.Index) and all(
        isinstance(name, str) for name in names
    )
    return list(dict.fromkeys(names)) if are_names else []


def _columns_of(places: Any, names: list[str], role: str) -> pd.DataFrame:
    columns = list(getattr(places, "columns", []))
    for name in names:
        if columns.count(name) != 1:
            raise InputError(
                f"The {role} need one column {quoted(name)}.", f"They have {quoted(columns)}."
            )
    return pd.DataFrame(places[names])


def _in_order_of(places: Any, table: pd.DataFrame, keyword: str, role: str) -> pd.DataFrame:
    """If the places have an index too, weights go by it."""
    if not hasattr(places, "iloc") or table.index.equals(places.index):
        return table
    if not (table.index.is_unique and places.index.isin(table.index).all()):
        raise InputError(
            f"The index of {keyword} does not name each {role[:-1]} once.",
            f"Give it the {role}' index, or give a list in their order.",
        )
    return table.reindex(places.index)
