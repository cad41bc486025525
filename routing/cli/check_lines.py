"""routing check-lines"""

from pathlib import Path
from typing import Annotated

from typer import Option

from routing.cli.options import Json, NetworkOptions, with_option_groups
from routing.cli.output import print_json, print_lines
from routing.cli.output_files import check_outputs
from routing.io.gis.suffixes import feature_driver
from routing.support.progress import notice

_MAX_LISTED = 10


@with_option_groups
def check_lines(
    data: NetworkOptions,
    output: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write the near misses as points, to a .gpkg or .geojson file."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Say how a network of GIS lines hangs together, and where lines just miss each other."""
    check_outputs(data, None, [output])
    if output:
        feature_driver(output)
    report = data.load().line_report()
    if output:
        report.save(output)
        notice(f"Wrote {output}.")
    if json:
        print_json(report.to_dict())
        return
    misses = report.near_misses
    print_lines(
        f"Parts: {report.part_count:,}",
        f"Length in the largest part: {report.largest_part_share:.1%}",
        f"Near misses: {len(misses):,}",
        *(
            f"  {miss.geometry.y:.6f},{miss.geometry.x:.6f}  feature {miss.feature} ends "
            f"{miss.gap_m:.2f} m from feature {miss.other_feature}"
            for miss in misses.head(_MAX_LISTED).itertuples()
        ),
    )
    if len(misses) > _MAX_LISTED and not output:
        notice(f"These are the {_MAX_LISTED} closest. --output FILE.gpkg writes them all.")
