"""routing departures"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import Json, NetworkOptions, UntimedChangeOptions, with_option_groups
from routing.cli.output import print_json, print_lines
from routing.cli.output_files import check_outputs
from routing.storage.files import require_suffix
from routing.support.progress import notice

_SUFFIXES = ".csv", ".xlsx", ".parquet", ".pdf", ".svg", ".png"
_BAR_WIDTH = 40


@with_option_groups
def departures(
    origin: Annotated[str, Argument(metavar="FROM", help="An address, lat,lon, or node:ID.")],
    target: Annotated[str, Argument(metavar="TO", help="An address, lat,lon, or node:ID.")],
    day: Annotated[str, Argument(metavar="DAY", help="A date, such as 2027-03-01.")],
    data: NetworkOptions,
    changes: UntimedChangeOptions,
    every_minutes: Annotated[
        float, Option(metavar="MINUTES", help="The time from one departure to the next.")
    ] = 30,
    via: Annotated[
        list[str] | None, Option(metavar="PLACE", help="A point to pass. Repeatable.")
    ] = None,
    output: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Write a table (.csv, .xlsx, .parquet) or a chart (.pdf, .svg, .png). Repeatable.",
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Show how long a trip takes at each time of a day."""
    outputs, keywords = output or [], changes.keywords()
    check_outputs(data, changes, outputs)
    for path in outputs:
        require_suffix(path, _SUFFIXES)
    table = data.load().departures(
        origin, target, day, every_minutes=every_minutes, via=via or (), **keywords
    )
    for message in table.notices:
        notice(message)
    for path in outputs:
        table.save(path)
        notice(f"Wrote {path}.")
    if json:
        from json import loads

        rows = loads(table.to_frame().to_json(orient="records", date_format="iso", date_unit="s"))
        print_json({"rows": rows, "notices": table.notices})
        return
    lines, longest_s = ["Depart  Arrive  Minutes"], max(table["duration_s"].max(), 1)
    for row in table.itertuples():
        figures = "no route"
        if row.status == "ok":
            bar = "#" * round(_BAR_WIDTH * row.duration_s / longest_s)
            arrival = row.arrival + timedelta(seconds=30)  # This rounds to the nearest minute.
            figures = f"{arrival:%H:%M}   {row.duration_s / 60:7.1f}  {bar}"
        lines.append(f"{row.departure:%H:%M}   {figures}")
    print_lines(*lines)
