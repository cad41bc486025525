"""The best route between two locations, and others that a person might take."""

import math
from collections.abc import Sequence
from numbers import Integral

from routing.engine.context import QueryContext
from routing.errors import InputError, quoted
from routing.search.graph import NONE
from routing.services.alternatives.candidates import MAX_ROUTES, Choosing, Wish
from routing.services.alternatives.via_nodes import choose_vias
from routing.services.route import service as trip
from routing.services.route.result import Route
from routing.snapping.waypoints import ResolvedLocation
from routing.support.jit import pinned
from routing.trips.one_to_one import CONNECTORS

_FIRST_ROOM = 1 << 15  # arcs


def alternatives(
    context: QueryContext, stops: Sequence[ResolvedLocation], count: int
) -> list[Route]:
    if isinstance(count, bool) or not (isinstance(count, Integral) and 1 <= count <= MAX_ROUTES):
        raise InputError(f"count is {quoted(count)}. Give a whole number from 1 to {MAX_ROUTES}.")
    if context.departure:
        from routing.trips.timed_rules import is_as_legal, passage_of, reroute_until_legal

        best, *others = reroute_until_legal(
            context, lambda own: alternatives(own, stops, count), lambda found: passage_of(found[0])
        )
        return [best, *(route for route in others if is_as_legal(context, route, best))]

    scenario, network, weights = (
        context.scenario,
        context.scenario.network,
        context.scenario.weights,
    )
    method, wants = scenario.tree_method, CONNECTORS * context.connectors
    with scenario.engine.workspace() as query, scenario.engine.workspace() as spare:
        leg, snaps = trip.first_leg(context, query, method, stops, wants)
        walk_s, penalties = leg.walked_m * 3.6 / network.about.walking_kph, leg.penalties
        length_m = leg.distance_m - leg.walked_m
        wish = Wish(
            wanted=int(count) - 1,
            junction_of_rank=scenario.junction_of_rank,
            weight=leg.weight
            - round(leg.walked_m and leg.walked_m * weights.per_walked_m)
            - (penalties and penalties * weights.penalty),
            penalties=penalties,
            length_m=length_m,
            measure={"s": leg.duration_s - walk_s, "m": length_m}.get(weights.unit, math.inf),
            is_by_time=weights.unit == "s",
        )
        work = query.choosing = query.choosing or Choosing.of(network, _FIRST_ROOM)
        asked = query.scratch, spare.scratch, method.plan, pinned(wish), leg.stretches
        while (found := choose_vias(*asked, work)) == NONE:
            work = query.choosing = Choosing.of(network, 4 * len(work.arcs))
        legs = [
            query.along(
                method,
                scenario.pinned_weights,
                *choice[:3],
                work.arcs[choice[3] : sum(choice[3:])],
                wants,
            )
            for choice in sorted(work.choices[:found].tolist())
        ]
    return [
        Route(scenario.network_view, method.name, own is leg, stops, snaps, [own], ())
        for own in (leg, *legs)
    ]
