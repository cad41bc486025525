"""What the jobs share: their router, the columns of their answers, and their summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.cli.table_jobs.geocoding import GeocodedRows, TableGeocoder
from routing.errors import InputError, RoutingError
from routing.importers.crs import to_degrees_from
from routing.io.tables.blocks import Block
from routing.io.tables.columns import LocationColumns, TripEnd, quoted_names
from routing.io.tables.reading import TableFile
from routing.io.tables.unused_columns import trip_setting_notices
from routing.io.tables.writing import CSV, XLSX, output_format, write_table
from routing.network.circumstances import Circumstances
from routing.network.credit import credit_for
from routing.router import Router
from routing.storage.files import FilePath, as_path, require_writable
from routing.support.progress import notice

MEASURES = "distance_m", "duration_s", "cost"
SNAP_DISTANCES = ["origin_snap_m", "target_snap_m"]
_FAR_FROM_ROAD_M = 100
_ROUGH_MATCHES = {"street": "matched only to a street", "interpolated": "interpolated"}


class JobContext(NamedTuple):
    """What a job has once its network is loaded."""

    router: Router
    geocoder: TableGeocoder
    query_keywords: dict[str, Any]
    """The changes to the roads, and the Dask client, which each query is given."""
    is_rounded: bool
    """Whether figures are rounded to three decimals, as in the formats that people read."""
    compare: Callable[..., Any] | None = None
    """As in `JobSetup`."""

    def ask(self, method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """The result of a method such as `Router.flows`, or its comparison if one is wanted."""

        def question(router: Router, **query_keywords: Any) -> Any:
            return method(router, *arguments, **keywords, **query_keywords)

        result = question(self.router, **self.query_keywords)
        return self.compare(question, result, self.query_keywords) if self.compare else result

    def figure_column(self, name: str, values: Any) -> pa.Array:
        """A column that is empty where there is no route. A cost is exact, and never rounded."""
        if self.is_rounded and name != "cost":
            values = np.round(values, 3)
        return pa.array(values, pa.float64(), from_pandas=True)

    def answer_columns(self, trips: Any) -> dict[str, pa.Array]:
        """The columns that are written for a frame of trips."""
        return self.figure_columns(trips) | status_columns(trips)

    def figure_columns(self, trips: Any) -> dict[str, pa.Array]:
        return {
            name: self.figure_column(name, trips[name].to_numpy())
            for name in (*MEASURES, *SNAP_DISTANCES)
        }


@dataclass(frozen=True)
class JobSetup:
    """How to route a table, and where the result goes."""

    load_router: Callable[[], Router]
    """Loading may take long, so it waits until the tables and the cluster have been checked."""
    changes: dict[str, Any]
    """The keywords by which each query changes the roads."""
    output: FilePath | None = None
    scheduler: str | None = None
    delimiter: str = ","
    """The delimiter of CSV output."""
    crs: str | None = None
    """The coordinate reference system of the tables' x and y."""
    compare: Callable[..., Any] | None = None
    """For --before-and-after: given a question, its result and its keywords, the comparison."""

    def checked_format(self, formats: Sequence[str], *sources: TableFile) -> str:
        """The output's suffix, once it is known that the file can be written and is no input."""
        if self.output is not None:
            require_writable(self.output, *(source.path for source in sources))
        return output_format(self.output, formats)

    @contextmanager
    def started(self) -> Iterator[JobContext]:
        """Connect to the cluster, if there is one, and load the network."""
        to_degrees = None if self.crs is None else to_degrees_from(self.crs)
        with _connected(self.scheduler) as client:
            router = self.load_router()
            is_rounded = self.output is None or as_path(self.output).suffix.lower() in (CSV, XLSX)
            geocoder = TableGeocoder(router, to_degrees)
            yield JobContext(
                router, geocoder, self.changes | {"client": client}, is_rounded, self.compare
            )


