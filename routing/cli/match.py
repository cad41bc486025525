"""routing match"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from routing.cli.options import Json, MapFile, NetworkOptions, Tiles, with_option_groups
from routing.cli.output import print_json, print_lines, show_notices, written_notice
from routing.cli.output_files import check_outputs
from routing.cli.table_options import Crs, Encoding, Sheet
from routing.cli.wording_options import WordingOptions
from routing.errors import InputError, NoRouteError
from routing.languages import Wording
from routing.storage.files import require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    import pandas

    from routing.router import Router
    from routing.services.matching.result import Match

_MOST_LISTED_ROUTES = 20


def _file_option(text: str) -> Any:
    return Option(metavar="FILE", help=text)


@with_option_groups
def match(
    trace: Annotated[
        Path, Argument(metavar="TRACE", help="GPX, FIT, TCX, KMZ, NMEA, a table or a GIS file.")
    ],
    data: NetworkOptions,
    reader: WordingOptions,
    accuracy_m: Annotated[
        str, Option(metavar="METRES", help="The standard error of a fix, or the column with it.")
    ] = "10",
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
        _file_option("Write the routes as .geojson, .gpkg, .csv, .xlsx, .parquet or .gpx."),
    ] = None,
    points: Annotated[
        Path | None, _file_option("Write each fix's place on the road, as a table or a GIS file.")
    ] = None,
    edges: Annotated[
        Path | None, _file_option("Write the edges with their times, as a table or a GIS file.")
    ] = None,
    speeds_kph: Annotated[
        Path | None, _file_option("Write the speeds learnt, as a table that --speeds reads.")
    ] = None,
    by_hour: Annotated[
        bool, Option("--by-hour", help="Learn those speeds for each hour of the day.")
    ] = False,
    map_file: MapFile = None,
    tiles: Tiles = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    crs: Crs = None,
    json: Json = False,
) -> None:
    """Find the roads that GPS traces followed."""
    from routing.io.tables import traces
    from routing.io.tables.numbers import read_number
    from routing.io.tables.writing import SHAPE_FORMATS, TABLE_FORMATS

    outputs = output, points, edges, speeds_kph, map_file
    check_outputs(data, None, outputs, [trace])
    if by_hour and not speeds_kph:
        raise InputError(
            "--by-hour applies to the speeds that are learnt.", "Add --speeds-kph FILE."
        )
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
    if crs is not None:
        table = traces.projected_to_degrees(table, crs)
    router, wording = data.load(), reader.wording()
    accuracy = accuracy_m if accuracy_m in table else read_number(accuracy_m, "--accuracy-m")
    matched = router.match(table, accuracy, by=keys, time=time, max_gap_s=max_gap_s)
    show_notices(matched.notices, wording)
    if matched.summary.empty:
        raise NoRouteError(
            f"Nothing in {trace.name} could be matched.",
            "Check that the map covers it, and that the profile and --accuracy-m suit it.",
        )

    # What can be refused comes first, so that a refusal leaves no files.
    speeds = matched.speeds_kph("hour" if by_hour else None) if speeds_kph else None
    if output:
        matched.save(output)
    if points:
        _save(_fixes_with_shapes(matched.points), points, router)
    if edges:
        _save(matched.edges.reset_index(), edges, router)
    if speeds_kph:
        roads = router.edges()[["way_id", "u", "v"]]
        _save(roads.join(speeds).reset_index(), speeds_kph, router)
    if map_file:
        matched.map(tiles=tiles, **reader.keywords()).save(map_file)
    for path in filter(None, outputs):
        notice(written_notice(path, wording))
    if json:
        print_json(matched.to_dict(**reader.keywords()))
    else:
        print_lines(*_overview(matched, wording))


def _save(frame: "pandas.DataFrame", path: Path, router: "Router") -> None:
    """Shapes are written only to GIS files, and the index to none."""
    from routing.io.tables.writing import TABLE_FORMATS, save_frame
    from routing.network.credit import credit_for

    if path.suffix.lower() in TABLE_FORMATS:
        frame = frame.drop(columns="geometry", errors="ignore")
    save_frame(frame.reset_index(drop=True), path, credit_for(router.network))


def _fixes_with_shapes(points: "pandas.DataFrame") -> "pandas.DataFrame":
    """With a shape for each fix: its place on the road, or else where it was."""
    import geopandas

    lon, lat = (points[f"road_{axis}"].fillna(points[axis]) for axis in ("lon", "lat"))
    shapes = geopandas.points_from_xy(lon, lat, crs=4326)
    shapes[(points["status"] == "bad_input").to_numpy()] = None
    return geopandas.GeoDataFrame(points, geometry=shapes)


def _overview(matched: "Match", wording: Wording) -> list[str]:
    summary = matched.summary
    keys = summary.columns[: summary.columns.get_loc("fix_count")]
    lines = [
        wording.text(
            "Fixes matched: {matched} of {total}. Routes: {routes}, {distance} in all.",
            matched=wording.number(int(summary["fix_count"].sum())),
            total=wording.number(len(matched.points)),
            routes=wording.number(len(summary)),
            distance=wording.distance(summary["distance_m"].sum()),
        )
    ]
    for row in summary.head(_MOST_LISTED_ROUTES).to_dict("records"):
        has_times = row["elapsed_s"] >= 0  # It is NaN for a trace without times.
        elapsed = wording.duration(row["elapsed_s"]) if has_times else ""
        names = ", ".join(f"{key} {row[key]}" for key in keys)
        distance = wording.distance(row["distance_m"])
        fixes = wording.plural("{count} fix", "{count} fixes", row["fix_count"])
        lines.append(f"{fixes:>13} {distance:>10} {elapsed:>12}  {names}")
    if len(summary) > _MOST_LISTED_ROUTES:
        unlisted = wording.number(len(summary) - _MOST_LISTED_ROUTES)
        lines.append(wording.text("… and {number} more. --output writes all.", number=unlisted))
    return lines
