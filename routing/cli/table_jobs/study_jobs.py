"""An analyst's questions, from tables of places to a table of answers beside the user's columns."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import MEASURES, Routing, Setup, Tally
from routing.errors import InputError
from routing.io.tables.amounts import read_demand_table, read_numbers
from routing.io.tables.columns import ORIGIN, TARGET, End, find_columns
from routing.io.tables.place_tables import Listing, Places, column_named, open_places, tagged_cells
from routing.io.tables.reading import Source
from routing.io.tables.writing import (
    SHAPE_FORMATS,
    TABLE_FORMATS,
    appended,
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


class Answer(NamedTuple):
    result: Any
    """What the `Router` gave."""
    table: pa.Table
    shapes: Any
    """A GeoSeries, by row of the table."""
    tally: Tally | None = None

    def write(self, path: FilePath | None, delimiter: str) -> None:
        """Without a path, CSV goes to standard output."""
        if output_format(path, FORMATS) in SHAPE_FORMATS:
            assert path is not None
            write_shapes(path, self.table, self.shapes)
        else:
            write_cells(path, self.table, delimiter)


def run_places(router: Router, tags: Sequence[str], columns: Sequence[str]) -> Answer:
    found = router.places(*tags, columns=columns)
    return Answer(found, tagged_cells(found), found.geometry)


def run_nearest_of(origins: Places, places: Places, setup: Setup, k: int) -> Answer:
    with (
        _listed(origins, ORIGIN, setup) as starts,
        _listed(places, _PLACE, setup) as ends,
        _located(setup, starts, ends) as routing,
    ):
        found = routing.router.nearest_of(starts.frame, ends.frame, k, **routing.options)
    table = appended(
        starts.described(found["origin"], "origin_"), {"rank": pa.array(found["rank"])}
    )
    nearest = ends.described(found["place"], "place_")
    table = pa.table(table.columns + nearest.columns, table.column_names + nearest.column_names)
    figures = _figures(routing, found, [*MEASURES, "origin_snap_m", "place_snap_m"])
    tally = _tally(starts)
    tally.count_trips(found[found["rank"] == 1].rename(columns={"place_snap_m": "target_snap_m"}))
    shapes = starts.shapes.iloc[starts.ids.get_indexer(found["origin"])]
    return Answer(found, appended(table, figures | common.verdicts(found)), shapes, tally)


def run_accessibility(
    origins: Places, places: Places, setup: Setup, weights: Sequence[str], **question: Any
) -> Answer:
    """The keywords are those of `Router.accessibility`."""
    with _listed(origins, ORIGIN, setup) as starts, _listed(places, _PLACE, setup) as ends:
        amounts = {name: _numbers(ends, name) for name in weights}
        with _located(setup, starts, ends) as routing:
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
    tally = _tally(starts)
    tally.statuses.update(found["status"].value_counts().to_dict())
    table = appended(starts.described(starts.ids), figures | common.verdicts(found))
    return Answer(found, table, starts.shapes, tally)


def run_flows(
    origins: Places, targets: Places | None, setup: Setup, demand: Source | None, has_lines: bool
) -> tuple[Answer, Answer]:
    """The edges, and the demand that found no route.

    `demand` is a file or, where each row of the origins is a trip, may name a column of theirs.
    """
    is_one_table = targets is None or targets.source == origins.source
    with _listed(origins, ORIGIN, setup) as starts, ExitStack() as stack:
        ends = starts
        if targets or _has_targets(starts):
            ends = stack.enter_context(_listed(targets or origins, TARGET, setup))
        amounts = _demand(demand, starts, ends, is_one_table and starts.layout != ends.layout)
        with _located(setup, starts, ends) as routing:
            found = routing.router.flows(
                starts.frame, ends.frame, amounts, geometry=has_lines, **routing.options
            )
    for message in found.notices:
        notice(message)
    edges = pd.DataFrame(found).drop(columns="geometry").reset_index()
    figures = _figures(routing, edges, ["length_m", "duration_s", "speed_kph"])
    table = pa.table({name: _column(edges[name]) for name in edges} | figures)
    lost = found.unrouted
    unrouted = {name: _column(lost[name]) for name in ("origin", "target", "demand")}
    return (
        Answer(found, table, found.geometry),
        Answer(lost, pa.table(unrouted | common.verdicts(lost)), None),
    )


def run_isochrone(
    origins: Places | str | list[str], setup: Setup, **question: Any
) -> tuple[Isochrone, Any]:
    """The isochrone and its polygons, which with `each` have the user's columns too."""
    if not isinstance(origins, Places):
        named = origins if isinstance(origins, str) else pd.Series(origins, origins)
        with setup.started() as routing:
            reach = routing.router.isochrone(named, **question, **routing.options)
        return reach, reach.polygons
    with _listed(origins, ORIGIN, setup) as starts, _located(setup, starts) as routing:
        reach = routing.router.isochrone(starts.frame, **question, **routing.options)
    areas = reach.polygons
    if "origin" not in areas:
        return reach, areas
    own = starts.described(areas["origin"], "origin_")
    return reach, areas.assign(**plain_fields(own, areas.columns).to_pydict())


@contextmanager
def _listed(places: Places, end: End, setup: Setup) -> Iterator[Listing]:
    with open_places(places, end, setup.load) as table:
        yield Listing(table, places, end)


@contextmanager
def _located(setup: Setup, *listings: Listing) -> Iterator[Routing]:
    with setup.started() as routing:
        for listing in dict.fromkeys(listings):
            listing.locate(routing.locator)
        yield routing


def _has_targets(origins: Listing) -> bool:
    with suppress(InputError):
        return (
            find_columns(origins.cells.column_names, TARGET, None, is_alone=True) != origins.layout
        )
    return False


def _demand(source: Source | None, origins: Listing, targets: Listing, rows_are_trips: bool) -> Any:
    name = "" if source is None else os.fspath(source.path)
    if rows_are_trips and (source is None or not os.path.exists(name)):  # noqa: PTH110 (never raises)
        notice(f"Each row of {origins.name} is a trip{'' if name else ', with a demand of 1'}.")
        return _numbers(origins, name) if name else [1] * len(origins.ids)
    if name and column_named(origins.cells, name) is not None:
        if len(targets.ids) > 1:
            raise InputError(
                f"A column of {origins.name} can be the demand only if each row has its own "
                "target, or there is just one. Give a file of origin, target and demand."
            )
        return _numbers(origins, name)
    return source and read_demand_table(source, targets.ids)


def _numbers(listing: Listing, name: str) -> Any:
    return read_numbers(pa.table({name: listing.column(name)}), listing.name, listing.ids)[:, 0]


def _figures(routing: Routing, frame: pd.DataFrame, names: Any) -> dict[Any, pa.Array]:
    return {name: routing.measure(name, frame[name].to_numpy(float)) for name in names}


def _column(values: pd.Series) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException:  # the keys of a graph's nodes may be anything
        return pa.array(values.map(str))


def _tally(origins: Listing) -> Tally:
    tally = Tally()
    tally.count_matches([origins.located])
    return tally
