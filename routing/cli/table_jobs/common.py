"""What the jobs share: their router, the columns of their answers, and their summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.cli.table_jobs.geocoding import GeocodedRows, TableGeocoder
from routing.errors import InputError, RoutingError
from routing.io.tables.columns import LocationColumns, TripEnd, quoted_names
from routing.io.tables.location_cells import to_degrees_from
from routing.io.tables.reading import TableFile
from routing.io.tables.writing import CSV, XLSX, output_format
from routing.router import Router
from routing.storage.files import FilePath, as_path, require_writable
from routing.support.progress import notice

MEASURES = "distance_m", "duration_s", "cost"
_SNAPS = ["origin_snap_m", "target_snap_m"]
_FAR_FROM_ROAD_M = 100
_ROUGH_MATCHES = {"street": "matched only to a street", "interpolated": "interpolated"}


class JobContext(NamedTuple):
    router: Router
    geocoder: TableGeocoder
    options: dict[str, Any]
    """The keywords of each query."""
    is_rounded: bool
    """To the millimetre and the millisecond, for the formats that people read."""

    def measure(self, name: str, values: Any) -> pa.Array:
        """Empty where there is no route. A cost comes in whole steps, so it is never rounded."""
        if self.is_rounded and name != "cost":
            values = np.round(values, 3)
        return pa.array(values, pa.float64(), from_pandas=True)

    def answers(self, trips: Any) -> dict[str, pa.Array]:
        """The columns that are written for a frame of trips."""
        return self.numbers(trips) | verdicts(trips)

    def numbers(self, trips: Any) -> dict[str, pa.Array]:
        return {name: self.measure(name, trips[name].to_numpy()) for name in (*MEASURES, *_SNAPS)}


@dataclass(frozen=True)
class JobSetup:
    """How to route a table, and where the result goes."""

    load: Callable[[], Router]
    """Loading may take long, so it waits until the tables and the cluster have been checked."""
    changes: dict[str, Any]
    output: FilePath | None = None
    scheduler: str | None = None
    delimiter: str = ","
    """Of CSV output."""
    crs: str | None = None
    """Of the tables' x and y."""

    def checked_format(self, formats: Sequence[str], *sources: TableFile) -> str:
        if self.output is not None:
            require_writable(self.output, *(source.path for source in sources))
        return output_format(self.output, formats)

    @contextmanager
    def started(self) -> Iterator[JobContext]:
        to_degrees = None if self.crs is None else to_degrees_from(self.crs)
        with _connected(self.scheduler) as client:
            router = self.load()
            is_rounded = self.output is None or as_path(self.output).suffix.lower() in (CSV, XLSX)
            geocoder = TableGeocoder(router, to_degrees)
            yield JobContext(router, geocoder, self.changes | {"client": client}, is_rounded)


@contextmanager
def _connected(scheduler: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at this address, or None if there is no address."""
    if scheduler is None:
        yield None
        return
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Run: pip install 'osm-routing[cluster]'")

    from routing.engine.cluster import connect

    with connect(scheduler) as client:
        yield client


def announce_columns(end: TripEnd, columns: LocationColumns, header: Sequence[str]) -> None:
    notice(f"{end.name.title()}s: {quoted_names([header[column] for column in columns.used])}.")


def verdicts(trips: Any) -> dict[str, pa.Array]:
    return {"status": pa.array(trips["status"], pa.string()), "reason": _reasons(trips["reason"])}


def _reasons(texts: Any) -> pa.Array:
    """A message may list places on lines of their own, which a cell does better without."""
    text = pa.array(texts, pa.string())
    text = pc.replace_substring(pc.replace_substring(text, ":\n  ", ": "), "\n  ", "; ")
    return pc.if_else(pc.equal(text, ""), None, pc.replace_substring(text, "\n", ". "))


@dataclass
class JobSummary:
    """How a job went."""

    statuses: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    rough_rows: Counter[str] = field(default_factory=Counter)
    noticed_rows: int = 0

    def count_trips(self, trips: Any) -> None:
        """Takes a frame of `Router.route_many`'s."""
        self.statuses.update(trips["status"].value_counts().to_dict())
        is_ok = trips["cost"].notna().to_numpy()
        farther_m = np.maximum(*(trips[name].to_numpy() for name in _SNAPS))
        remarks = {
            f"an end over {_FAR_FROM_ROAD_M} m from the road": farther_m > _FAR_FROM_ROAD_M,
            "an end moved to another road": trips["moved"].to_numpy(),
            "a private or destination-only road on the way": trips["restricted"].to_numpy(),
        }
        self.remarks.update({text: int((rows & is_ok).sum()) for text, rows in remarks.items()})

    def count_matches(self, ends: Sequence[GeocodedRows]) -> None:
        """Takes each end of some rows. A row counts if either end does."""
        self.noticed_rows += len({row for end in ends for row in end.notices})
        precisions = [column for end in ends for column in end.precisions]
        for precision in _ROUGH_MATCHES:
            fits = [pc.equal(column, precision).fill_null(False) for column in precisions]
            self.rough_rows[precision] += int(np.any(fits, axis=0).sum())

    def report(self, what: str, output: FilePath | None) -> None:
        """Raises if everything failed."""
        counts = self.statuses
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        sentences = [f"{what}: {counts.total():,}{f' ({statuses})' if counts else ''}."]
        sentences += [f"With {text}: {count:,}." for text, count in (+self.remarks).items()]
        for precision, count in (+self.rough_rows).items():
            sentences.append(f"Rows with an address {_ROUGH_MATCHES[precision]}: {count:,}.")
        if self.noticed_rows:
            sentences.append(
                f"Rows with a match that departs from the text: {self.noticed_rows:,}."
            )
        notice(" ".join(sentences) + ("" if output is None else f" Wrote {output}."))
        if counts and not counts["ok"]:
            raise RoutingError(
                f"None of the {what.lower()} has a route. Check the columns that were chosen, "
                "and that the map data covers these places."
            )
