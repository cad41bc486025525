"""routing isochrone"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import Data, Json, MapFile, RoadChanges, Tiles, with_option_groups
from routing.cli.output import say, say_json, waypoint
from routing.errors import InputError, quoted
from routing.progress import notice
from routing.results.gis_files import areas_as_geojson, feature_driver


@with_option_groups
def isochrone(
    origin: Annotated[str, Argument(metavar="FROM", help="An address, or lat,lon.")],
    data: Data,
    changes: RoadChanges,
    minutes: Annotated[
        list[str] | None, Option(metavar="5,10", help="Time limits. Default: 5,10,15.")
    ] = None,
    map_file: MapFile = None,
    tiles: Tiles = False,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the areas as .geojson or .gpkg.")
    ] = None,
    edges: Annotated[
        Path | None, Option(metavar="FILE", help="Write the roads within reach, likewise.")
    ] = None,
    json: Json = False,
) -> None:
    """Find the area within reach in a given time."""
    data.check_outputs(map_file, output, edges, changes=changes)
    for named in filter(None, (output, edges)):
        feature_driver(named)
    text = ",".join(minutes or ["5,10,15"])
    try:
        limits = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--minutes {quoted(text)} is not a list of numbers, like 5,10.") from None

    reach = data.load().isochrone(origin, limits, **changes.keywords())
    for message in reach.notices:
        notice(message)
    for path, is_edges in ((output, False), (edges, True)):
        if path:
            reach.save(path, edges=is_edges)
            notice(f"Wrote {path}.")
    if map_file:
        reach.map(tiles=tiles).save(map_file)
        notice(f"Wrote {map_file}.")
    if json:
        say_json(areas_as_geojson(reach.polygons) | {"origin": asdict(reach.origin)})
    else:
        rows = zip(reach.minutes, reach.polygons["area_km2"], strict=True)
        say(
            f"From {waypoint(reach.origin)}",
            *(f"{limit:6g} min {area_km2:10,.2f} km²" for limit, area_km2 in rows),
        )
