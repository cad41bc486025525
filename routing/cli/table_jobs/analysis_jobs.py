"""An analyst's questions, from tables of places to a table of answers beside the user's columns."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.analysis_outputs import (
    AnalysisOutput,
    edge_output,
    figure_columns,
    origin_differences,
    plain_differences,
    sum_column,
)
from routing.cli.table_jobs.common import MEASURES, JobContext, JobSetup, JobSummary
from routing.cli.table_jobs.place_tables import (
    PlaceSource,
    PlaceTable,
    open_places,
    tagged_cells,
)
from routing.errors import InputError
from routing.io.tables.blocks import side_by_side
from routing.io.tables.columns import ORIGIN, TARGET, TripEnd, find_columns
from routing.io.tables.demand_files import read_demand_file
from routing.io.tables.locations import is_trips_file
from routing.io.tables.reading import TableFile
from routing.io.tables.unused_columns import amount_notices
from routing.io.tables.writing import (
    appended,
    arrow_column,
    plain_fields,
)
from routing.router import Router
from routing.services.isochrone.result import Isochrone
from routing.storage.files import FilePath
from routing.support.progress import notice

_PLACE = TARGET._replace(name="place")
_CANDIDATE = TARGET._replace(name="candidate")


def run_places(router: Router, tags: Sequence[str], columns: Sequence[str]) -> AnalysisOutput:
    places = router.places(*tags, columns=columns)
    return AnalysisOutput(places, tagged_cells(places), places.geometry)


def run_nearest_of(
    origins: PlaceSource, places: PlaceSource, setup: JobSetup, k: int, population: str | None
) -> AnalysisOutput:
    with (
        _place_table(origins, ORIGIN, setup) as origin_table,
        _place_table(places, _PLACE, setup) as target_table,
    ):
        people = _population(origin_table, population)
        with _started_and_geocoded(setup, origin_table, target_table) as job:
            ranking = job.ask(
                Router.nearest_of, origin_table.frame, target_table.frame, k, population=people
            )
    if job.compare:
        return origin_differences(job, ranking, origin_table)
    table = appended(
        origin_table.rows_for(ranking["origin"], "origin_"), {"rank": pa.array(ranking["rank"])}
    )
    table = side_by_side(table, target_table.rows_for(ranking["place"], "place_"))
    figures = figure_columns(job, ranking, [*MEASURES, "origin_snap_m", "place_snap_m"])
    summary = _match_summary(origin_table)
    summary.assumptions += ranking.assumptions
    summary.count_trips(
        ranking[ranking["rank"] == 1].rename(columns={"place_snap_m": "target_snap_m"})
    )
    shapes = origin_table.shapes.iloc[origin_table.ids.get_indexer(ranking["origin"])]
    return AnalysisOutput(
        ranking, appended(table, figures | common.status_columns(ranking)), shapes, summary
    )


def run_accessibility(
    origins: PlaceSource,
    places: PlaceSource,
    setup: JobSetup,
    weights: Sequence[str],
    population: str | None,
    **keywords: Any,
) -> tuple[AnalysisOutput, pd.DataFrame]:
    """The sums, and their `summary`. The keywords are those of `Router.accessibility`."""
    with (
        _place_table(origins, ORIGIN, setup) as origin_table,
        _place_table(places, _PLACE, setup) as target_table,
    ):
        if not weights:
            _announce_unused_amounts(target_table, "weights")
        if population is None and keywords["competition"]:
            _announce_unused_amounts(origin_table, "population")
        people = _population(origin_table, population)
        amounts = {name: target_table.numbers(name) for name in weights}
        with _started_and_geocoded(setup, origin_table, target_table) as job:
            sums = job.ask(
                Router.accessibility,
                origin_table.frame,
                target_table.frame,
                pd.DataFrame(amounts, target_table.ids) if amounts else None,
                population=people,
                **keywords,
            )
    if job.compare:
        return origin_differences(job, sums, origin_table), sums.summary
    # A bare 15 would make a poor heading among the user's columns.
    weight_name, statistics = next(iter(amounts), "places"), sums.summary
    names = {
        label: label if isinstance(label, str) else f"{weight_name}_{label}"
        for label in statistics.index
    }
    figures = {name: sum_column(job, sums[label].to_numpy()) for label, name in names.items()}
    figures |= figure_columns(job, sums, ["origin_snap_m"])
    summary = _match_summary(origin_table)
    summary.assumptions += sums.assumptions
    summary.statuses.update(sums["status"].value_counts().to_dict())
    table = appended(origin_table.rows_for(origin_table.ids), figures | common.status_columns(sums))
    return AnalysisOutput(sums, table, origin_table.shapes, summary), statistics.rename(names)


def run_best_sites(
    origins: PlaceSource,
    candidates: PlaceSource,
    existing: PlaceSource | None,
    setup: JobSetup,
    population: str | None,
    **keywords: Any,
) -> AnalysisOutput:
    """The keywords are those of `Router.best_sites`."""
    with ExitStack() as stack:
        homes = stack.enter_context(_place_table(origins, ORIGIN, setup))
        sites = stack.enter_context(_place_table(candidates, _CANDIDATE, setup))
        places = [stack.enter_context(_place_table(existing, _PLACE, setup))] if existing else []
        if population is None:
            _announce_unused_amounts(homes, "population")
        people = _population(homes, population)
        with _started_and_geocoded(setup, homes, sites, *places) as job:
            chosen = job.ask(
                Router.best_sites,
                homes.frame,
                sites.frame,
                population=people,
                existing=places[0].frame if places else None,
                **keywords,
            )
    if job.compare:
        return origin_differences(job, chosen, homes)
    for message in chosen.notices:
        notice(message)
    table = appended(sites.rows_for(chosen.index), figure_columns(job, chosen, ["served"]))
    return AnalysisOutput(chosen, table, sites.shapes.iloc[sites.ids.get_indexer(chosen.index)])


def run_flows(
    method: Callable[..., Any],
    origins: PlaceSource,
    targets: PlaceSource | None,
    setup: JobSetup,
    demand: TableFile | None,
    has_lines: bool,
) -> tuple[AnalysisOutput, AnalysisOutput]:
    """The edges, and the demand that found no route or, for a comparison, its `pairs`.

    `method` is `Router.flows`, or one that is called like it. `demand` is a file or, where each row
    of the origins is a trip, may name a column of theirs.
    """
    is_one_table = targets is None or targets.file == origins.file
    with _place_table(origins, ORIGIN, setup) as origin_table, ExitStack() as stack:
        target_table = origin_table
        if targets or _has_targets(origin_table):
            target_table = stack.enter_context(_place_table(targets or origins, TARGET, setup))
        if demand is None:
            _announce_unused_amounts(origin_table, "demand")
        amounts = _demand(
            demand,
            origin_table,
            target_table,
            is_one_table and origin_table.layout != target_table.layout,
        )
        with _started_and_geocoded(setup, origin_table, target_table) as job:
            flows = job.ask(
                method, origin_table.frame, target_table.frame, amounts, geometry=has_lines
            )
    return _flow_outputs(job, flows)


def run_zone_flows(
    method: Callable[..., Any], trips_file: FilePath, setup: JobSetup, has_lines: bool
) -> tuple[AnalysisOutput, AnalysisOutput]:
    """As `run_flows`, for a TNTP trips file, whose zones are nodes."""
    with setup.started() as job:
        flows = job.ask(method, demand=trips_file, geometry=has_lines)
    return _flow_outputs(job, flows)


def _flow_outputs(job: JobContext, flows: Any) -> tuple[AnalysisOutput, AnalysisOutput]:
    if job.compare:
        return plain_differences(job, flows), plain_differences(job, flows.pairs)
    for message in flows.notices:
        notice(message)
    lost = flows.unrouted
    unrouted = {name: arrow_column(lost[name]) for name in ("origin", "target", "demand")}
    return (
        edge_output(job, flows, *{"free_flow_s"} & set(flows.columns)),
        AnalysisOutput(flows, pa.table(unrouted | common.status_columns(lost)), None),
    )


def run_betweenness(
    setup: JobSetup, sample: int | None, seed: int, has_lines: bool
) -> AnalysisOutput:
    with setup.started() as job:
        edges = job.ask(_betweenness, sample=sample, seed=seed, geometry=has_lines)
    if job.compare:
        return plain_differences(job, edges)
    for message in edges.assumptions:
        notice(message)
    return edge_output(job, edges, "betweenness")


def _betweenness(router: Router, client: None, **keywords: Any) -> Any:
    """It runs on this machine, so it takes no client."""
    return router.betweenness(**keywords)


def run_isochrone(
    origins: PlaceSource | str | list[str], setup: JobSetup, **keywords: Any
) -> tuple[Isochrone, Any]:
    """The isochrone and its polygons, which with `each` have the user's columns too."""
    if not isinstance(origins, PlaceSource):
        locations = origins if isinstance(origins, str) else pd.Series(origins, origins)
        with setup.started() as job:
            isochrone = job.router.isochrone(locations, **keywords, **job.query_keywords)
        return isochrone, isochrone.polygons
    with (
        _place_table(origins, ORIGIN, setup) as origin_table,
        _started_and_geocoded(setup, origin_table) as job,
    ):
        isochrone = job.router.isochrone(origin_table.frame, **keywords, **job.query_keywords)
    areas = isochrone.polygons
    if "origin" not in areas:
        return isochrone, areas
    origin_cells = origin_table.rows_for(areas["origin"], "origin_")
    return isochrone, areas.assign(**plain_fields(origin_cells, areas.columns).to_pydict())


