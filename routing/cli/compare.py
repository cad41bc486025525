"""routing compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import (
    BeamWidth,
    BoundWeight,
    Json,
    MapFile,
    NetworkOptions,
    Tiles,
    with_option_groups,
)
from routing.cli.output import print_lines
from routing.cli.output_files import check_outputs
from routing.errors import InputError, one_of, quoted
from routing.support.progress import notice


@with_option_groups
def compare(
    data: NetworkOptions,
    origin: Annotated[
        str | None, Argument(metavar="[FROM]", help="An address, or lat,lon.")
    ] = None,
    target: Annotated[
        str | None, Argument(metavar="[TO]", help="Without both ends, trips are random.")
    ] = None,
    trips: Annotated[int, Option(metavar="N", help="How many random trips.")] = 100,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same trips.")] = 0,
    algorithm: Annotated[
        list[str] | None,
        Option(
            metavar="NAME,...",
            help="Default: dijkstra, bidirectional, astar, astar-2way, alt, alt-1way, astar-ch, "
            "ch, cch, hub. "
            "For study: bfs, dfs, greedy, weighted, beam.",
        ),
    ] = None,
    landmarks: Annotated[
        list[str] | None, Option(metavar="N,...", help="For alt. Default: 4,8,16.")
    ] = None,
    strategy: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="For alt. Default: avoid,farthest,random."),
    ] = None,
    bound_weight: BoundWeight = None,
    beam_width: BeamWidth = None,
    depart_at: Annotated[
        str | None,
        Option(metavar="'DATE TIME'", help="Search under the speeds and the rules of that time."),
    ] = None,
    output: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Write a table (.csv, .json, .tex), a report (.html) or a figure (.pdf, .svg, "
            ".png). Repeatable.",
        ),
    ] = None,
    chart: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For figures: preprocessing, rank, landmarks or total. Default: all.",
        ),
    ] = None,
    map_file: MapFile = None,
    tiles: Tiles = False,
    json: Json = False,
) -> None:
    """Time algorithms and preprocessing, on one trip or on random ones."""
    from routing.compare.display import terminal_lines
    from routing.compare.result import CHART_NEEDS, FIGURE_SUFFIXES, as_json, output_format

    outputs = output or []
    check_outputs(data, None, [map_file, *outputs])
    figures = [path for path in outputs if output_format(path) in FIGURE_SUFFIXES]
    if chart is not None:
        chart = one_of("chart", chart, CHART_NEEDS)
        if not figures:
            raise InputError(
                "--chart applies to a figure.", "Add --output with .pdf, .svg or .png."
            )
    if map_file and origin is None:
        raise InputError("--map shows one trip.", "Give FROM and TO.")
    counts = _split(landmarks)
    comparison = data.load().compare(
        origin,
        target,
        trips=trips,
        seed=seed,
        algorithms=_split(algorithm),
        landmarks=None if counts is None else map(_count, counts),
        strategies=_split(strategy),
        bound_weight=bound_weight,
        beam_width=beam_width,
        depart_at=depart_at,
    )
    print_lines(
        *([as_json(comparison)] if json else terminal_lines(comparison, comparison.description))
    )
    for path in outputs:
        comparison.save(path, chart=chart if path in figures else None)
        notice(f"Wrote {path}.")
    if map_file:
        comparison.search_map(tiles=tiles).save(map_file)
        notice(f"Wrote {map_file}.")


def _split(texts: list[str] | None) -> list[str] | None:
    """An option may be repeated, or list its values with commas."""
    return [word for text in texts for word in text.replace(",", " ").split()] if texts else None


def _count(word: str) -> int:
    try:
        return int(word)
    except ValueError:
        raise InputError(f"--landmarks {quoted(word)} is not a count, like 16.") from None
