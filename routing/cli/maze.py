"""routing maze"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import BeamWidth, BoundWeight, Json, MapFile
from routing.cli.output import print_json, print_lines
from routing.storage.files import require_writable
from routing.support.progress import notice


def maze(
    file: Annotated[
        Path, Argument(metavar="FILE", help="Text: # wall, . or space floor, S start, G goal.")
    ],
    algorithm: Annotated[
        str, Option(metavar="NAME", help="astar, dijkstra, bfs, dfs, greedy, weighted, beam, ida.")
    ] = "astar",
    neighbours: Annotated[int, Option(metavar="4|8", help="8 allows diagonal moves.")] = 4,
    bound: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="zero, manhattan, euclidean, chebyshev or octile. "
            "Default: manhattan, or with 8 neighbours octile.",
        ),
    ] = None,
    ties: Annotated[
        str, Option(metavar="h|g", help="For astar: among equal f, take the smaller h or g.")
    ] = "h",
    bound_weight: BoundWeight = None,
    beam_width: BeamWidth = None,
    map_file: MapFile = None,
    json: Json = False,
) -> None:
    """Solve a maze, and show the cells that the search looked at."""
    from routing.spaces import Grid

    grid = Grid.from_file(file, neighbours=neighbours)
    if map_file:
        from routing.maps.grids import require_drawable

        require_writable(map_file, file)
        require_drawable(grid.walls)
    solution = grid.solve(
        algorithm,
        bound=bound,
        ties=ties,
        bound_weight=bound_weight,
        beam_width=beam_width,
        trace=map_file is not None,
    )
    if map_file:
        grid.map(solution).save(map_file)
        notice(f"Wrote {map_file}.")
    if json:
        print_json(solution.to_dict())
    else:
        print_lines(
            *grid.draw(solution).splitlines(),
            "",
            "* path   x closed   o open",
            f"{solution.algorithm}: cost {solution.cost:.10g}, "
            f"{solution.stats.settled:,} cells settled, {len(solution.open):,} open"
            + ("" if solution.optimal else "; not guaranteed shortest"),
        )
