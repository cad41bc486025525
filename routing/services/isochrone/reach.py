"""The roads that can be reached from some snaps, or that lead to them, and at what cost.

A cost here is plain seconds or plain metres, whichever the scenario's weights count.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.forced_penalties import reduce_start_seeds
from routing.engine.scenario import Scenario
from routing.network.closed_parts import mirrored, next_closed_share
from routing.network.sections import ends_after, sections_as_searched, shares_between
from routing.network.shapes import stretches_of
from routing.network.spatial import SAME_POINT_M, road_points_deg
from routing.network.timetable import TimedEdges
from routing.network.weights import without_closed_parts
from routing.profiles.access import CLOSED
from routing.search.best_first import Unidirectional
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.search.paths import run_search
from routing.services.isochrone.entered_edges import enter_edges
from routing.services.isochrone.far_roads import far_stretches
from routing.services.isochrone.outline import outline, without_roads
from routing.services.isochrone.timed import frozen_context
from routing.snapping.boarding import boarding_waits_s
from routing.snapping.placement import ON_GROUND_M
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.support.sphere import signed_deg
from routing.trips.one_to_one import seeds_between

# This is more than a union of two areas loses where their outlines cross.
_ROUNDING_DEG = 1e-9
# Sorting one number takes as long as looking at so many.
_SCANS_PER_SORTED_NUMBER = 100


class Reach(NamedTuple):
    """The roads that can be entered within a limit, and at what cost."""

    start_points: Array
    """For each origin, the lat and lon at which its cost is 0."""
    road_points: Array
    """For each origin, the lat and lon at which it meets the road."""
    connector_costs: Array
    """For each origin, the cost between those two points."""
    stretches: Array
    """STRETCH records. Each runs to its edge's end, a closure or a quay, whatever that costs."""
    start_costs: Array
    """The cost at which each stretch is entered."""
    is_inward: bool
    """If so, costs run backward from the origins, and the stretches against their traffic."""
    is_by_distance: bool
    sections: Array
    """Those of the stretches' edges, in the direction of the stretches."""
    has_early_trips: bool = False
    """Whether some are reached by a trip that arrives before its deadline."""
    has_late_trips: bool = False
    """Whether some may be reached only by leaving after the departure, when a ban has ended."""

    @property
    def measure(self) -> str:
        """The field of the stretches that holds their costs."""
        return "length_m" if self.is_by_distance else "duration_s"

    def within(self, limit: float) -> tuple[Array, Array]:
        """The stretches, cut at the limit, and the cost at which each is entered."""
        rows = np.flatnonzero(self.start_costs < limit)
        stretches, start_costs = self.stretches.take(rows), self.start_costs[rows]
        cut = np.flatnonzero(stretches[self.measure] > limit - start_costs)
        share = (limit - start_costs[cut]) / stretches[self.measure][cut]
        edges, starts, ends = (stretches[field][cut] for field in ("edge", "start", "end"))
        sections = self.sections[:0] if self.is_by_distance else self.sections
        stretches["end"][cut] = ends_after(sections, "duration", edges, starts, ends, share)
        stretches["length_m"][cut] *= (stretches["end"][cut] - starts) / (ends - starts)
        stretches["duration_s"][cut] *= share
        return stretches, start_costs

    def areas(self, scenario: Scenario, limits: list[float]) -> list[Any]:
        """A shapely area for each of some rising limits. Each includes those before it."""
        areas: list[Any] = []
        for limit in limits:
            stretches, _ = self.within(limit)
            rough = outline(scenario.network.shapes, stretches, self._connectors_within(limit))
            reached = self.stretches, self.start_costs, self.is_inward, limit
            far = far_stretches(scenario, *reached, rough.grid)
            area = without_roads(rough, scenario.network, far)
            # Each has a grid of its own, so a smaller one may poke out by a part of a cell.
            if areas and not area.covers(areas[-1]):
                area |= areas[-1].buffer(_ROUNDING_DEG, join_style="mitre")
            areas.append(area)
        return areas

    def _connectors_within(self, limit: float) -> Array:
        """The ways to the road, each as two rows of lat, lon, cut at the limit."""
        offsets_deg = self.road_points - self.start_points
        offsets_deg[:, 1] = signed_deg(offsets_deg[:, 1])
        shares = limit / np.maximum(limit, self.connector_costs)
        end_points = self.start_points + offsets_deg * shares[:, None]
        return np.hstack([self.start_points, end_points]).reshape(-1, 2)


def find_reach(context: QueryContext, direction: int, snaps: Array, limits: list[float]) -> Reach:
    """Search from all the snaps at once, as far as the last of some rising limits.

    The scenario's cost must be plain time or length.
    """
    time = context.time
    if not time or limits[-1] <= time.steady_s or context.scenario.weights.unit == "m":
        return _reach_under_fixed_rules(context, direction, snaps, limits[-1])
    if time.direction == direction:
        frozen = frozen_context(context, snaps, limits[-1])
        return _reach_under_fixed_rules(frozen, direction, snaps, limits[-1])
    return from_end_of_each_limit(
        context, direction, limits, lambda at, limit_s: find_reach(at, direction, snaps, [limit_s])
    )


