"""What an isochrone with a deadline gains from the bans that begin or end before it.

`reach.py` tries just one moment, which is the deadline or the departure a whole limit before it.
But a route takes the latest departure that is in time, and counts by its own duration. Where a ban
is in the way, that trip passes just before the ban begins. It is then on time for a moment of its
own, which it shares with all trips that pass the same place. So each such place gives one more
moment to search from, and each road goes to the moment that lets its trip depart the latest.

An isochrone to a place, for those who depart at some time, has the end of its limit as a deadline.

A *lead* is a time before the deadline.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import ANSWER, Scratch, SearchSetup
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.network.sections import sections_as_searched
from routing.network.shapes import stretches_of
from routing.profiles.access import CLOSED
from routing.search.frontier import reached_count
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE, SEED, seeds
from routing.search.time_dependent import Passage, TimedGraph, pass_arc, pass_part
from routing.services.isochrone.reach import Reach, find_reach, from_end_of_each_limit
from routing.snapping.locations import requests_at_junctions
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import helper, inline, kernel, signed
from routing.trips.ban_changes import BanChanges, least_durations_s
from routing.trips.diversions import least_costs_at
from routing.trips.timed_kernels import answer_by_timed_tree, grow_timed_tree, write_timed_seeds

# A trip passes so long before a ban begins, or after it ends. One that leaves later by the second
# time is too late for that, however its speed changes on the way.
_MARGIN_S, _TOO_LATE_S = 0.01, 0.1
_LEAST_SHARE = 1e-3


class _Roads(NamedTuple):
    """Parts of directed edges, and their trips. Shares and times count from the location on."""

    edges: Array
    starts: Array
    ends: Array
    near_s: Array
    """The duration of the trip at the share 0."""
    edge_s: Array
    """How much longer it is at the share 1."""
    has_penalties: Array
    is_early: Array

    @classmethod
    def joined(cls, parts: list["_Roads"]) -> "_Roads":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Array) -> "_Roads":
        return _Roads(*(array[rows] for array in self))

    @property
    def start_s(self) -> Array:
        return np.asarray(self.near_s + self.starts * self.edge_s)

    def within(self, limit_s: float) -> "_Roads":
        """Those that have a length, and begin within a limit."""
        return self.take((self.start_s < limit_s) & (self.ends - self.starts > _LEAST_SHARE))


def reach_with_bans(
    context: QueryContext, direction: int, snaps: Array, limits: list[float]
) -> Reach:
    """As `find_reach`, with the trips that a ban before the deadline gives another time."""
    limit_s = limits[-1]
    if context.scenario.weights.unit == "m":
        return find_reach(context, direction, snaps, limits)
    if context.departure and direction == BACKWARD and limit_s > context.steady_s:
        return from_end_of_each_limit(context, direction, limits, partial(_reach_by, snaps))
    reach, beginning = find_reach(context, direction, snaps, limits), BanChanges.beginning(context)
    # A search back from the deadline meets the bans that end on its way.
    ending = BanChanges.ending(context, limit_s) if direction == FORWARD else None
    roads = []
    for row in _rows_near(context, snaps, limit_s, beginning, ending):
        search = _MomentSearch(context, direction, snaps[row : row + 1].copy(), limit_s)
        if direction == FORWARD:
            roads += search.roads_from(beginning, ending)
        elif beginning:
            roads += search.roads_to(beginning)
    return _with_roads(context, reach, _Roads.joined(roads)) if roads else reach


def _reach_by(snaps: Array, context: QueryContext, limit_s: float) -> Reach:
    """From where one gets to the snaps by a deadline, if one leaves a whole limit before it."""
    reach, roads = find_reach(context, BACKWARD, snaps, [limit_s]), []
    beginning = BanChanges.beginning(context, limit_s)
    for row in _rows_near(context, snaps, limit_s, beginning):
        assert beginning
        search = _MomentSearch(context, BACKWARD, snaps[row : row + 1].copy(), limit_s)
        roads += search.roads_to(beginning, max_lead_s=limit_s)
    if roads:
        reach = _with_roads(context, reach, _Roads.joined(roads))
    near_ending_ban = _rows_near(context, snaps, limit_s, BanChanges.ending(context, limit_s))
    return reach._replace(has_early_trips=False, has_late_trips=bool(near_ending_ban))


def _rows_near(
    context: QueryContext, snaps: Array, limit_s: float, *changes: BanChanges | None
) -> list[int]:
    """The rows of the snaps that may be within a limit of any of these bans."""
    is_near = np.zeros(len(snaps), bool)
    for bans in filter(None, changes):
        bounds_s = least_costs_at(context.scenario.network, bans.least_durations_s(context), snaps)
        is_near |= bounds_s <= limit_s
    return np.flatnonzero(is_near).tolist()


class _MomentSearch:
    """The searches from or to one snap, at various leads."""

    def __init__(self, context: QueryContext, direction: int, snap: Array, limit_s: float) -> None:
        self._context, self._direction = context, direction
        self._snap, self._limit_s = snap, limit_s
        self._best_case = TimeWindow.of(context, LOOK_AHEAD_S).best_case
        weights, self._heads = context.scenario.weights, context.scenario.network.edges.head
        self._placed_bans: set[tuple[int, float, float]] = set()
        """Those for which `_leads_s` has given a lead, and gives none again."""
        self._edge_count = len(weights.edge)
        self._junction_count = len(context.scenario.network.junctions.ids)
        self._is_closed = (weights.access.level == CLOSED) | (weights.edge == INFINITY)
        """At the deadline. A location on such a street moves off it, and may then be on time. So
        the street counts only on the way to a junction that does."""

    def roads_from(self, beginning: BanChanges | None, ending: BanChanges | None) -> list[_Roads]:
        """Departures are tried from the latest on. Each gets the roads that it first reaches."""
        last_chances = self._leads_s(beginning, _MARGIN_S, self._limit_s)
        first_chances = self._leads_s(ending, -_MARGIN_S, self._limit_s)
        # Leaving after a ban has ended may make an early trip needless, however long that takes.
        recent = BanChanges.ending(self._context, max(last_chances, default=0))
        rivals = first_chances | self._leads_s(recent, -_MARGIN_S, self._limit_s)
        covered, gains = np.zeros(self._edge_count), []
        is_junction_covered = np.zeros(self._junction_count, bool)

        def uncovered(roads: _Roads) -> _Roads:
            ends = np.minimum(roads.ends, 1 - covered[roads.edges ^ 1])
            ends[self._is_closed[roads.edges] & is_junction_covered[self._heads[roads.edges]]] = 0
            return roads._replace(starts=covered[roads.edges], ends=ends).within(self._limit_s)

        def cover(roads: _Roads) -> None:
            covered[roads.edges] = np.maximum(covered[roads.edges], roads.ends)
            is_junction_covered[self._heads[roads.edges[roads.ends == 1]]] = True

        for lead_s in sorted(last_chances | first_chances):
            roads = self._in_time(lead_s, self._limit_s)
            if (is_early := lead_s in last_chances) and len(uncovered(roads).edges):
                later_leads_s = {rival_s for rival_s in rivals if rival_s < lead_s}
                rivals -= later_leads_s
                for later_s in (lead_s - _TOO_LATE_S, *later_leads_s):
                    cover(self._in_time(later_s))
            if uncovered(roads).has_penalties.any():
                roads = self._in_time(lead_s)
            gained = uncovered(roads)
            if not is_early:  # A later departure that covers these roads takes no longer.
                gains.append(roads.take(~roads.has_penalties).within(self._limit_s))
                gained = gained.take(gained.has_penalties)
            gains.append(gained._replace(is_early=np.full(len(gained.edges), is_early)))
            cover(roads)
        return [roads for roads in gains if len(roads.edges)]

    def roads_to(self, bans: BanChanges, max_lead_s: float = np.inf) -> list[_Roads]:
        """Of all arrivals, an edge keeps the one for which it is left the latest.

        What must be left more than `max_lead_s` before the deadline is cut off.
        """
        leads_s = self._leads_s(bans, _MARGIN_S, self._limit_s)
        if not leads_s and bans.leads_s.min() > self._limit_s:
            return []
        # By directed edge: the lead of its arrival, and the fields of `_Roads` for that.
        arrival_s, near_s, edge_s = np.zeros((3, self._edge_count))
        near_s[:] = np.inf

        junction_leads_s = np.full(self._junction_count, np.inf)

        def later(roads: _Roads, lead_s: float) -> _Roads:
            # Of two trips that depart together, the shorter is tried last, and wins.
            edges, new_s = roads.edges, lead_s + roads.near_s - _TOO_LATE_S
            is_tail_later = new_s + roads.edge_s < junction_leads_s[self._heads[edges ^ 1]]
            is_later = new_s < arrival_s[edges] + near_s[edges]
            return roads.take(is_later & (is_tail_later | ~self._is_closed[edges]))

        def try_arrival(lead_s: float, longest_lead_s: float) -> None:
            roads = later(self._roads_at(lead_s, longest_lead_s - lead_s), lead_s)
            if longest_lead_s < np.inf and roads.has_penalties.any():
                roads = later(self._roads_at(lead_s), lead_s)
            arrival_s[roads.edges] = lead_s
            near_s[roads.edges], edge_s[roads.edges] = roads.near_s, roads.edge_s
            at_tails_s = lead_s + roads.near_s + roads.edge_s
            np.minimum.at(junction_leads_s, self._heads[roads.edges ^ 1], at_tails_s)

        try_arrival(0.0, np.inf)
        for lead_s in sorted(leads_s):
            try_arrival(lead_s, max(leads_s) + self._limit_s)
        if len(edges := np.flatnonzero((arrival_s > _TOO_LATE_S) & (near_s < self._limit_s))):
            longest_lead_s = (arrival_s + near_s + edge_s)[edges].max()
            for lead_s in sorted(self._leads_of_rivals_s(bans, edges, longest_lead_s)):
                try_arrival(lead_s, longest_lead_s)

        # Each part of a street is left in the direction that allows the later departure.
        edges = np.flatnonzero(near_s < self._limit_s)
        at_heads_s, at_tails_s = arrival_s + near_s, arrival_s + near_s + edge_s
        both_s = np.maximum(edge_s[edges] + edge_s[edges ^ 1], _MARGIN_S)
        ends = np.clip((at_tails_s[edges ^ 1] - at_heads_s[edges]) / both_s, 0, 1)
        is_beaten = at_tails_s[edges] > junction_leads_s[self._heads[edges ^ 1]] + _TOO_LATE_S
        ends = np.where(self._is_closed[edges], ~is_beaten, ends)
        in_time = (max_lead_s - at_heads_s[edges]) / np.maximum(edge_s[edges], _MARGIN_S)
        ends = np.minimum(ends, in_time)
        starts, is_early = np.zeros(len(edges)), arrival_s[edges] > _TOO_LATE_S
        roads = _Roads(edges, starts, ends, near_s[edges], edge_s[edges], starts > 0, is_early)
        return [roads.within(self._limit_s)]

    def _leads_of_rivals_s(self, bans: BanChanges, edges: Array, lead_s: float) -> set[float]:
        """The arrivals of trips that are too long to count, but may leave these edges later."""
        to_bans_s = least_durations_s(self._best_case, self._heads[edges])[
            bans.junctions(self._context)
        ]
        is_rival = bans.leads_s + to_bans_s < lead_s
        rivals = BanChanges(bans.states[is_rival], bans.leads_s[is_rival])
        return self._leads_s(rivals, _MARGIN_S, lead_s)

    def _leads_s(self, bans: BanChanges | None, margin_s: float, within_s: float) -> set[float]:
        """The leads at the snap of the trips that just get past the bans within some time of it."""
        if bans is None or not len(bans.states):
            return set()
        context, network = self._context, self._context.scenario.network
        at_best = find_reach(
            context.under(self._best_case), self._direction, self._snap, [within_s]
        )
        junctions, edges = bans.junctions(context), at_best.stretches["edge"]
        is_near = np.isin(junctions, self._heads[np.append(edges, edges ^ 1)])
        places = zip(bans.states[is_near], junctions[is_near], bans.leads_s[is_near], strict=True)

        @cache  # Most bans change together.
        def tree_from(lead_s: float) -> tuple[SearchSetup, float]:
            passing = self._at(lead_s, 1 - self._direction)
            start_s = -passing.steady_s
            return TimeWindow.of(passing, within_s).tree_until(start_s + within_s), start_s

        answers, leads_s = np.zeros(1, ANSWER), set()
        for state, junction, ban_lead_s in places:
            if (state, ban_lead_s, margin_s) in self._placed_bans:
                continue
            (setup, start_s), tree_seeds = tree_from(float(ban_lead_s) + margin_s), seeds([state])
            tree_seeds["duration"] = start_s
            ends = requests_at_junctions(network, np.array([junction])), self._snap
            with context.scenario.engine.workspace() as workspace:
                grow_timed_tree(workspace.scratch, setup, tree_seeds, INFINITY)
                arguments = *ends, context.connectors, start_s, INFINITY, answers
                answer_by_timed_tree(workspace.scratch, setup, *arguments)
            sign = 1 if self._direction == FORWARD else -1
            lead_s = float(ban_lead_s + margin_s + sign * answers["duration"][0])
            if answers["weight"][0] < INFINITY:
                self._placed_bans.add((state, ban_lead_s, margin_s))
                leads_s.add(lead_s)
        return {lead_s for lead_s in leads_s if lead_s > 0}

    def _in_time(self, lead_s: float, within_s: float = np.inf) -> _Roads:
        """The roads of a departure, as far as they are reached by the deadline and in time."""
        roads = self._roads_at(lead_s, within_s)
        ends = (min(lead_s, within_s) - roads.near_s) / np.maximum(roads.edge_s, _MARGIN_S)
        return roads._replace(ends=np.minimum(ends, 1)).take(ends > 0)

    def _roads_at(self, lead_s: float, within_s: float = np.inf) -> _Roads:
        """The whole edges of a search from one moment.

        One that stops in time may pass a restricted road that a route would go round. So only its
        roads without penalties are sure to be right.
        """
        raise_if_cancelled()
        context, network = self._at(lead_s, self._direction), self._context.scenario.network
        span_s = lead_s if self._direction == FORWARD else LOOK_AHEAD_S
        window, start_s = TimeWindow.of(context, min(span_s, within_s)), -context.steady_s
        setup = window.tree_until(start_s + within_s)
        costs, clocks_s = np.full(self._edge_count, INFINITY), np.empty((self._edge_count, 2))
        with context.scenario.engine.workspace() as workspace:
            scratch, tree_seeds = workspace.scratch, np.empty(network.max_seeds + 1, SEED)
            start = self._snap, context.connectors, start_s, tree_seeds
            count = write_timed_seeds(scratch, setup, *start)
            grow_timed_tree(scratch, setup, tree_seeds[:count], INFINITY)
            _time_edges(scratch, setup, costs, clocks_s)
        if self._direction == FORWARD and self._snap["junction"][0] != NONE:
            first = tree_seeds[:count][tree_seeds["tag"][:count] != NONE]  # They pass a whole edge.
            first = first[first["cost"] < costs[first["tag"]]]
            costs[first["tag"]], clocks_s[first["tag"], 1] = first["cost"], first["duration"]
            clocks_s[first["tag"], 0] = start_s
        # A route takes the direction of a street that has the fewer penalties, however slow it is.
        edges, penalty = np.flatnonzero(costs < INFINITY), window.weights.penalty
        edges = edges[costs[edges] // penalty <= costs[edges ^ 1] // penalty]
        near_s, far_s = clocks_s[edges].T - start_s
        zeros = np.zeros(len(edges))
        return _Roads(
            edges, zeros, zeros + 1, near_s, far_s - near_s, costs[edges] >= penalty, zeros > 0
        )

    def _at(self, lead_s: float, direction: int) -> QueryContext:
        assert self._context.arrival
        return self._context.at(self._context.arrival.later(-lead_s)._replace(direction=direction))


def _with_roads(context: QueryContext, reach: Reach, roads: _Roads) -> Reach:
    """The reach with those of the roads that it does not have as soon and as far."""
    old, weights = reach.stretches, context.scenario.weights
    searched, start_s = roads.edges ^ reach.is_inward, roads.start_s
    old_s = np.full(len(weights.edge), np.inf)
    is_whole = (old["start"] == 0) & (old["end"] == 1)
    np.minimum.at(old_s, old["edge"][is_whole], reach.start_costs[is_whole])
    is_new = roads.near_s < old_s[searched] - _TOO_LATE_S
    # Of several locations that have the whole of an edge, the nearest counts.
    is_whole = is_new & (roads.starts == 0) & (roads.ends == 1)
    whole_s = np.full(len(weights.edge), np.inf)
    np.minimum.at(whole_s, searched[is_whole], start_s[is_whole])
    is_new &= roads.near_s <= whole_s[searched]
    roads, searched = roads.take(is_new), searched[is_new]

    new, shares = stretches_of(searched, roads.starts, roads.ends), roads.ends - roads.starts
    new["length_m"] = context.scenario.network.edges.length_m[roads.edges] * shares
    new["duration_s"] = roads.edge_s * shares
    is_kept = np.isinf(whole_s[old["edge"]]) | (old["start"] > 0)
    added_edges = np.setdiff1d(searched, old["edge"])
    added = sections_as_searched(weights.sections, added_edges, is_backward=reach.is_inward)
    sections = np.append(reach.sections, added)
    return reach._replace(
        stretches=np.append(old[is_kept], new),
        start_costs=np.append(reach.start_costs[is_kept], roads.start_s),
        sections=sections[np.argsort(sections["edge"], kind="stable")],
        has_early_trips=bool(roads.is_early.any()),
    )


@kernel
def _time_edges(scratch: Scratch, setup: SearchSetup, costs: Array, clocks_s: Array) -> None:
    """By directed edge, write what the last tree's way to it costs, and its two ends' clocks."""
    graph, frontier = setup.path_finder.graph, scratch.search.frontiers[FORWARD]
    for index in range(reached_count(frontier)):
        state = signed(frontier.reached[index])
        cost, clock_s = frontier.labels[state].cost, scratch.search.measures[state].duration
        if clock_s > graph.last_clock_s:
            continue
        for arc in range(signed(graph.first_out[state]), signed(graph.first_out[state + 1])):
            edge = signed(graph.edge[arc])
            if graph.direction == BACKWARD:
                _keep_start_on(graph, edge, cost, clock_s, costs, clocks_s)
            else:
                passage, near_s = pass_arc(graph, state, arc, clock_s), clock_s + graph.delay_s[arc]
                _keep_if_cheaper(edge, cost, near_s, passage, costs, clocks_s)
        # No arc leads into the edge of a state in which trips only start.
        edge = signed(scratch.network.turns.state_edge[state])
        if graph.direction == BACKWARD and edge != NONE:
            _keep_start_on(graph, edge, cost, clock_s, costs, clocks_s)


@helper
def _keep_start_on(
    graph: TimedGraph, edge: int, cost: int, clock_s: float, costs: Array, clocks_s: Array
) -> None:
    """For a trip that starts on an edge, and so takes no turn into it."""
    weight, usual_s = graph.edge_weight[edge], graph.duration_s[edge]
    passage = pass_part(graph, signed(NONE), edge, weight, 0.0, usual_s, clock_s, False)
    _keep_if_cheaper(edge, cost, clock_s, passage, costs, clocks_s)


@inline
def _keep_if_cheaper(
    edge: int, cost: int, near_s: float, passage: Passage, costs: Array, clocks_s: Array
) -> None:
    if cost + passage.weight < costs[edge]:
        costs[edge] = cost + passage.weight
        clocks_s[edge, 0], clocks_s[edge, 1] = near_s, passage.clock_s
