"""Building the states and arcs of the search graph, so that no algorithm needs to know of turns.

`network/model.py` says what states and arcs are. `build_turns` makes an arc from every state into
every edge that leaves its junction, and then drops those that are not permitted.

Most turn restrictions concern one edge and the next, so dropping an arc is enough. Others ban a
path of three edges or more. A search must then remember how much of that path it has just followed,
its *history*, and so each history gets a state of its own.
"""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.model import Edges, TrafficControls, Turns
from routing.network.topology.restricted_roads import with_start_twins
from routing.network.topology.roads import Roads
from routing.network.topology.turn_delays import TurnGeometry, crosses_the_median, delays_s
from routing.profiles.access import CLOSED, OPEN
from routing.profiles.profile import Profile
from routing.profiles.road_flags import FERRY
from routing.search.graph import NONE
from routing.support.arrays import (
    Array,
    group_offsets,
    offsets,
    require_int32_count,
    rows_of_items,
    take_rows,
)

EdgePath = tuple[int, ...]
"""Directed edges in the order of travel."""

MAX_ROADS_AT_JUNCTION = 100  # The number of turns grows with the square of this.


class Validity(NamedTuple):
    """When some turn restrictions hold."""

    timed_rule: int
    """An index into `NetworkInfo.timed_rules`, or NONE if they always hold."""
    level: int
    """The access level of the turns that they ban, for a trip without a time."""


ALWAYS = Validity(NONE, CLOSED)


class Restrictions(NamedTuple):
    """Turn restrictions, each under the path of edges that has just been travelled."""

    banned: dict[EdgePath, set[int]]
    """The directed edges that may not follow that path."""
    allowed: dict[EdgePath, set[int]]
    """The only directed edges that may follow it."""

    def bans(self, history: EdgePath, edge: int) -> bool:
        """Whether any restriction on an ending of this history keeps `edge` from following."""
        return any(
            edge in self.banned.get(path, ()) or edge not in self.allowed.get(path, (edge,))
            for path in _suffixes(history)
        )


class _States(NamedTuple):
    """The states of the search graph, in the order of their junctions."""

    first: Array
    """By junction, where its states begin."""
    junction: Array
    """By state, its junction."""
    edge_in: Array
    """By state, the directed edge by which one came, or NONE at a plain junction."""
    after_edge: Array
    """By directed edge, the state at its head for one who has no longer history."""
    by_history: dict[EdgePath, int]


class _CandidateArcs(NamedTuple):
    """An arc from every state into every exit of its junction, permitted or not."""

    first: Array
    """By state, where its arcs begin. The other fields are by arc."""
    tail: Array
    edge_in: Array
    """The directed edge that it comes by, or NONE at a plain junction."""
    junction: Array
    edge_out: Array
    head: Array


def build_turns(
    roads: Roads, controls: TrafficControls, levels: Array, profile: Profile | None
) -> Turns:
    """The search graph of some roads.

    Args:
        roads: The junctions and edges.
        controls: Their gates, signals and turn restrictions.
        levels: By directed edge, its access level, with enclaves restricted.
        profile: The traveller. With None every turn is free, and every junction is plain unless
            its gate is closed. Trips may then start and end there, but no arc leads through.

    Raises:
        InputError: Too many roads meet at one junction, or there are too many turns in all.
    """
    edges, junction_count = roads.edges, len(roads.junctions.ids)
    first_exit, exits = _exits(edges, junction_count)
    restrictions = _restrictions_of(controls)
    histories = _histories(restrictions)
    is_plain = controls.gate_level != CLOSED
    if profile:
        is_plain = _plain_junctions(edges, controls, levels, profile, histories)
        _require_few_roads(roads, is_plain)
    states = _states(edges, is_plain, histories)
    arcs = _candidate_arcs(states, first_exit, exits)

    is_permitted, delay_s = np.ones(len(arcs.tail), bool), np.zeros(len(arcs.tail), np.float32)
    timed_bans = []
    if profile:
        geometry = TurnGeometry.of(roads, arcs.edge_in, arcs.junction, arcs.edge_out)
        if profile.has_motor:
            is_permitted = ~crosses_the_median(roads, geometry)
        is_permitted = _without_barriers_and_u_turns(arcs, is_permitted, edges, levels, controls)
        timed_bans = _apply_restrictions(arcs, is_permitted, edges, restrictions, states.by_history)
        delay_s = delays_s(roads, geometry, profile, controls.has_signal)
        del geometry  # This and the arcs below are freed early, to lower the peak of memory.
    else:
        is_permitted = is_plain[arcs.junction]

    timed_arcs, timed_rule, timed_level = np.array(timed_bans, np.int32).reshape(-1, 3).T
    state_count = len(states.junction)
    turns = Turns(
        first_state=states.first,
        first_exit=first_exit,
        is_plain=is_plain,
        exits=exits,
        exit_state=states.after_edge[exits],
        entry_state=states.after_edge,
        first_arc=group_offsets(arcs.tail[is_permitted], state_count),
        state_edge=states.edge_in,
        is_twin=np.zeros(state_count, bool),
        arc_head=arcs.head[is_permitted],
        arc_edge=arcs.edge_out[is_permitted],
        arc_delay_s=delay_s[is_permitted],
        timed_arcs=np.cumsum(is_permitted, dtype=np.int32)[timed_arcs] - 1,
        timed_arc_rule=timed_rule,
        timed_arc_level=timed_level.astype(np.int8),
    )
    if profile is None:
        return turns
    del arcs
    # The edge NONE, of a plain junction, picks the last item.
    state_levels = np.append(levels, np.int8(OPEN))[states.edge_in]
    return with_start_twins(turns, state_levels)