def from_end_of_each_limit(
    context: QueryContext,
    direction: int,
    limits: list[float],
    search: Callable[[QueryContext, float], Reach],
) -> Reach:
    """The reach for a context whose time is that of the far ends.

    Those who leave then are within a limit just if they could arrive by its end. So each limit has
    a `search` of its own from that moment.
    """
    time, reaches = context.time, []
    assert time
    for limit_s in limits:
        timestamp = time.timestamp + (limit_s if time.direction == FORWARD else -limit_s)
        at_limit = context.at(time._replace(timestamp=timestamp, direction=direction))
        reaches.append(search(at_limit, limit_s))
    return _nested(reaches, limits)


def _nested(reaches: list[Reach], limits: list[float]) -> Reach:
    """One reach, in which each edge is as in the first of these that enters it within its limit."""
    stretches, start_costs, earlier_limit = reaches[0].stretches[:0], np.zeros(0), 0.0
    for reach, limit in zip(reaches, limits, strict=True):
        is_new = (reach.start_costs < limit) & ~np.isin(reach.stretches["edge"], stretches["edge"])
        stretches = np.append(stretches, reach.stretches[is_new])
        start_costs = np.append(start_costs, np.maximum(reach.start_costs[is_new], earlier_limit))
        earlier_limit = limit
    return reaches[-1]._replace(stretches=stretches, start_costs=start_costs)


def passage_within(reach: Reach, limit: float) -> TimedEdges:
    """The span of time after the departure in which each of the stretches may be passed."""
    stretches, enter_s = reach.stretches, np.zeros(len(reach.stretches))
    if reach.is_by_distance:  # The times are not known, so they are guessed generously.
        mean_s_per_m = stretches["duration_s"].sum() / max(1, stretches["length_m"].sum())
        leave_s = enter_s + 2 * mean_s_per_m * limit
    elif reach.is_inward:  # When a road is passed depends on where the trip began.
        leave_s = limit - reach.start_costs
    else:
        enter_s = reach.start_costs
        leave_s = np.minimum(enter_s + stretches["duration_s"], limit)
    return TimedEdges(stretches["edge"] ^ reach.is_inward, enter_s, leave_s, is_path=False)


def _reach_under_fixed_rules(
    context: QueryContext, direction: int, snaps: Array, max_cost: float
) -> Reach:
    scenario, network, weights = (
        context.scenario,
        context.scenario.network,
        context.scenario.weights,
    )
    has_connector = context.connectors & (snaps["distance_m"] > SAME_POINT_M)
    is_by_distance = weights.unit == "m"
    cost_per_m = 1 if is_by_distance else 3.6 / network.about.walking_kph
    connector_costs = np.where(has_connector, snaps["distance_m"] * cost_per_m, 0)
    # With reduced weights, the search passes a restricted road just where a route would.
    reduced = scenario.reduced_graph(direction)
    limit = int(min(max_cost * weights.per_cost + 1, INFINITY))
    # An edge that is closed in part is entered too, and followed as far as the closure.
    opened = without_closed_parts(weights)
    pinned_opened = scenario.pinned_weights if opened is weights else pinned(opened)
    # Zeroed memory costs nothing until it is touched.
    entered, edges = np.zeros(len(weights.edge), np.int64), np.empty(len(weights.edge), np.int64)
    with scenario.engine.workspace() as workspace:
        seeds_by_snap = []
        for row in range(len(snaps)):
            both_ends = snaps[row : row + 1].repeat(2)
            sources, targets, _ = seeds_between(workspace, scenario.pinned_weights, both_ends)
            seeds_by_snap.append(sources if direction == FORWARD else targets)
            reduce_start_seeds(reduced, seeds_by_snap[-1])
        seeds = seeds_by_snap[0] if len(snaps) == 1 else np.concatenate(seeds_by_snap)
        snap_of_seed = np.arange(len(snaps)).repeat(list(map(len, seeds_by_snap)))
        seeds["cost"] += np.rint(connector_costs * weights.per_cost).astype(np.int64)[snap_of_seed]
        scratch, dijkstra = workspace.scratch, Unidirectional(reduced.graph)
        memory, no_targets = scratch.search, seeds[:0]
        settled = run_search(dijkstra, memory, seeds, no_targets, limit, memory.trace).settled
        # In the order of their numbers, the states' arcs are read from memory much faster.
        states = _sorted_distinct(memory.trace["state"][:settled], reduced.graph.size)
        count = enter_edges(
            scratch, pinned_opened, reduced, direction, states, limit, entered, edges
        )
    edges = _sorted_distinct(edges[:count], len(entered))

    first_edges, first_starts, first_snaps = _first_stretches(
        context, opened.edge, direction, snaps, seeds, snap_of_seed
    )
    # An edge that leaves the very junction of an origin may have been entered again on a way back.
    whole_edges = first_edges[first_starts == 0]
    entered[whole_edges[entered[whole_edges] > connector_costs.max() * weights.per_cost]] = 0
    edges = edges[entered[edges] > 0]

    # Inward, each is drawn from its far end, so that it too is cut at the limit.
    travelled = np.append(first_edges, edges)
    stretches = stretches_of(travelled ^ direction)
    stretches["start"][: len(first_edges)] = first_starts
    start_costs = np.append(connector_costs[first_snaps], (entered[edges] - 1) / weights.per_cost)
    is_inward = direction == BACKWARD
    sections = sections_as_searched(weights.sections, stretches["edge"], is_backward=is_inward)
    if len(weights.closed_parts):
        closed_parts = mirrored(weights.closed_parts) if is_inward else weights.closed_parts
        closed_at = next_closed_share(closed_parts, stretches["edge"], stretches["start"])
        stretches["end"] = np.minimum(closed_at, 1)
        start_costs[closed_at == stretches["start"]] = np.inf
    starts, ends = stretches["start"], stretches["end"]
    time_shares = shares_between(sections, "duration", stretches["edge"], starts, ends)
    stretches["length_m"] = network.edges.length_m[travelled] * (ends - starts)
    stretches["duration_s"] = weights.duration_s[travelled] * time_shares
    if direction == FORWARD and not is_by_distance:
        # The search has counted the wait for every ferry but one that leaves an origin.
        start_costs[: len(first_edges)] += boarding_waits_s(network, first_edges, first_starts)
    elif not is_by_distance:
        waits_s = boarding_waits_s(network, travelled, 1 - stretches["end"])
        stretches, start_costs = _with_waits_at_quays(stretches, start_costs, waits_s)
    road_points = road_points_deg(snaps)
    locations = np.column_stack([snaps["lat"], snaps["lon"]])
    start_points = np.where(has_connector[:, None], locations, road_points)
    return Reach(
        start_points,
        road_points,
        connector_costs,
        stretches,
        start_costs,
        is_inward,
        is_by_distance,
        sections,
    )


