"""routing cache"""

from typing import Annotated

from typer import Option

from routing.cli.options import Json
from routing.cli.output import print_json, print_lines
from routing.errors import InputError


def cache(
    clear: Annotated[
        bool, Option("--clear", help="Delete all that was built. It is built again when needed.")
    ] = False,
    downloads: Annotated[
        bool, Option("--downloads", help="With --clear: delete the downloaded data too.")
    ] = False,
    json: Json = False,
) -> None:
    """Show where the cache is and how much it holds, or clear it."""
    from routing.storage import housekeeping

    if downloads and not clear:
        raise InputError("--downloads goes with --clear.")
    if clear:
        housekeeping.clear(downloads=downloads)
    usage = housekeeping.usage()
    if json:
        print_json(usage._asdict())
    else:
        print_lines(
            f"Folder     {usage.folder}",
            f"Built      {usage.built_bytes / 1e6:,.0f} MB",
            f"Limit      {usage.limit_bytes / 1e6:,.0f} MB, set by ROUTING_CACHE_LIMIT_GB",
            f"Downloads  {usage.downloaded_bytes / 1e6:,.0f} MB",
        )