def with_restrictions(
    controls: TrafficControls, by_time: dict[Validity, Restrictions]
) -> TrafficControls:
    """The same gates and signals, with these turn restrictions written as arrays."""
    paths, rows = [], []
    for when, restrictions in by_time.items():
        for is_only, table in ((False, restrictions.banned), (True, restrictions.allowed)):
            for history, next_edges in table.items():
                for edge in sorted(next_edges):
                    paths.append((*history, edge))
                    rows.append((is_only, when.timed_rule, when.level))
    is_allowed, timed_rule, level = np.array(rows, np.int32).reshape(-1, 3).T
    return controls._replace(
        first_edge=offsets(np.array([len(path) for path in paths], int)).astype(np.int32),
        path_edges=np.array([edge for path in paths for edge in path], np.int32),
        is_allowed=is_allowed > 0,
        timed_rule=timed_rule,
        level=level.astype(np.int8),
    )


def _restrictions_of(controls: TrafficControls) -> dict[Validity, Restrictions]:
    """The inverse of `with_restrictions`."""
    by_time, edges = {ALWAYS: Restrictions({}, {})}, controls.path_edges.tolist()
    for (start, end), is_allowed, timed_rule, level in zip(
        pairwise(controls.first_edge.tolist()),
        controls.is_allowed.tolist(),
        controls.timed_rule.tolist(),
        controls.level.tolist(),
        strict=True,
    ):
        restrictions = by_time.setdefault(Validity(timed_rule, level), Restrictions({}, {}))
        table = restrictions.allowed if is_allowed else restrictions.banned
        table.setdefault(tuple(edges[start : end - 1]), set()).add(edges[end - 1])
    return by_time


def _histories(by_time: dict[Validity, Restrictions]) -> list[EdgePath]:
    """Every beginning of a path that a restriction is about. A search must tell these apart."""
    paths = {path for banned, allowed in by_time.values() for path in (*banned, *allowed)}
    return sorted({path[:length] for path in paths for length in range(1, len(path) + 1)})


def _suffixes(path: EdgePath) -> list[EdgePath]:
    """Every ending of a path, from the whole of it down to its last edge."""
    return [path[start:] for start in range(len(path))]


def _exits(edges: Edges, junction_count: int) -> tuple[Array, Array]:
    """`Turns.first_exit` and `Turns.exits`."""
    open_edges = np.flatnonzero(edges.is_open).astype(np.int32)
    tails = edges.tail[open_edges]
    return group_offsets(tails, junction_count), open_edges[np.argsort(tails, kind="stable")]


def _plain_junctions(
    edges: Edges,
    controls: TrafficControls,
    levels: Array,
    profile: Profile,
    histories: list[EdgePath],
) -> Array:
    """By junction, whether it makes no difference how one came to it."""
    if profile.is_vehicle:  # Its turns take time, and it may not turn back.
        return np.zeros(len(controls.gate_level), bool)
    is_plain = (controls.gate_level == OPEN) & (controls.gate_rule == NONE) & ~controls.has_signal
    # Leaving a restricted road has a penalty, and boarding a ferry has a wait.
    is_special = (levels > OPEN) | (edges.flags & FERRY > 0).repeat(2)
    special_edges = np.flatnonzero(is_special & edges.is_open)
    is_plain[edges.head[special_edges]] = is_plain[edges.head[special_edges ^ 1]] = False
    is_plain[edges.head[[path[-1] for path in histories]]] = False
    return np.asarray(is_plain)


def _require_few_roads(roads: Roads, is_plain: Array) -> None:
    crowded = np.flatnonzero(~is_plain & (np.bincount(roads.edges.head) > MAX_ROADS_AT_JUNCTION))
    if len(crowded):
        node_id = roads.junctions.ids[crowded[0]]
        raise InputError(
            f"More than {MAX_ROADS_AT_JUNCTION} roads meet at node {node_id}.", "Correct the data."
        )