def _sorted_distinct(numbers: Array, end: int) -> Array:
    """Some distinct numbers below `end`, in rising order."""
    if len(numbers) * _SCANS_PER_SORTED_NUMBER < end:
        return np.sort(numbers.astype(np.int64))
    is_listed = np.zeros(end, bool)
    is_listed[numbers] = True
    return np.flatnonzero(is_listed)


def _with_waits_at_quays(stretches: Array, enter_s: Array, waits_s: Array) -> tuple[Array, Array]:
    """Inward stretches and their times, with each that ends on a quay cut in two just before that.

    Only a trip from the quay waits for the ferry. One from mid-crossing is aboard already.
    """
    ferries = np.flatnonzero(waits_s)
    if not len(ferries):
        return stretches, enter_s
    afloat, ashore = stretches[ferries], stretches[ferries]
    share_ashore = ON_GROUND_M / np.maximum(afloat["length_m"], ON_GROUND_M)
    for field in "length_m", "duration_s":
        afloat[field] *= 1 - share_ashore
        ashore[field] *= share_ashore
    afloat["end"] = ashore["start"] = ashore["end"] - share_ashore * (
        ashore["end"] - ashore["start"]
    )
    ashore_s = enter_s[ferries] + afloat["duration_s"] + waits_s[ferries]
    stretches[ferries] = afloat
    stretches, enter_s = np.append(stretches, ashore), np.append(enter_s, ashore_s)
    has_length = stretches["start"] < stretches["end"]
    return stretches[has_length], enter_s[has_length]


def _first_stretches(
    context: QueryContext,
    edge_weights: Array,
    direction: int,
    snaps: Array,
    seeds: Array,
    snap_of_seed: Array,
) -> tuple[Array, Array, Array]:
    """The directed edges that the snaps lie on, the share of each that is skipped, and its snap."""
    if direction == FORWARD:
        is_open = (seeds["tag"] != NONE) & (edge_weights[seeds["tag"]] < INFINITY)
        edges, rows = seeds["tag"][is_open], snap_of_seed[is_open]
    else:
        weights, rows = (
            context.scenario.weights,
            np.flatnonzero(snaps["junction"] == NONE).repeat(2),
        )
        edges = 2 * snaps["edge"][rows] + np.arange(len(rows)) % 2
        is_open = (edge_weights[edges] < INFINITY) & (weights.access.level[edges] < CLOSED)
        is_open &= snaps["barred"][rows] >> (edges & 1) & 1 == 0
        edges, rows = edges[is_open], rows[is_open]
    fractions = snaps["fraction"][rows]
    skipped = np.where((edges ^ direction) & 1, 1 - fractions, fractions)
    return edges, np.where(snaps["junction"][rows] == NONE, skipped, 0), rows
