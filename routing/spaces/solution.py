"""The answer of a search on a state space."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from routing.search.algorithms import Stats
from routing.support.arrays import Array


@dataclass(frozen=True)
class Solution:
    """A path, and the work that finding it took."""

    cost: float
    path: list[Any] = field(repr=False)
    """The states from the start to a goal."""
    algorithm: str
    optimal: bool
    """Whether the algorithm and its bound guarantee that no path costs less."""
    stats: Stats
    trace: Array | None = field(default=None, repr=False, compare=False)
    """If it was asked for: a `network.trace.EXPLORED` record for each of `reached`."""
    # Naming every state that was reached can take longer than the search, so it waits until asked.
    _list_closed: Callable[[], list[Any]] = field(default=list, repr=False, compare=False)
    _list_open: Callable[[], list[Any]] = field(default=list, repr=False, compare=False)
    _list_reached: Callable[[], list[Any]] = field(default=list, repr=False, compare=False)

    @cached_property
    def reached(self) -> list[Any]:
        """The states of `closed` and `open`, in the order in which they joined the open list."""
        return self._list_reached()

    @cached_property
    def closed(self) -> list[Any]:
        """The states that had left the open list when the search ended. IDA* keeps none."""
        return self._list_closed()

    @cached_property
    def open(self) -> list[Any]:
        """The states that were still waiting."""
        return self._list_open()

    def to_dict(self) -> dict[str, Any]:
        """The path, its figures and both lists."""
        names = ("cost", "algorithm", "optimal", "path", "closed", "open")
        return {name: getattr(self, name) for name in names} | {"stats": asdict(self.stats)}
