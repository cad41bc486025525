"""routing places"""

from typing import Annotated, Any

from typer import Argument, Option

from routing.cli.analysis import OutputOptions, parse_names
from routing.cli.options import NetworkOptions, with_option_groups


@with_option_groups
def places(
    tags: Annotated[
        list[str], Argument(metavar="TAG...", help="Such as amenity=pharmacy or 'shop=*'.")
    ],
    outputs: OutputOptions,
    data: NetworkOptions,
    columns: Annotated[
        list[str] | None, Option(metavar="KEYS", help="Further OSM keys, such as opening_hours.")
    ] = None,
) -> None:
    """List what has a tag in the OSM data."""
    from routing.cli.table_jobs.analysis_jobs import run_places

    def draw(title: str | None, tiles: bool) -> Any:
        from routing.maps.thematic import places_map

        return places_map(answer.result, title or ", ".join(tags), router.network, tiles=tiles)

    outputs.check(data, None)
    router = data.load()
    answer = run_places(router, tags, parse_names(columns))
    outputs.write(answer, draw)
