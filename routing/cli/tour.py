"""routing tour"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from routing.cli.options import (
    Json,
    MapFile,
    NetworkOptions,
    RoadChangeOptions,
    Tiles,
    with_option_groups,
)
from routing.cli.output import format_distance, format_duration, print_json
from routing.cli.output_files import check_outputs
from routing.cli.table_options import Crs, Encoding, FromColumns, Header, Semicolons, Sheet
from routing.errors import RoutingError
from routing.io.gis_files import feature_driver
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.services.tours.result import Round


def _by_stop_option(metavar: str, text: str) -> Any:
    return Option(metavar=f"{metavar}|COLUMN", help=f"{text} Default: a column named for it.")


@with_option_groups
def tour(
    stops: Annotated[
        Path, Argument(metavar="STOPS", help="CSV, xlsx, Parquet or a GIS file, a stop a row.")
    ],
    data: NetworkOptions,
    changes: RoadChangeOptions,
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
    map_file: MapFile = None,
    tiles: Tiles = False,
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
        str | None, _by_stop_option("AMOUNT", "What a stop takes of the capacity.")
    ] = None,
    vehicles: Annotated[int | None, Option(metavar="N", help="How many may be used.")] = None,
    capacity: Annotated[
        list[float] | None,
        Option(metavar="AMOUNT", help="What a vehicle holds. Repeat it for vehicles that differ."),
    ] = None,
    max_minutes: Annotated[
        float | None, Option(metavar="MINUTES", help="When every vehicle must be done.")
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
    from routing.cli.table_jobs.tour_job import TourRequest, plan_tour, write_stops
    from routing.io.tables.reading import TableFile

    check_outputs(data, changes, [output, route_file, map_file], [stops])
    if route_file:
        feature_driver(route_file)
    by_stop = {"service_minutes": service_minutes, "earliest": earliest, "latest": latest}
    by_stop |= {"demand": demand, "name": name}
    keywords: dict[str, Any] = {"start": start, "end": end, "seed": seed, "vehicles": vehicles}
    keywords["max_minutes"] = max_minutes
    if capacity:
        keywords["capacity"] = capacity[0] if len(capacity) == 1 else capacity
    setup = JobSetup(data.load, changes.keywords(), output, None, ";" if semicolons else ",", crs)
    source = TableFile(stops, sheet, encoding, header)
    planned = plan_tour(TourRequest(source, from_columns, by_stop, keywords), setup)

    best = planned.tour
    if output or not json:
        write_stops(planned, setup)
    if route_file:
        best.save(route_file)
    if map_file:
        best.map(tiles=tiles).save(map_file)
    if json:
        print_json(best.to_dict())
    for message in (*best.notices, *map(_summary, best.rounds)):
        notice(message)
    written = "".join(f" Wrote {path}." for path in (output, route_file, map_file) if path)
    notice(f"Stops: {len(best.order):,} served, {len(best.unserved):,} left out.{written}")
    if len(best.order) < 2:
        raise RoutingError("The tour leads to none of the stops.", "See the reasons above.")


def _summary(vehicle_round: "Round") -> str:
    route = vehicle_round.route
    return (
        f"Vehicle {vehicle_round.vehicle}: {len(vehicle_round.order)} stops, "
        f"{format_distance(route.distance_m)}, {format_duration(route.duration_s)} on the way, "
        f"{format_duration(vehicle_round.total_s)} in all."
    )
