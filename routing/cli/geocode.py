"""routing geocode"""

import dataclasses
from typing import Annotated

from typer import Argument

from routing.cli.options import Json, NetworkOptions, with_option_groups
from routing.cli.output import print_json, print_lines
from routing.support.progress import notice


@with_option_groups
def geocode(
    text: Annotated[
        list[str],
        Argument(metavar="ADDRESS", help="An address, a name, a crossing or coordinates."),
    ],
    data: NetworkOptions,
    json: Json = False,
) -> None:
    """Find where an address is."""
    place = data.load().geocode(" ".join(text))
    for message in place.notices:
        notice(message)
    if json:
        print_json(dataclasses.asdict(place))
    else:
        print_lines(f"{place.lat:.6f},{place.lon:.6f}  {place.label} ({place.precision})")