@contextmanager
def _place_table(places: PlaceSource, end: TripEnd, setup: JobSetup) -> Iterator[PlaceTable]:
    with open_places(places, end, setup.load_router) as table:
        yield PlaceTable(table, places, end)


@contextmanager
def _started_and_geocoded(setup: JobSetup, *tables: PlaceTable) -> Iterator[JobContext]:
    with setup.started() as job:
        for table in dict.fromkeys(tables):
            table.locate(job.geocoder)
        # One table may give both ends, each in its own columns.
        for header in dict.fromkeys(table.header for table in tables):
            ends = (table.layout for table in tables if table.header == header)
            common.announce_unused_columns(header, *ends)
        yield job


def _announce_unused_amounts(table: PlaceTable, keyword: str) -> None:
    for message in amount_notices(table.header, keyword):
        notice(message)


def _population(origins: PlaceTable, name: str | None) -> pd.Series | None:
    return None if name is None else pd.Series(origins.numbers(name), origins.ids, name=name)


def _has_targets(origins: PlaceTable) -> bool:
    """Whether the table also has columns for a target, so that each row is a trip."""
    with suppress(InputError):
        return (
            find_columns(origins.cells.column_names, TARGET, None, is_only_end=True)
            != origins.layout
        )
    return False


def _demand(
    source: TableFile | None, origins: PlaceTable, targets: PlaceTable, rows_are_trips: bool
) -> Any:
    """The `demand` of `Router.flows`: a number, one for each row, a table from a file, or None."""
    name = "" if source is None else os.fspath(source.path)
    if is_trips_file(name):
        return name
    is_number = re.fullmatch(r"\d+(\.\d+)?", name) and not origins.has_column(name)
    if is_number and not os.path.exists(name):  # noqa: PTH110 (never raises)
        return [float(name)] * len(origins.ids) if rows_are_trips else float(name)
    if rows_are_trips and (source is None or not os.path.exists(name)):  # noqa: PTH110 (never raises)
        notice(f"Each row of {origins.name} is a trip{'' if name else ', with a demand of 1'}.")
        return origins.numbers(name) if name else [1] * len(origins.ids)
    if name and origins.has_column(name):
        if len(targets.ids) > 1:
            raise InputError(
                f"A column of {origins.name} can be the demand only if each row has its own "
                "target, or there is just one.",
                "Give a file of origin, target and demand.",
            )
        return origins.numbers(name)
    return source and read_demand_file(source.path, targets.ids, source.encoding)


def _match_summary(origins: PlaceTable) -> JobSummary:
    summary = JobSummary()
    summary.count_matches([origins.geocoded])
    return summary
