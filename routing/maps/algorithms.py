"""The search algorithms in words, for maps and reports."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Algorithm(NamedTuple):
    """What a page says of an algorithm."""

    name: str
    idea: str
    """How it saves work, in a sentence or two."""


ALGORITHMS = {
    "dijkstra": Algorithm(
        "Dijkstra",
        "Saves no work: it settles states in the order of their cost from the start, in every "
        "direction, until it meets the target.",
    ),
    "bidirectional": Algorithm(
        "Bidirectional Dijkstra",
        "Spreads from both ends until the two meet. Two small circles hold less than one large "
        "one.",
    ),
    "astar": Algorithm(
        "A*",
        "Adds a bound on the cost that is left, such as the straight line's, so states that lead "
        "away from the target wait.",
    ),
    "astar-2way": Algorithm(
        "Two-way A*",
        "Runs A* from both ends until the two meet. Each side must temper its bound so that they "
        "agree, which can cost more than the second direction saves.",
    ),
    "alt-1way": Algorithm(
        "One-way ALT",
        "Is A* from the start alone, with a bound from the stored costs to and from landmarks. "
        "What it gains over A* is due to the landmarks alone.",
    ),
    "alt": Algorithm(
        "A* with landmarks (ALT)",
        "Stores all costs to and from a few landmarks. The triangle inequality turns those into "
        "a far tighter bound, with which it searches from both ends.",
    ),
    "astar-ch": Algorithm(
        "A* with a hierarchy",
        "Asks a contraction hierarchy for the exact cost that is left. With that perfect bound, "
        "it settles only the states of the route.",
    ),
    "ch": Algorithm(
        "Contraction hierarchy",
        "Each end searches only upward in rank, by stored shortcuts past lesser roads. A table "
        "joins the highest ranks.",
    ),
    "cch": Algorithm(
        "Customizable hierarchy",
        "Both ends search upward in rank, by stored shortcuts, until they meet. New speeds keep "
        "the ranks, so they are quick to prepare.",
    ),
    "hub": Algorithm(
        "Hub labels",
        "Searches nothing. Each end has a stored list of hubs with their costs, and the route "
        "passes the cheapest hub that is in both lists.",
    ),
    "weighted": Algorithm(
        "Weighted A*",
        "Multiplies the bound, so it heads for the target sooner. Its route may cost up to that "
        "many times the best.",
    ),
    "greedy": Algorithm(
        "Greedy best-first",
        "Always goes on from the state that seems nearest to the target, whatever it cost to get "
        "there.",
    ),
    "beam": Algorithm(
        "Beam search",
        "Is A* with a short open list. What it drops is lost, so it may miss the best route, or "
        "every route.",
    ),
    "bfs": Algorithm(
        "Breadth-first search",
        "Takes the oldest state on the open list, so it finds the fewest moves, whatever they "
        "cost.",
    ),
    "dfs": Algorithm(
        "Depth-first search",
        "Takes the newest state on the open list, so it wanders until it stumbles on the target.",
    ),
    "ida": Algorithm(
        "Iterative-deepening A* (IDA*)",
        "Searches depth first up to a limit on f, which it raises each round. It saves memory, "
        "and repeats work.",
    ),
}


OTHER_DIRECTIONS = {"astar-2way": ("astar", True), "alt-1way": ("alt", False)}
"""By a name for it, each algorithm with the `both_ways` that is not its default."""


def with_other_directions(algorithms: Iterable[str]) -> list[str]:
    """The names of these algorithms, each followed by its name in `OTHER_DIRECTIONS`, if any."""
    others = {algorithm: [name] for name, (algorithm, _) in OTHER_DIRECTIONS.items()}
    return [name for algorithm in algorithms for name in [algorithm, *others.get(algorithm, [])]]


def variant_name(algorithm: str, both_ways: bool) -> str:
    """The key in `ALGORITHMS` of an algorithm that searched from both ends, or from one."""
    names = {setting: name for name, setting in OTHER_DIRECTIONS.items()}
    names["dijkstra", True] = "bidirectional"
    return names.get((algorithm, both_ways), algorithm)


def algorithm_fields(algorithm: str) -> dict[str, str]:
    """The members of a scene that name and explain its algorithm."""
    name, idea = ALGORITHMS.get(algorithm, (algorithm, ""))
    return {"algorithm": algorithm, "title": name, "idea": idea}


def full_name(name: str) -> str:
    """The title for a name such as "astar" or "alt-16-farthest". Other text stays as it is."""
    if variant := re.fullmatch(r"alt-(\d+)-(\w+)(-1way)?", name):
        count, strategy, is_one_way = variant.groups()
        kind = "one-way ALT" if is_one_way else "ALT"
        return f"A* with {count} landmark{'' if count == '1' else 's'} ({kind}, {strategy})"
    if name == "astar-own":
        return "A* with your own bound"
    return ALGORITHMS[name].name if name in ALGORITHMS else name
