"""What the driver expects of a way to find many trips.

To add one, subclass `Searcher` and list it in `driver.SEARCHERS`. Its kernel hands trips to the
reducer as `trip_rules.py` describes.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.support.arrays import Array
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.reducer import Reducer


class ManyToManyQuery(NamedTuple):
    context: QueryContext
    origins: TripEnds
    targets: TripEnds
    reducer: Reducer
    executor: ThreadExecutor


class Pass(NamedTuple):
    """Searches from each of some ends, against one index of the ends of the other side."""

    direction: int
    """FORWARD if the searches start at origins."""
    searched: TripEnds
    rows_per_block: int
    others: TripEnds
    index: Any
    """Whatever lets a search find the others. Every block of the pass is given it."""


class BlockResult(NamedTuple):
    values: list[Any]
    """What `Reducer.finish` gave: one item, or one for each slice of the block."""
    unanswered_origins: Array = np.zeros(0, np.int64)
    """The points whose trips the reducer was not handed, and which another searcher must take."""


class Searcher(ABC):
    """One way to answer a query. It is an `Option` for the planner."""

    needs_hierarchy: ClassVar[bool] = False
    finds_every_trip: ClassVar[bool] = True
    """Whether it finds all trips, and not only those that the reducer needs.

    If so, the driver corrects the trips during which a speed or a rule changes. If not, the
    searcher must hand over no such trip.
    """
    runs_on_cluster: ClassVar[bool] = True

    def __init__(self, query: ManyToManyQuery) -> None:
        self.query = query

    @abstractmethod
    def effort(self) -> float:
        """In the units of `engine/planner.py`. It is infinite if this cannot serve the query."""

    @abstractmethod
    def passes(self) -> Iterator[Pass]:
        """Together they cover each pair of an origin and a target once."""

    @staticmethod
    @abstractmethod
    def search_block(
        context: QueryContext, block: Block, index: Any, reducer: Reducer, block_input: Any
    ) -> BlockResult:
        """Find and reduce the trips of one block. This runs on another thread, or on a worker."""