@contextmanager
def _connected(scheduler: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at this address, or None if there is no address."""
    if scheduler is None:
        yield None
        return
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask.", "Run: pip install 'osm-routing[cluster]'")

    from routing.engine.cluster import connect

    with connect(scheduler) as client:
        yield client


def announce_columns(end: TripEnd, columns: LocationColumns, header: Sequence[str]) -> None:
    """Tell the user which columns were chosen for an end."""
    notice(f"{end.name.title()}s: {quoted_names([header[column] for column in columns.used])}.")


def announce_unused_columns(header: Sequence[str], *ends: LocationColumns) -> None:
    """Tell the user of the columns, such as `depart_at`, that a row cannot set."""
    used = {column for columns in ends for column in columns.used}
    for message in trip_setting_notices(tuple(header), used):
        notice(message)


def status_columns(trips: Any) -> dict[str, pa.Array]:
    return {"status": pa.array(trips["status"], pa.string()), "reason": _reasons(trips["reason"])}


def _reasons(texts: Any) -> pa.Array:
    """A message may list places on lines of their own, which a cell does better without."""
    text = pa.array(texts, pa.string())
    text = pc.replace_substring(pc.replace_substring(text, ":\n  ", ": "), "\n  ", "; ")
    return pc.if_else(pc.equal(text, ""), None, pc.replace_substring(text, "\n", ". "))


@dataclass
class JobSummary:
    """The counts that a job reports when it ends."""

    statuses: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    """By what is remarkable about them: the trips that have a route all the same."""
    rough_rows: Counter[str] = field(default_factory=Counter)
    """By precision: the rows whose address was not matched to a house."""
    departing_rows: int = 0
    """The rows whose match departs from what was typed."""
    assumptions: list[str] = field(default_factory=list)
    """Those of all the job's results, with repeats."""
    circumstances: Circumstances = field(default_factory=Circumstances)
    """The vehicle, the time and the changes, which all the job's results share."""

    def add_result(self, result: Any) -> None:
        """Take note of what one of the job's results is for, and of what it takes for granted."""
        self.assumptions += result.assumptions
        self.circumstances = result.circumstances

    def count_trips(self, trips: Any) -> None:
        """Count the rows of a frame like that of `Router.route_many`."""
        is_ok = trips["cost"].notna().to_numpy()
        if is_ok.any():
            self.statuses["ok"] += int(is_ok.sum())
        if not is_ok.all():  # counting texts is slow, so only those of the failures are counted
            self.statuses.update(trips["status"][~is_ok].value_counts().to_dict())
        farther_m = np.maximum(*(trips[name].to_numpy() for name in SNAP_DISTANCES))
        remarks = {
            f"an end over {_FAR_FROM_ROAD_M} m from the road": farther_m > _FAR_FROM_ROAD_M,
            "an end moved to another road": trips["moved"].to_numpy(),
            "a private or destination-only road on the way": trips["restricted"].to_numpy(),
        }
        self.remarks.update({text: int((rows & is_ok).sum()) for text, rows in remarks.items()})

    def count_matches(self, ends: Sequence[GeocodedRows]) -> None:
        """Count the matches at each end of some rows. A row counts if either end does."""
        self.departing_rows += len({row for end in ends for row in end.notices})
        precisions = [column for end in ends for column in end.precisions]
        for precision in _ROUGH_MATCHES:
            has_precision = [pc.equal(column, precision).fill_null(False) for column in precisions]
            self.rough_rows[precision] += int(np.any(has_precision, axis=0).sum())

    def report(self, row_kind: str, output: FilePath | None) -> None:
        """Print the counts, and raise an error if every row failed."""
        for message in dict.fromkeys(self.assumptions):
            notice(message)
        counts = self.statuses
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        sentences = [f"{row_kind}: {counts.total():,}{f' ({statuses})' if counts else ''}."]
        sentences += [f"With {text}: {count:,}." for text, count in (+self.remarks).items()]
        for precision, count in (+self.rough_rows).items():
            sentences.append(f"Rows with an address {_ROUGH_MATCHES[precision]}: {count:,}.")
        if self.departing_rows:
            sentences.append(
                f"Rows with a match that departs from the text: {self.departing_rows:,}."
            )
        notice(" ".join(sentences) + ("" if output is None else f" Wrote {output}."))
        if counts and not counts["ok"]:
            raise RoutingError(
                f"None of the {row_kind.lower()} has a route.",
                "Check the columns that were chosen, and that the map data covers these places.",
            )


def write_blocks(
    setup: JobSetup, job: JobContext, blocks: Iterator[Block], summary: JobSummary
) -> None:
    """Write a job's answers as they come. Making each block adds its result to the `summary`."""
    # A file's notes go in front of its rows, so they come from the first block.
    first_block = list(islice(blocks, 1))
    notes = summary.circumstances.notes(summary.assumptions)
    credit = credit_for(job.router.network)
    write_table(setup.output, chain(first_block, blocks), setup.delimiter, credit, notes)
