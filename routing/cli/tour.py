"""routing tour"""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from routing.cli.options import (
    Json,
    MapFile,
    NetworkOptions,
    RoadChangeOptions,
    Tiles,
    with_option_groups,
)
from routing.cli.output import print_json, show_notices, written_notice
from routing.cli.output_files import check_outputs
from routing.cli.table_options import (
    Crs,
    Encoding,
    FromColumns,
    Header,
    Semicolons,
    Sheet,
    csv_delimiter,
)
from routing.cli.wording_options import WordingOptions
from routing.errors import InputError, RoutingError
from routing.io.gis.suffixes import feature_driver
from routing.support.progress import notice


def _by_stop_option(metavar: str, text: str) -> Any:
    return Option(metavar=f"{metavar}|COLUMN", help=f"{text} Default: a column named for it.")


def _column_option(text: str) -> Any:
    return Option(metavar="COLUMN", help=f"{text} Default: a column named for it.")


def _price_option(unit: str) -> Any:
    return Option(metavar="PRICE", help=f"Minimise a cost, with this price for {unit}.")


@with_option_groups
def tour(
    stops: Annotated[
        Path, Argument(metavar="STOPS", help="CSV, xlsx, Parquet or a GIS file, a stop a row.")
    ],
    data: NetworkOptions,
    changes: RoadChangeOptions,
    reader: WordingOptions,
    output: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write the stops as .csv, .xlsx or .parquet. Default: print CSV."
        ),
    ] = None,
    route_file: Annotated[
        Path | None,
        Option(
            "--route", "--gpx", metavar="FILE", help="Write the route as .gpx, .geojson or .gpkg."
        ),
    ] = None,
    sheets: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write a summary, and each driver's sheet and GPX file."),
    ] = None,
    directions: Annotated[
        bool, Option("--directions", help="Add turn-by-turn directions to the sheets.")
    ] = False,
    map_file: MapFile = None,
    tiles: Tiles = False,
    depot: Annotated[
        str | None,
        Option(metavar="LOCATION", help="Where the vehicles start. Default: at the first stop."),
    ] = None,
    start: Annotated[str, Option(metavar="WHERE", help="At the first stop, or at any.")] = "first",
    end: Annotated[
        str, Option(metavar="WHERE", help="Back at the start, at the last stop, or at any.")
    ] = "start",
    service_minutes: Annotated[
        str | None, _by_stop_option("MINUTES", "The time at each stop.")
    ] = None,
    earliest: Annotated[str | None, _by_stop_option("TIME", "When a visit may begin.")] = None,
    latest: Annotated[str | None, _by_stop_option("TIME", "When it must have begun.")] = None,
    demand: Annotated[
        list[str] | None,
        _by_stop_option("AMOUNT", "What a stop takes of the capacity. Repeat it for several."),
    ] = None,
    priority: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Stops with higher numbers are the last to be left out."),
    ] = None,
    skills: Annotated[str | None, _column_option("What a stop needs of its vehicle.")] = None,
    pickup_of: Annotated[str | None, _column_option("The shipment that is picked up.")] = None,
    delivery_of: Annotated[str | None, _column_option("The shipment that is delivered.")] = None,
    vehicles: Annotated[
        str | None, Option(metavar="N|FILE", help="How many may be used, or a table of them.")
    ] = None,
    capacity: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]AMOUNT",
            help="What a vehicle holds. Repeat it for vehicles that differ, or with names for "
            "several demands.",
        ),
    ] = None,
    max_minutes: Annotated[
        float | None, Option(metavar="MINUTES", help="When every vehicle must be done.")
    ] = None,
    cost_per_hour: Annotated[float | None, _price_option("an hour of work")] = None,
    cost_per_km: Annotated[float | None, _price_option("a kilometre")] = None,
    cost_per_vehicle: Annotated[float | None, _price_option("each vehicle that is used")] = None,
    balance: Annotated[bool, Option("--balance", help="Share the work evenly.")] = False,
    order: Annotated[
        Path | None,
        Option(metavar="FILE", help="Time and check this edited output, instead of planning."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same one gives the same tour.")] = 0,
    name: Annotated[
        str | None, Option(metavar="COLUMN", help="The stops' names. Default: name or customer.")
    ] = None,
    from_columns: FromColumns = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    crs: Crs = None,
    semicolons: Semicolons = False,
    json: Json = False,
) -> None:
    """Put the stops of a table in the best order, with arrival times."""
    from routing.cli.table_jobs.common import JobSetup
    from routing.cli.table_jobs.tour_job import TourRequest, plan_tour, read_capacity, write_stops
    from routing.io.tables.reading import TableFile
    from routing.services.tours.result import round_summary

    is_count = vehicles is not None and re.fullmatch(r"-?\d{1,9}", vehicles)
    fleet = int(vehicles) if vehicles and is_count else vehicles and Path(vehicles)
    inputs = [path for path in (stops, fleet, order) if isinstance(path, Path)]
    if changes.arrive_by is not None:
        raise InputError(
            "A tour takes no --arrive-by.", "Give --depart-at, and --latest for its stops."
        )
    check_outputs(data, changes, [output, route_file, map_file, sheets], inputs)
    if directions and not sheets:
        raise InputError("--directions is for the drivers' sheets.", "Give --sheets FOLDER too.")
    if sheets and sheets.exists() and not sheets.is_dir():
        raise InputError(f"{sheets} is no folder.", "Give --sheets the name of a folder.")
    if route_file:
        feature_driver(route_file)
    by_stop = {"service_minutes": service_minutes, "earliest": earliest, "latest": latest}
    by_stop |= {"priority": priority, "skills": skills, "name": name}
    by_stop |= {"pickup_of": pickup_of, "delivery_of": delivery_of}
    keywords: dict[str, Any] = {"start": start, "end": end, "seed": seed, "vehicles": fleet}
    keywords |= {"max_minutes": max_minutes, "capacity": read_capacity(capacity or [])}
    keywords |= {"depot": depot, "cost_per_hour": cost_per_hour, "cost_per_km": cost_per_km}
    keywords |= {"cost_per_vehicle": cost_per_vehicle, "balance": balance, "order": order}
    setup = JobSetup(data.load, changes.keywords(), output, None, csv_delimiter(semicolons), crs)
    source = TableFile(stops, sheet, encoding, header)
    planned = plan_tour(TourRequest(source, from_columns, by_stop, demand or [], keywords), setup)

    best = planned.tour
    if output or not json:
        write_stops(planned, setup)
    if not best.rounds:  # There is no route to write, and the error below says so.
        route_file = map_file = None
    if route_file:
        best.save(route_file)
    if map_file:
        best.map(tiles=tiles, **reader.keywords()).save(map_file)
    if sheets:
        best.save_sheets(sheets, directions=directions, **reader.keywords())
    if json:
        print_json(best.to_dict(**reader.keywords()))
    wording = reader.wording()
    summaries = (round_summary(best, each, wording) for each in best.rounds)
    show_notices((*best.notices, *summaries), wording)
    served_count = sum(each.kinds.count("stop") for each in best.rounds)
    served, left_out = wording.number(served_count), wording.number(len(best.unserved))
    outcome = [
        wording.text(
            "Stops: {served} served, {left_out} left out.", served=served, left_out=left_out
        )
    ]
    if best.violations:
        broken = wording.number(len(best.violations))
        outcome.append(wording.text("Limits that are broken: {number}.", number=broken))
    paths = filter(None, (output, route_file, map_file, sheets))
    notice(" ".join([*outcome, *(written_notice(path, wording) for path in paths)]))
    if not served_count and len(best.order) < 2:
        raise RoutingError("The tour leads to none of the stops.", "See the reasons above.")
