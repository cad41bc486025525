"""The search algorithms in words, for maps and reports."""

import re
from typing import NamedTuple


class Algorithm(NamedTuple):
    name: str
    idea: str
    """How it saves work, in a sentence or two."""


ALGORITHMS = {
    "dijkstra": Algorithm(
        "Dijkstra",
        "Settles roads in the order of their cost from the start, so it spreads in every direction "
        "until it meets the target. It saves no work.",
    ),
    "bidirectional": Algorithm(
        "Bidirectional Dijkstra",
        "Spreads from both ends until the two meet. Two small circles hold fewer roads than one "
        "large one.",
    ),
    "astar": Algorithm(
        "A*",
        "Adds a bound on what is left, by default the straight line at top speed, so roads that "
        "lead away from the target wait.",
    ),
    "alt": Algorithm(
        "A* with landmarks (ALT)",
        "Knows every road's cost to and from a few landmarks. The triangle inequality turns those "
        "into a far tighter bound than the straight line.",
    ),
    "ch": Algorithm(
        "Contraction hierarchy",
        "Ranks roads beforehand, and adds shortcuts past the lesser ones. Each end only climbs in "
        "rank, and a table of costs joins the highest ranks.",
    ),
    "cch": Algorithm(
        "Customizable hierarchy",
        "Climbs shortcuts from both ends until the climbs meet. Its ranks do not depend on speeds, "
        "so it is quickly prepared again when those change.",
    ),
    "weighted": Algorithm(
        "Weighted A*",
        "Multiplies the bound, so it heads for the target sooner. Its route may cost up to that "
        "many times the best.",
    ),
    "greedy": Algorithm(
        "Greedy best-first",
        "Always goes on from the road that seems nearest to the target, whatever it cost to get "
        "there.",
    ),
    "beam": Algorithm(
        "Beam search",
        "Is A* with a short open list. What it drops is lost, so it may miss the best route, or "
        "every route.",
    ),
    "bfs": Algorithm(
        "Breadth-first search",
        "Takes the oldest road on the open list, so it finds the route of fewest roads, whatever "
        "they cost.",
    ),
    "dfs": Algorithm(
        "Depth-first search",
        "Takes the newest road on the open list, so it wanders until it stumbles on the target.",
    ),
}


def full_name(name: str) -> str:
    """For a name such as "astar" or "alt-16-farthest". Any other text stays as it is."""
    if variant := re.fullmatch(r"alt-(\d+)-(\w+)", name):
        count, strategy = variant.groups()
        return f"A* with {count} landmark{'' if count == '1' else 's'} (ALT, {strategy})"
    return ALGORITHMS[name].name if name in ALGORITHMS else name
