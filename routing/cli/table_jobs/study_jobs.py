"""An analyst's questions, from tables of places to a table of answers beside the user's columns."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import MEASURES, JobContext, JobSetup, JobSummary
from routing.cli.table_jobs.place_tables import (
    PlaceSource,
    PlaceTable,
    open_places,
    tagged_cells,
)
from routing.errors import InputError
from routing.io.tables.columns import ORIGIN, TARGET, TripEnd, find_columns
from routing.io.tables.demand_files import read_demand_file
from routing.io.tables.reading import TableFile
from routing.io.tables.writing import (
    SHAPE_FORMATS,
    TABLE_FORMATS,
    appended,
    arrow_column,
    output_format,
    plain_fields,
    write_cells,
    write_shapes,
)
from routing.router import Router
from routing.services.isochrone.result import Isochrone
from routing.storage.files import FilePath
from routing.support.progress import notice

FORMATS = *TABLE_FORMATS, *SHAPE_FORMATS

_PLACE = TARGET._replace(name="place")


class StudyOutput(NamedTuple):
    result: Any
    """What the `Router` gave."""
    table: pa.Table
    shapes: Any
    """A GeoSeries, by row of the table."""
    summary: JobSummary | None = None

    def write(self, path: FilePath | None, delimiter: str) -> None:
        """Without a path, CSV goes to standard output."""
        if output_format(path, FORMATS) in SHAPE_FORMATS:
            assert path is not None
            write_shapes(path, self.table, self.shapes)
        else:
            write_cells(path, self.table, delimiter)


def run_places(router: Router, tags: Sequence[str], columns: Sequence[str]) -> StudyOutput:
    found = router.places(*tags, columns=columns)
    return StudyOutput(found, tagged_cells(found), found.geometry)


def run_nearest_of(
    origins: PlaceSource, places: PlaceSource, setup: JobSetup, k: int
) -> StudyOutput:
    with (
        _listed(origins, ORIGIN, setup) as starts,
        _listed(places, _PLACE, setup) as ends,
        _geocoded(setup, starts, ends) as routing,
    ):
        found = routing.router.nearest_of(starts.frame, ends.frame, k, **routing.options)
    table = appended(starts.rows_for(found["origin"], "origin_"), {"rank": pa.array(found["rank"])})
    nearest = ends.rows_for(found["place"], "place_")
    table = pa.table(table.columns + nearest.columns, table.column_names + nearest.column_names)
    figures = _figures(routing, found, [*MEASURES, "origin_snap_m", "place_snap_m"])
    summary = _match_summary(starts)
    summary.count_trips(found[found["rank"] == 1].rename(columns={"place_snap_m": "target_snap_m"}))
    shapes = starts.shapes.iloc[starts.ids.get_indexer(found["origin"])]
    return StudyOutput(found, appended(table, figures | common.verdicts(found)), shapes, summary)


def run_accessibility(
    origins: PlaceSource,
    places: PlaceSource,
    setup: JobSetup,
    weights: Sequence[str],
    **question: Any,
) -> StudyOutput:
    """The keywords are those of `Router.accessibility`."""
    with _listed(origins, ORIGIN, setup) as starts, _listed(places, _PLACE, setup) as ends:
        amounts = {name: ends.numbers(name) for name in weights}
        with _geocoded(setup, starts, ends) as routing:
            found = routing.router.accessibility(
                starts.frame,
                ends.frame,
                pd.DataFrame(amounts, ends.ids) if amounts else None,
                **question,
                **routing.options,
            )
    figures = _figures(routing, found, found.columns.drop(["status", "reason"]))
    # A bare 15 would make a poor heading among the user's own.
    counted = next(iter(amounts), "places")
    figures = {
        name if isinstance(name, str) else f"{counted}_{name}": values
        for name, values in figures.items()
    }
    summary = _match_summary(starts)
    summary.statuses.update(found["status"].value_counts().to_dict())
    table = appended(starts.rows_for(starts.ids), figures | common.verdicts(found))
    return StudyOutput(found, table, starts.shapes, summary)


def run_flows(
    origins: PlaceSource,
    targets: PlaceSource | None,
    setup: JobSetup,
    demand: TableFile | None,
    has_lines: bool,
) -> tuple[StudyOutput, StudyOutput]:
    """The edges, and the demand that found no route.

    `demand` is a file or, where each row of the origins is a trip, may name a column of theirs.
    """
    is_one_table = targets is None or targets.file == origins.file
    with _listed(origins, ORIGIN, setup) as starts, ExitStack() as stack:
        ends = starts
        if targets or _has_targets(starts):
            ends = stack.enter_context(_listed(targets or origins, TARGET, setup))
        amounts = _demand(demand, starts, ends, is_one_table and starts.layout != ends.layout)
        with _geocoded(setup, starts, ends) as routing:
            found = routing.router.flows(
                starts.frame, ends.frame, amounts, geometry=has_lines, **routing.options
            )
    for message in found.notices:
        notice(message)
    edges = pd.DataFrame(found).drop(columns="geometry").reset_index()
    figures = _figures(routing, edges, ["length_m", "duration_s", "speed_kph"])
    table = pa.table({name: arrow_column(edges[name]) for name in edges} | figures)
    lost = found.unrouted
    unrouted = {name: arrow_column(lost[name]) for name in ("origin", "target", "demand")}
    return (
        StudyOutput(found, table, found.geometry),
        StudyOutput(lost, pa.table(unrouted | common.verdicts(lost)), None),
    )


def run_isochrone(
    origins: PlaceSource | str | list[str], setup: JobSetup, **question: Any
) -> tuple[Isochrone, Any]:
    """The isochrone and its polygons, which with `each` have the user's columns too."""
    if not isinstance(origins, PlaceSource):
        named = origins if isinstance(origins, str) else pd.Series(origins, origins)
        with setup.started() as routing:
            reach = routing.router.isochrone(named, **question, **routing.options)
        return reach, reach.polygons
    with _listed(origins, ORIGIN, setup) as starts, _geocoded(setup, starts) as routing:
        reach = routing.router.isochrone(starts.frame, **question, **routing.options)
    areas = reach.polygons
    if "origin" not in areas:
        return reach, areas
    own = starts.rows_for(areas["origin"], "origin_")
    return reach, areas.assign(**plain_fields(own, areas.columns).to_pydict())


