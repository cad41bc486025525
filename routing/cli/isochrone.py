"""routing isochrone"""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from routing.cli.analysis import Title
from routing.cli.options import (
    Json,
    MapFile,
    NetworkOptions,
    RoadChangeOptions,
    Tiles,
    with_option_groups,
)
from routing.cli.output import format_waypoint, print_json, print_lines
from routing.cli.output_files import check_outputs
from routing.cli.table_options import TableOptions, parse_limits
from routing.errors import InputError, one_of, quoted
from routing.io.gis.suffixes import feature_driver
from routing.io.gis.writing import areas_as_geojson
from routing.support.progress import notice


@with_option_groups
def isochrone(
    places: Annotated[
        list[str],
        Argument(metavar="PLACE...", help="Addresses or lat,lon; or one table, or one tag."),
    ],
    tables: TableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    minutes: Annotated[
        list[str] | None, Option(metavar="5,10", help="Time limits. Default: 5,10,15.")
    ] = None,
    distance_m: Annotated[
        list[str] | None,
        Option(metavar="500,1000", help="Limits of distance by road, in place of --minutes."),
    ] = None,
    direction: Annotated[
        str, Option(metavar="from|to", help="Whether trips start at the places, or end there.")
    ] = "from",
    each: Annotated[bool, Option("--each", help="Give each place areas of its own.")] = False,
    map_file: MapFile = None,
    title: Title = None,
    tiles: Tiles = False,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the areas as .geojson or .gpkg.")
    ] = None,
    edges: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the roads within reach as .geojson or .gpkg."),
    ] = None,
    json: Json = False,
) -> None:
    """Find the area within reach in a given time, or within a given distance."""
    from routing.cli.table_jobs.analysis_jobs import run_isochrone
    from routing.io.gis.writing import write_features
    from routing.network.credit import credit_for
    from routing.services.reporting import notes_of

    check_outputs(data, changes, [map_file, output, edges], list(map(Path, places)))
    for path in filter(None, (output, edges)):
        feature_driver(path)
    reach, areas = run_isochrone(
        _origins(places, tables),
        tables.setup(data, changes, None),
        minutes=parse_limits("--minutes", minutes) if minutes else None,
        distance_m=parse_limits("--distance-m", distance_m) if distance_m else None,
        direction=one_of("direction", direction, ("from", "to")),
        each=each,
    )
    for message in reach.notices:
        notice(message)
    if output:
        write_features(areas, output, credit_for(reach.network), notes_of(reach))
        notice(f"Wrote {output}.")
    if edges:
        reach.save(edges, edges=True)
        notice(f"Wrote {edges}.")
    if map_file:
        reach.map(tiles=tiles, title=title).save(map_file)
        notice(f"Wrote {map_file}.")
    if json:
        ends = {"origin": asdict(reach.origin), "origins": list(map(asdict, reach.origins))}
        print_json(
            areas_as_geojson(areas)
            | ends
            | {"direction": reach.direction, "notices": reach.notices}
        )
        return
    count = len(reach.origins)
    where = format_waypoint(reach.origin) if count == 1 else f"{count:,} places"
    column, unit = ("distance_m", "m") if distance_m else ("minutes", "min")
    rows = zip(
        areas[column], areas["area_km2"], areas.get("origin", [""] * len(areas)), strict=True
    )
    print_lines(
        f"{reach.direction.title()} {where}",
        *(f"{limit:6g} {unit} {area_km2:10,.2f} km²  {name}" for limit, area_km2, name in rows),
    )


def _origins(words: list[str], tables: TableOptions) -> Any:
    """A table, one location, or a list of them."""
    from routing.cli.table_jobs.place_tables import names_table

    if len(words) == 1:
        return tables.origins(Path(words[0])) if names_table(words[0]) else words[0]
    for word in words:
        if names_table(word):
            raise InputError(f"{quoted(word)} is a table or a tag, which must stand alone.")
        if re.fullmatch(r"\s*-?[\d.]+\w?,?", word):
            raise InputError(
                f"{quoted(word)} is only a part of a place.", "Put quotes around each."
            )
    return words
