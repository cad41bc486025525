"""The places' weights, such as jobs, and the origins' population, in whatever form they come."""

from typing import Any

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.numbers import read_numbers
from routing.maps.nouns import PERSON, Population, noun_among
from routing.network.changes.selection import describe_rows


def read_place_weights(
    places: Any, place_count: int, weights: Any, keyword: str = "weights", role: str = "places"
) -> pd.DataFrame:
    """A column of numbers for each kind of weight. With no weights, each place counts once.

    Errors call the weights by their `keyword`, and the places by their `role`.
    """
    if weights is None:
        return pd.DataFrame({"places": np.ones(place_count)})
    if names := _column_names(weights):
        table = _columns_of(places, names, role)
    elif hasattr(weights, "iloc"):
        table = weights.to_frame(weights.name or "weight") if weights.ndim == 1 else weights
        table = _in_order_of(places, table, keyword, role)
    else:
        is_list = isinstance(weights, list | tuple | range) or np.ndim(weights) == 1
        table = pd.DataFrame({"weight": weights if is_list else []})
    if len(table) != place_count or table.columns.empty:
        raise InputError(
            f"{keyword} is {quoted(weights)}.",
            f"Give a column's name, or a number for each of the {place_count:,} {role}."
            + (" Time limits go in minutes=." if keyword == "weights" else ""),
        )
    columns = [read_numbers(cells, f"The {role}' {keyword}") for _, cells in table.items()]
    numbers = np.array(columns, float).T
    if (is_bad := ~np.isfinite(numbers).all(axis=1)).any():
        raise InputError(
            f"The {role} {describe_rows(table.index, is_bad)} have a {keyword.removesuffix('s')} "
            "that is missing or infinite.",
            "Give 0 for none.",
        )
    return pd.DataFrame(numbers, table.index, table.columns, copy=False)


def read_population(origins: Any, origin_count: int, population: Any) -> Population | None:
    """A user's `population`, which is given like one kind of weight, or None if there is none."""
    if population is None:
        return None
    table = read_place_weights(origins, origin_count, population, "population", "origins")
    if len(table.columns) > 1:
        raise InputError(f"population is {quoted(list(table.columns))}.", "Give one column.")
    people = table.to_numpy()[:, 0]
    if (people < 0).any():
        rows = describe_rows(table.index, people < 0)
        raise InputError(f"The origins {rows} have a negative population.", "Give 0 for none.")
    if not people.any():
        raise InputError("There is nobody at any origin.", "Give origins that have a population.")
    return Population(people, noun_among(words_of(str(table.columns[0]))) or PERSON)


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
