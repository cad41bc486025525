"""What the batch and matrix jobs share."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from routing.bulk.workers import connected
from routing.progress import notice
from routing.router import Router
from routing.storage.files import FilePath, require_writable
from routing.tables.columns import Columns, End, listed
from routing.tables.locating import Locator
from routing.tables.reading import Source
from routing.tables.writing import output_format

MEASURES = "distance_m", "duration_s", "cost"


class Routing(NamedTuple):
    router: Router
    locator: Locator
    options: dict[str, Any]
    """The keywords of each query."""


@dataclass(frozen=True)
class Setup:
    """How to route a table, and where the result goes."""

    load: Callable[[], Router]
    """Loading may take long, so it waits until the tables and the cluster have been checked."""
    changes: dict[str, Any]
    output: FilePath | None = None
    scheduler: str | None = None

    def checked_format(self, formats: Sequence[str], *sources: Source) -> str:
        if self.output is not None:
            require_writable(self.output, *(source.path for source in sources))
        return output_format(self.output, formats)

    @contextmanager
    def started(self) -> Iterator[Routing]:
        with connected(self.scheduler) as client:
            router = self.load()
            yield Routing(router, Locator(router), self.changes | {"client": client})


def announce(end: End, columns: Columns, header: Sequence[str]) -> None:
    notice(f"{end.name.title()}s: {listed([header[column] for column in columns.used])}.")


def measure(values: Any) -> pa.Array:
    """Where there is no route, the cell is empty."""
    return pa.array(values, pa.float64(), from_pandas=True)


def reasons(texts: Any) -> pa.Array:
    """A message may list places on lines of their own, which a cell does better without."""
    text = pa.array(texts, pa.string())
    text = pc.replace_substring(pc.replace_substring(text, ":\n  ", ": "), "\n  ", "; ")
    return pc.if_else(pc.equal(text, ""), None, pc.replace_substring(text, "\n", ". "))


def tally(counts: Counter[str], statuses: pa.Array) -> None:
    counts.update({row["values"]: row["counts"] for row in pc.value_counts(statuses).to_pylist()})


def summary(what: str, counts: Counter[str], output: FilePath | None) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    written = "" if output is None else f" Wrote {output}."
    return f"{what}: {counts.total():,}{f' ({statuses})' if counts else ''}.{written}"
