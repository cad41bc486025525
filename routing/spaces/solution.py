"""The answer of a search on a state space."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from routing.search.algorithms import Stats
from routing.storage.files import FilePath, replacing, require_suffix
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Solution:
    """A path, and the work that finding it took."""

    cost: float
    """The sum of the costs of the path's moves."""
    path: list[Any] = field(repr=False)
    """The states from the start to a goal."""
    algorithm: str
    optimal: bool
    """Whether the algorithm and its bound guarantee that no path costs less."""
    stats: Stats
    trace: Array | None = field(default=None, repr=False, compare=False)
    """With `trace=True`, a `network.trace.EXPLORED` record for each state of `reached`."""
    key_factors: tuple[float, float] = field(default=(1, 1), repr=False, compare=False)
    """What g and h are multiplied by in f, the key of the open list."""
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
        """The states that were still on the open list when the search ended."""
        return self._list_open()

    @property
    def notices(self) -> list[str]:
        """Where it departs from what was asked."""
        return [] if self.optimal else ["A path that costs less may exist."]

    def to_dict(self) -> dict[str, Any]:
        """The `cost`, `algorithm`, `optimal`, `path`, `closed`, `open`, `notices` and `stats`."""
        names = ("cost", "algorithm", "optimal", "path", "closed", "open", "notices")
        return {name: getattr(self, name) for name in names} | {"stats": asdict(self.stats)}

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each `state` of the path, indexed by the number of `moves` that lead there."""
        import pandas as pd

        return pd.DataFrame({"state": self.path}).rename_axis("moves")

    def save(self, path: FilePath) -> None:
        """Write `to_dict` to a file, whole or not at all.

        Args:
            path: A name that ends in .json. A state that JSON cannot hold is written as its `repr`.

        Raises:
            InputError: The suffix is another, or the file cannot be written.
            StorageError: The disk is full or failing.
        """
        require_suffix(path, [".json"])
        with replacing(path) as draft:
            draft.write_text(json.dumps(self.to_dict(), default=repr) + "\n", "utf-8")
