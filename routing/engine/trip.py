"""A trip through two or more locations."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from routing.arrays import Array
from routing.engine import locations
from routing.engine.core import Engine
from routing.engine.legs import Leg, Searcher
from routing.engine.locations import Resolved
from routing.engine.via import joined_legs
from routing.errors import InputError, NoRouteError
from routing.search.graph import NONE

MAX_STOPS = 500

MOVES = ([0], [1], [0, 1])
"""The order in which the ends of a trip that fails are moved off their fragments."""


def stops(engine: Engine, origin: Any, via: Any, target: Any) -> list[Resolved]:
    if via is None or (type(via) is tuple and not via):
        return [locations.resolve(engine, origin), locations.resolve(engine, target)]
    if hasattr(via, "columns"):
        raise InputError("via is a table. Give a list of locations, such as its geometry column.")
    via = [via] if locations.is_single(via) else list(islice(via, MAX_STOPS))
    if len(via) + 2 > MAX_STOPS:
        raise InputError(f"A route may have at most {MAX_STOPS} points. Split it into several.")
    return [locations.resolve(engine, stop) for stop in (origin, *via, target)]


def plan(
    engine: Engine, searcher: Searcher, stops: Sequence[Resolved], limit_m: float, turn_at_via: bool
) -> tuple[Array, list[Leg], list[str]]:
    """Where the stops meet the network, the legs between them, and any notices."""
    snaps = locations.snap(engine, searcher.view, stops, limit_m)
    legs: list[Leg] = []
    while (index := len(legs)) < len(stops) - 1:
        if leg := searcher.leg(snaps, index):
            legs.append(leg)
        elif not (leg := _move_off_fragments(engine, searcher, snaps[index : index + 2], limit_m)):
            raise no_route(engine, stops[index], stops[index + 1], searcher.is_changed)
        elif legs:
            legs.pop()  # the leg before may now end elsewhere
        else:
            legs.append(leg)

    if len(legs) == 1:
        return snaps, legs, []
    may_turn = turn_at_via or not engine.network.meaning.is_vehicle
    junctions = snaps["junction"][1:-1]
    if may_turn and engine.network.turns.is_plain[junctions[junctions != NONE]].all():
        return snaps, legs, []  # no rule holds between one leg and the next
    if not (joined := joined_legs(searcher, snaps, may_turn)):
        raise no_route(engine, stops[0], stops[-1], searcher.is_changed)
    turned = "The road does not lead on from a via point, so the route turns back there."
    return snaps, joined[0], [turned] if joined[1] else []


def no_route(engine: Engine, origin: Resolved, target: Resolved, is_changed: bool) -> NoRouteError:
    profile = engine.network.meaning.profile
    if is_changed:
        cause = "the roads that are closed or avoided may part them. Close or avoid fewer"
    elif profile == "imported":
        cause = "no path of the graph leads there. Check the directions of its edges"
    else:
        cause = (
            f"no road that is open to the {profile} profile leads there within this data. "
            "Try another profile, or a larger extract"
        )
    return NoRouteError(
        f"No route from {locations.label(origin)} to {locations.label(target)}: {cause}."
    )


def may_move(origins: Any, targets: Any) -> Any:
    """A trip along a single edge fails by going the wrong way, not because an end is cut off."""
    return origins["edge"] != targets["edge"]


def _move_off_fragments(
    engine: Engine, searcher: Searcher, ends: Array, limit_m: float
) -> Leg | None:
    """Move as few of a leg's two ends as will give it a route, if any will."""
    if not may_move(ends[0], ends[1]):
        return None
    rows, moved = locations.onto_main_network(engine, searcher.view, ends, limit_m)
    for choice in MOVES[: 2 ** len(rows) - 1]:
        trial = ends.copy()
        trial[rows[choice]] = moved[choice]
        if leg := searcher.leg(trial, 0):
            ends[:] = trial
            return leg
    return None
