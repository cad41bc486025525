"""routing match"""

from json import loads
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from routing.cli.files import check_outputs
from routing.cli.options import Data, Json, MapFile, Tiles, with_option_groups
from routing.cli.output import distance, duration, say, say_json
from routing.cli.tables import Encoding, Sheet
from routing.errors import InputError, NoRouteError
from routing.storage.files import require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    import pandas

    from routing.services.matching.result import Match

_MOST_LISTED_ROUTES = 20


def _file(text: str) -> Any:
    return Option(metavar="FILE", help=text)


@with_option_groups
def match(
    trace: Annotated[
        Path, Argument(metavar="TRACE", help="GPX, CSV, xlsx, Parquet or a GIS file, a fix a row.")
    ],
    data: Data,
    accuracy_m: Annotated[
        float, Option(metavar="METRES", help="The standard error of a fix.")
    ] = 10,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="What tells several traces apart. Repeatable."),
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="The times, if their name is unusual.")
    ] = None,
    max_gap_s: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Split at a longer gap. Default: five usual intervals."),
    ] = None,
    output: Annotated[
        Path | None,
        _file("Write the routes as .geojson, .gpkg, .csv, .xlsx or .parquet, or one as .gpx."),
    ] = None,
    points: Annotated[Path | None, _file("Write each fix's place on the road, likewise.")] = None,
    edges: Annotated[Path | None, _file("Write the edges with their times, likewise.")] = None,
    speeds_kph: Annotated[
        Path | None, _file("Write the speeds learnt, as a table that --speeds reads.")
    ] = None,
    map_file: MapFile = None,
    tiles: Tiles = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Find the roads that GPS traces followed."""
    from routing.io.tables import traces
    from routing.io.tables.writing import SHAPE_FORMATS, TABLE_FORMATS

    outputs = output, points, edges, speeds_kph, map_file
    check_outputs(data, None, outputs, [trace])
    formats = TABLE_FORMATS + SHAPE_FORMATS
    for path, suffixes in (
        (output, (*formats, ".gpx")),
        (points, formats),
        (edges, formats),
        (speeds_kph, TABLE_FORMATS),
    ):
        if path:
            require_suffix(path, suffixes)
    table, keys = traces.read_trace_file(trace, by, sheet, encoding)
    if table.empty:
        raise InputError(f"{trace.name} has no rows below its header.")
    router = data.load()
    found = router.match(table, accuracy_m, by=keys, time=time, max_gap_s=max_gap_s)
    for message in found.notices:
        notice(message)
    if found.summary.empty:
        raise NoRouteError(
            f"Nothing in {trace.name} could be matched. Check that the map covers it, and that "
            "the profile and --accuracy-m suit it."
        )

    # What can be refused comes first, so that a refusal leaves no files.
    speeds = found.speeds_kph() if speeds_kph else None
    if output and output.suffix.lower() == ".gpx":
        _save_as_gpx(found, output)
    elif output:
        _save(found.to_geodataframe().reset_index(), output)
    if points:
        _save(_on_the_road(found.points), points)
    if edges:
        _save(found.edges.reset_index(), edges)
    if speeds_kph:
        roads = router.edges()[["way_id", "u", "v"]]
        _save(roads.join(speeds).reset_index(), speeds_kph)
    if map_file:
        found.map(tiles=tiles).save(map_file)
    for path in filter(None, outputs):
        notice(f"Wrote {path}.")
    if json:
        say_json(_as_json(found))
    else:
        say(*_overview(found))


def _save(frame: "pandas.DataFrame", path: Path) -> None:
    """Shapes are written only to GIS files, and the index to none."""
    from routing.io.tables.writing import TABLE_FORMATS, save_frame

    if path.suffix.lower() in TABLE_FORMATS:
        frame = frame.drop(columns="geometry", errors="ignore")
    save_frame(frame.reset_index(drop=True), path)


def _save_as_gpx(found: "Match", path: Path) -> None:
    if len(found.routes) > 1:
        raise InputError(
            f"{path}: the match has {len(found.routes):,} routes, and GPX is written for just "
            "one. End the name in .geojson or .gpkg."
        )
    found.routes[0].save(path)


def _on_the_road(points: "pandas.DataFrame") -> "pandas.DataFrame":
    """With a shape for each fix: its place on the road, or else where it was."""
    import geopandas

    lon, lat = (points[f"road_{axis}"].fillna(points[axis]) for axis in ("lon", "lat"))
    shapes = geopandas.points_from_xy(lon, lat, crs=4326)
    shapes[(points["status"] == "bad_input").to_numpy()] = None
    return geopandas.GeoDataFrame(points, geometry=shapes)


def _as_json(found: "Match") -> dict[str, Any]:
    def records(table: "pandas.DataFrame") -> Any:
        return loads(table.to_json(orient="records", date_format="iso"))

    return {
        "routes": [route.to_dict() for route in found.routes],
        "summary": records(found.summary),
        "points": records(found.points),
        "notices": found.notices,
    }


def _overview(found: "Match") -> list[str]:
    summary = found.summary
    keys = summary.columns[: summary.columns.get_loc("fix_count")]
    lines = [
        f"Fixes matched: {summary['fix_count'].sum():,} of {len(found.points):,}. "
        f"Routes: {len(summary):,}, {distance(summary['distance_m'].sum())} in all."
    ]
    for row in summary.head(_MOST_LISTED_ROUTES).to_dict("records"):
        elapsed = duration(row["elapsed_s"]) if row["elapsed_s"] >= 0 else ""
        names = ", ".join(f"{key} {row[key]}" for key in keys)
        lines.append(
            f"{row['fix_count']:7,} fixes {distance(row['distance_m']):>10} {elapsed:>12}  {names}"
        )
    if len(summary) > _MOST_LISTED_ROUTES:
        lines.append(f"… and {len(summary) - _MOST_LISTED_ROUTES:,} more. --output writes all.")
    return lines