def _states(edges: Edges, is_plain: Array, histories: list[EdgePath]) -> _States:
    """A state for each plain junction, for each edge into another, and for each longer history."""
    plain_junctions = np.flatnonzero(is_plain).astype(np.int32)
    arriving = np.flatnonzero(edges.is_open & ~is_plain[edges.head]).astype(np.int32)
    long_histories = [path for path in histories if len(path) > 1]
    edges_in = np.append(arriving, np.array([path[-1] for path in long_histories], np.int32))

    # They are listed in that order, and then numbered by junction.
    junction = np.append(plain_junctions, edges.head[edges_in])
    edge_in = np.append(np.full(len(plain_junctions), NONE, np.int32), edges_in)
    order = np.argsort(junction, kind="stable")
    _, arriving_states, history_states = np.split(
        np.argsort(order), np.cumsum([len(plain_junctions), len(arriving)])
    )
    first_state = group_offsets(junction, len(is_plain))
    after_edge = first_state[edges.head]
    after_edge[arriving] = arriving_states
    by_history = {path: int(after_edge[path[0]]) for path in histories}
    by_history.update(zip(long_histories, history_states.tolist(), strict=True))
    return _States(first_state, junction[order], edge_in[order], after_edge, by_history)


def _candidate_arcs(states: _States, first_exit: Array, exits: Array) -> _CandidateArcs:
    first_arc, exit_items = take_rows(first_exit, states.junction)
    require_int32_count(len(exit_items))
    tail, edge_out = rows_of_items(first_arc), exits[exit_items]
    return _CandidateArcs(
        first=first_arc.astype(np.int32),
        tail=tail,
        edge_in=states.edge_in[tail],
        junction=states.junction[tail],
        edge_out=edge_out,
        head=states.after_edge[edge_out],
    )


def _without_barriers_and_u_turns(
    arcs: _CandidateArcs,
    is_permitted: Array,
    edges: Edges,
    levels: Array,
    controls: TrafficControls,
) -> Array:
    """By arc, whether it is still permitted, given barriers and the ban on U-turns.

    A U-turn is permitted only at a dead end. That is wherever going on would mean entering
    something more restricted, or getting off to push.
    """
    is_u_turn = arcs.edge_out == arcs.edge_in ^ 1
    # Whoever is on a road that is only sometimes allowed has found it open.
    level_in = np.where(levels == CLOSED, np.int8(OPEN), levels)[arcs.edge_in]
    level_out = np.maximum(levels[arcs.edge_out], controls.gate_level[arcs.junction])
    dismounts = edges.is_pushed[arcs.edge_out] & ~edges.is_pushed[arcs.edge_in]
    goes_on = is_permitted & ~is_u_turn & (level_out <= level_in) & ~dismounts
    is_dead_end = np.bincount(arcs.tail[goes_on], minlength=len(arcs.first)) == 0
    is_always_closed = (controls.gate_level == CLOSED) & (controls.gate_rule == NONE)
    goes_through = is_permitted & ~is_always_closed[arcs.junction]
    return np.asarray(np.where(is_u_turn, is_dead_end[arcs.tail], goes_through))


def _apply_restrictions(
    arcs: _CandidateArcs,
    is_permitted: Array,
    edges: Edges,
    by_time: dict[Validity, Restrictions],
    state_by_history: dict[EdgePath, int],
) -> list[tuple[int, int, int]]:
    """Drop banned turns, and lead each arc to the state of the longest history that it extends.

    Both `is_permitted` and `arcs.head` are changed in place.

    Returns:
        The arc, the timed rule and the level of each ban that holds only at times.
    """
    times_by_last_edge = defaultdict(set)
    for when, restrictions in by_time.items():
        for path in (*restrictions.banned, *restrictions.allowed):
            times_by_last_edge[path[-1]].add(when)
    timed_bans = []
    for history, state in state_by_history.items():
        suffixes, times = _suffixes(history), sorted(times_by_last_edge[history[-1]])
        prescribed_edges = {
            edge
            for when in times
            for path in suffixes
            for edge in by_time[when].allowed.get(path, ())
        }
        for arc in range(arcs.first[state], arcs.first[state + 1]):
            edge = int(arcs.edge_out[arc])
            if edge == history[-1] ^ 1 and edge in prescribed_edges:
                is_permitted[arc] = True  # An `only_u_turn` lifts the general ban on U-turns.
            # Whoever gets off to push is a walker, whom no restriction binds.
            if not edges.is_pushed[edge]:
                bans = [when for when in times if by_time[when].bans(history, edge)]
                if ALWAYS in bans:
                    is_permitted[arc] = False
                if is_permitted[arc]:
                    timed_bans += [(arc, when.timed_rule, when.level) for when in bans]
            for path in reversed(suffixes):
                arcs.head[arc] = state_by_history.get((*path, edge), arcs.head[arc])
    return timed_bans