@contextmanager
def _listed(places: PlaceSource, end: TripEnd, setup: JobSetup) -> Iterator[PlaceTable]:
    with open_places(places, end, setup.load) as table:
        yield PlaceTable(table, places, end)


@contextmanager
def _geocoded(setup: JobSetup, *listings: PlaceTable) -> Iterator[JobContext]:
    with setup.started() as routing:
        for listing in dict.fromkeys(listings):
            listing.locate(routing.geocoder)
        yield routing


def _has_targets(origins: PlaceTable) -> bool:
    with suppress(InputError):
        return (
            find_columns(origins.cells.column_names, TARGET, None, is_only_end=True)
            != origins.layout
        )
    return False


def _demand(
    source: TableFile | None, origins: PlaceTable, targets: PlaceTable, rows_are_trips: bool
) -> Any:
    name = "" if source is None else os.fspath(source.path)
    if rows_are_trips and (source is None or not os.path.exists(name)):  # noqa: PTH110 (never raises)
        notice(f"Each row of {origins.name} is a trip{'' if name else ', with a demand of 1'}.")
        return origins.numbers(name) if name else [1] * len(origins.ids)
    if name and origins.has_column(name):
        if len(targets.ids) > 1:
            raise InputError(
                f"A column of {origins.name} can be the demand only if each row has its own "
                "target, or there is just one. Give a file of origin, target and demand."
            )
        return origins.numbers(name)
    return source and read_demand_file(source.path, targets.ids, source.encoding)


def _figures(routing: JobContext, frame: pd.DataFrame, names: Any) -> dict[Any, pa.Array]:
    return {name: routing.measure(name, frame[name].to_numpy(float)) for name in names}


def _match_summary(origins: PlaceTable) -> JobSummary:
    summary = JobSummary()
    summary.count_matches([origins.geocoded])
    return summary
