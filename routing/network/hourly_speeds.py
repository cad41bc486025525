"""Speeds that change through the week, as factors on the edges' usual durations."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from routing.network.sections import SECTION, enclosing_items
from routing.search.graph import NONE
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Bools, Float32s, Int32s
from routing.support.time_text import DAY_S

WEEK_S = 7 * DAY_S

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@stored(version=1)
class HourlySpeeds(NamedTuple):
    """A week that is cut into periods. Periods with the same speeds share a row of `factors`.

    An *item* is a directed edge or one of the `sections`, as in `sections.py`.
    """

    start_s: Int32s
    """By period, the seconds from Monday 00:00 to its start, by the local clock. The first is 0."""
    row: Int32s
    """By period, its row of `factors`, or NONE if all speeds are the usual ones."""
    column: Int32s
    """By item, its column of `factors`. Items that change alike share one."""
    factors: Float32s
    """How many times its usual duration an item takes. Infinity closes it."""
    is_measured: Bools
    """By item, whether its factors come from speeds, which replace a timed limit."""
    sections: Annotated[Array, SECTION]
    """Only their bounds count. Weights that go with these speeds have at least the same cuts."""

    @classmethod
    def of(
        cls,
        start_s: Array,
        row: Array,
        factors_by_row: Sequence[Array],
        is_measured: Array,
        sections: Array,
    ) -> "HourlySpeeds":
        """From rows that have a float32 for every item."""
        hashes = np.zeros(len(is_measured), np.uint64)
        for factors in factors_by_row:
            hashes = (
                hashes ^ (hashes >> np.uint64(29)) ^ factors.view(np.uint32)
            ) * _HASH_MULTIPLIER
        _, edges, column = np.unique(hashes, return_index=True, return_inverse=True)
        table = np.empty((len(factors_by_row), len(edges)), np.float32)
        for index, factors in enumerate(factors_by_row):
            table[index] = factors[edges]
        return cls(
            start_s.astype(np.int32),
            row.astype(np.int32),
            column.astype(np.int32),
            table,
            is_measured,
            sections,
        )

    def row_at(self, week_s: Array) -> Array:
        """The row that holds so many seconds after Monday 00:00."""
        return np.asarray(self.row[self.start_s.searchsorted(week_s % WEEK_S, "right") - 1])

    def factors_in(self, row: int) -> Array:
        """By item, its factor in one row, or in NONE."""
        if row == NONE:
            return np.ones(len(self.column), np.float32)
        return np.asarray(self.factors[row][self.column])

    def cut_like(self, sections: Array) -> "HourlySpeeds":
        """The same speeds for a table of sections that has at least the cuts of their own."""
        if len(sections) == len(self.sections):
            return self
        edge_count = len(self.column) - len(self.sections)
        items = np.append(
            np.arange(edge_count), enclosing_items(self.sections, sections, edge_count)
        )
        return self._replace(
            column=self.column[items], is_measured=self.is_measured[items], sections=sections
        )

    def for_items(self, old_items: Array, sections: Array) -> "HourlySpeeds":
        """The speeds of other items: each is one of these, or NONE and has no hours."""
        factors, is_usual = self.factors, (self.factors == 1).all(axis=0)
        if not is_usual.any():
            factors = np.hstack([factors, np.ones((len(factors), 1), np.float32)])
        usual_column = np.append(is_usual, True).argmax()
        return self._replace(
            column=np.append(self.column, usual_column).astype(np.int32)[old_items],
            factors=factors,
            is_measured=np.append(self.is_measured, False)[old_items],
            sections=sections,
        )
